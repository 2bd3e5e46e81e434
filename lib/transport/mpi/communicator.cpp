// A reducer's collectives, as non-blocking ones of MPI's on a duplicated communicator.
#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include <sumac/error.hpp>
#include <sumac/mpi.hpp>

#include "base/keep.hpp"
#include "base/text.hpp"

namespace sumac::mpi {
namespace {

void check(const char* what, int status) {
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> words{};
    int length = 0;
    MPI_Error_string(status, words.data(), &length);
    throw RankError{"mpi", detail::text(what, " failed: ", words.data())};
}

void require_running(const char* call) {
    int begun = 0;
    int ended = 0;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    if (begun == 0) throw InvalidArgument{call, "MPI_Init has not been called"};
    if (ended != 0) throw InvalidArgument{call, "MPI_Finalize has been called"};
}

/// An `MPI_Op` has no closure, so each collective that needs one has a datatype of its own, which holds it by this key.
int join_key() {
    static const int key = [] {
        int made = MPI_KEYVAL_INVALID;
        check("MPI_Type_create_keyval",
              MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &made, nullptr));
        return made;
    }();
    return key;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
void join_messages(void* from, void* into, int* count, MPI_Datatype* type) {
    const Allreduce* allreduce = nullptr;
    int found = 0;
    MPI_Type_get_attr(*type, join_key(), static_cast<void*>(&allreduce), &found);
    if (*count == 0) return;
    allreduce->join(allreduce->closure, static_cast<const std::byte*>(from), static_cast<std::byte*>(into));
}

class MpiChannel final : public Channel {
public:
    explicit MpiChannel(MPI_Comm comm) {
        check("MPI_Comm_dup", MPI_Comm_dup(comm, &comm_));
        check("MPI_Comm_set_errhandler", MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN));
        check("MPI_Comm_rank", MPI_Comm_rank(comm_, &rank_));
        check("MPI_Comm_size", MPI_Comm_size(comm_, &ranks_));
        check("MPI_Query_thread", MPI_Query_thread(&thread_level_));
        // Told that a join commutes, MPI may give two ranks its operands in opposite orders, and so other bits.
        check("MPI_Op_create", MPI_Op_create(join_messages, 0, &join_));
        // MPI_Finalize starts by deleting these attributes, so a reducer may outlive it.
        const auto on_delete = [](MPI_Comm /*self*/, int /*key*/, void* channel, void* /*extra*/) -> int {
            static_cast<MpiChannel*>(channel)->close();
            return MPI_SUCCESS;
        };
        check("MPI_Comm_create_keyval", MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key_, nullptr));
        check("MPI_Comm_set_attr", MPI_Comm_set_attr(MPI_COMM_SELF, key_, this));
    }

    MpiChannel(const MpiChannel&) = delete;
    MpiChannel& operator=(const MpiChannel&) = delete;

    ~MpiChannel() override {
        if (comm_ == MPI_COMM_NULL) return;
        MPI_Comm_delete_attr(MPI_COMM_SELF, key_);
        MPI_Comm_free_keyval(&key_);
    }

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int ranks() const override { return ranks_; }

    [[nodiscard]] bool allows_threads() const override { return thread_level_ == MPI_THREAD_MULTIPLE; }
    void abandon() noexcept override { is_abandoned_ = true; }
    void before_shutdown(const std::function<void()>& finish) override { finish_ = finish; }

    std::size_t post(const Allreduce& allreduce) override {
        if (comm_ == MPI_COMM_NULL) throw RankError{"mpi", "MPI_Finalize has been called"};
        if (idle_.empty()) {
            idle_.reserve(2 * (collectives_->size() + 1));
            collectives_->emplace_back();
            idle_.push_back(collectives_->size() - 1);
        }
        const std::size_t number = idle_.back();
        Collective& collective = (*collectives_)[number];
        collective.allreduce = allreduce;
        const bool joins = allreduce.fold == Fold::join;
        const auto words = static_cast<int>(allreduce.words.size());
        collective.is_gathered = joins && ranks_ <= most_gathering_ranks && words <= most_gathered_words;
        if (collective.is_gathered) {
            collective.gathered.resize(allreduce.words.size() * ranks_);
            check("MPI_Iallgather",
                  MPI_Iallgather(allreduce.words.data(), words, MPI_UINT64_T, collective.gathered.data(), words,
                                 MPI_UINT64_T, comm_, &collective.request));
        } else {
            MPI_Datatype word = allreduce.fold == Fold::add_doubles ? MPI_DOUBLE : MPI_UINT64_T;
            check("MPI_Iallreduce", MPI_Iallreduce(MPI_IN_PLACE, allreduce.words.data(), joins ? 1 : words,
                                                   joins ? collective.whole(words) : word, joins ? join_ : MPI_SUM,
                                                   comm_, &collective.request));
        }
        idle_.pop_back();
        return number;
    }

    bool test(std::size_t request) override {
        Collective& collective = (*collectives_)[request];
        int ended = 1;
        if (comm_ != MPI_COMM_NULL) check("MPI_Test", MPI_Test(&collective.request, &ended, MPI_STATUS_IGNORE));
        if (ended == 0) return false;
        if (collective.is_gathered) collective.join_gathered();
        idle_.push_back(request);
        return true;
    }

private:
    // A few ranks each send a short message to all the others at once, where a tree takes one step after another.
    static constexpr int most_gathering_ranks = 8;
    static constexpr int most_gathered_words = 256;

    struct Collective {
        Allreduce allreduce{};
        bool is_gathered = false;
        std::vector<std::uint64_t> gathered;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Datatype type = MPI_DATATYPE_NULL;
        int words_in_type = 0;

        void join_gathered() const {
            const std::span<std::uint64_t> words = allreduce.words;
            std::copy_n(gathered.begin(), words.size(), words.begin());
            for (std::size_t at = words.size(); at < gathered.size(); at += words.size()) {
                allreduce.join(allreduce.closure, reinterpret_cast<const std::byte*>(&gathered[at]),
                               reinterpret_cast<std::byte*>(words.data()));
            }
        }

        /// The message as one element, which MPI cannot cut up.
        MPI_Datatype whole(int words) {
            if (words == words_in_type) return type;
            release();
            check("MPI_Type_contiguous", MPI_Type_contiguous(words, MPI_UINT64_T, &type));
            check("MPI_Type_commit", MPI_Type_commit(&type));
            check("MPI_Type_set_attr", MPI_Type_set_attr(type, join_key(), &allreduce));
            words_in_type = words;
            return type;
        }

        void release() noexcept {
            if (type != MPI_DATATYPE_NULL) MPI_Type_free(&type);
            words_in_type = 0;
        }
    };

    void close() noexcept {
        if (finish_) finish_();
        if (is_abandoned_) {
            // MPI can neither cancel a collective nor free its request, so all that those use must stay.
            detail::keep_for_ever(collectives_);
            comm_ = MPI_COMM_NULL;
            return;
        }
        for (Collective& collective : *collectives_) {
            MPI_Wait(&collective.request, MPI_STATUS_IGNORE);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
            collective.release();
        }
        MPI_Op_free(&join_);
        MPI_Comm_free(&comm_);
    }

    MPI_Comm comm_ = MPI_COMM_NULL;
    MPI_Op join_ = MPI_OP_NULL;
    int key_ = MPI_KEYVAL_INVALID;
    int rank_ = 0;
    int ranks_ = 0;
    int thread_level_ = MPI_THREAD_SINGLE;
    bool is_abandoned_ = false;
    std::function<void()> finish_;
    std::shared_ptr<std::deque<Collective>> collectives_ = std::make_shared<std::deque<Collective>>();  // never moved
    std::vector<std::size_t> idle_;
};

class MpiCommunicator final : public Communicator {
public:
    explicit MpiCommunicator(MPI_Comm comm) : comm_{comm} {
        // MPI_Comm_free deletes this attribute, which is how a handle is known to be stale.
        const auto on_delete = [](MPI_Comm /*comm*/, int /*key*/, void* handle, void* /*extra*/) -> int {
            *static_cast<MPI_Comm*>(handle) = MPI_COMM_NULL;
            return MPI_SUCCESS;
        };
        check("MPI_Comm_create_keyval", MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key_, nullptr));
        check("MPI_Comm_set_attr", MPI_Comm_set_attr(comm, key_, static_cast<void*>(&comm_)));
    }

    MpiCommunicator(const MpiCommunicator&) = delete;
    MpiCommunicator& operator=(const MpiCommunicator&) = delete;

    ~MpiCommunicator() override {
        int ended = 0;
        MPI_Finalized(&ended);
        if (ended != 0) return;
        if (comm_ != MPI_COMM_NULL) MPI_Comm_delete_attr(comm_, key_);
        MPI_Comm_free_keyval(&key_);
    }

    [[nodiscard]] std::unique_ptr<Channel> open() const override {
        require_alive("Reducer");
        return std::make_unique<MpiChannel>(comm_);
    }

    [[nodiscard]] void* native_handle() override {
        require_alive("Communicator::native_handle");
        return static_cast<void*>(&comm_);
    }

private:
    void require_alive(const char* call) const {
        require_running(call);
        if (comm_ == MPI_COMM_NULL) throw InvalidArgument{call, "the MPI communicator has been freed"};
    }

    MPI_Comm comm_;
    int key_ = MPI_KEYVAL_INVALID;
};

}  // namespace

std::shared_ptr<Communicator> communicator(MPI_Comm comm) {
    const char* const call = "mpi::communicator";
    require_running(call);
    if (comm == MPI_COMM_NULL) throw InvalidArgument{call, "the communicator is MPI_COMM_NULL"};
    int between_groups = 0;
    check("MPI_Comm_test_inter", MPI_Comm_test_inter(comm, &between_groups));
    if (between_groups != 0) throw InvalidArgument{call, "the communicator is an intercommunicator"};
    return std::make_shared<MpiCommunicator>(comm);
}

}  // namespace sumac::mpi
