// A reducer's collectives, as non-blocking ones of MPI's on a duplicated communicator.
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include <sumac/error.hpp>
#include <sumac/mpi.hpp>

#include "base/keep.hpp"
#include "transport/mpi/check.hpp"
#include "transport/mpi/direct_allreduce.hpp"
#include "transport/mpi/duplicate.hpp"

namespace sumac::mpi {
namespace {

using Seconds = std::chrono::duration<double>;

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
    MpiChannel(MPI_Comm comm, Seconds deadline) : comm_{comm, deadline} {
        check("MPI_Comm_rank", MPI_Comm_rank(comm_.get(), &rank_));
        check("MPI_Comm_size", MPI_Comm_size(comm_.get(), &ranks_));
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
        if (comm_.get() == MPI_COMM_NULL) return;
        MPI_Comm_delete_attr(MPI_COMM_SELF, key_);
        MPI_Comm_free_keyval(&key_);
    }

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int ranks() const override { return ranks_; }

    [[nodiscard]] bool allows_threads() const override { return thread_level_ == MPI_THREAD_MULTIPLE; }
    void before_shutdown(const std::function<void()>& finish) override { finish_ = finish; }

    std::size_t post(const Allreduce& allreduce) override {
        if (comm_.get() == MPI_COMM_NULL) throw RankError{"mpi", "MPI_Finalize has been called"};
        if (idle_.empty()) {
            idle_.reserve(2 * (collectives_->size() + 1));
            collectives_->emplace_back();
            idle_.push_back(collectives_->size() - 1);
        }
        const std::size_t number = idle_.back();
        idle_.pop_back();
        Collective& collective = (*collectives_)[number];
        collective.allreduce = allreduce;
        const bool joins = allreduce.fold == Fold::join;
        const auto words = static_cast<int>(allreduce.words.size());
        collective.is_direct = joins && ranks_ <= DirectAllreduce::most_ranks && words <= most_direct_words;
        if (collective.is_direct) {
            collective.direct.start(allreduce, comm_.get(), rank_, ranks_);
        } else {
            MPI_Datatype word = allreduce.fold == Fold::add_doubles ? MPI_DOUBLE : MPI_UINT64_T;
            check("MPI_Iallreduce", MPI_Iallreduce(MPI_IN_PLACE, allreduce.words.data(), joins ? 1 : words,
                                                   joins ? collective.whole(words) : word, joins ? join_ : MPI_SUM,
                                                   comm_.get(), &collective.request));
        }
        return number;
    }

    bool test(std::size_t request) override {
        Collective& collective = (*collectives_)[request];
        if (comm_.get() == MPI_COMM_NULL) throw RankError{"mpi", "MPI_Finalize has been called"};
        int ended = 0;
        if (!collective.is_direct) check("MPI_Iallreduce", MPI_Test(&collective.request, &ended, MPI_STATUS_IGNORE));
        if (collective.is_direct ? !collective.direct.test(collective.allreduce) : ended == 0) return false;
        idle_.push_back(request);
        return true;
    }

private:
    static constexpr int most_direct_words = 256;

    struct Collective {
        Allreduce allreduce{};
        bool is_direct = false;
        DirectAllreduce direct;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Datatype type = MPI_DATATYPE_NULL;
        int words_in_type = 0;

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
        const bool has_requests = idle_.size() != collectives_->size();
        comm_.release(has_requests);
        if (has_requests) {
            // MPI can neither cancel a collective nor free its request, so all that those use must stay.
            detail::keep_for_ever(collectives_);
            return;
        }
        for (Collective& collective : *collectives_) {
            collective.release();
        }
        MPI_Op_free(&join_);
    }

    Duplicate comm_;
    MPI_Op join_ = MPI_OP_NULL;
    int key_ = MPI_KEYVAL_INVALID;
    int rank_ = 0;
    int ranks_ = 0;
    int thread_level_ = MPI_THREAD_SINGLE;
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

    [[nodiscard]] std::unique_ptr<Channel> open() const override { return open_within(Seconds::max()); }

    [[nodiscard]] std::unique_ptr<Channel> open_within(Seconds deadline) const override {
        require_alive("Reducer");
        return std::make_unique<MpiChannel>(comm_, deadline);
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
