// The ranks of MPI_COMM_WORLD, and how they end together. An error in MPI itself ends the job, as is its default.
#include <algorithm>
#include <chrono>
#include <climits>
#include <exception>
#include <stdexcept>
#include <thread>

#include <sumac/error.hpp>
#include <sumac/mpi.hpp>

#include "common/ranks.hpp"

namespace program {
namespace {

/// What `together` throws on a rank whose own body did not.
struct FailedElsewhere : std::exception {};

class World final : public Ranks {
public:
    World() {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &count_);
        MPI_Comm machine = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
        MPI_Comm_rank(machine, &rank_on_machine_);
        MPI_Comm_size(machine, &count_on_machine_);
        MPI_Comm_free(&machine);
        MPI_Comm_dup(MPI_COMM_WORLD, &ending_);
        communicator_ = sumac::mpi::communicator(MPI_COMM_WORLD);
    }

    World(const World&) = delete;
    World& operator=(const World&) = delete;

    ~World() override {
        MPI_Comm_free(&ending_);
        MPI_Finalize();
    }

    void together(const std::function<void()>& body) override {
        std::exception_ptr failure;
        try {
            body();
        } catch (...) {
            failure = std::current_exception();
        }
        int failed = failure ? 1 : 0;
        MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (failure) std::rethrow_exception(failure);
        if (failed != 0) throw FailedElsewhere{};
    }

    void pass(std::span<const std::byte> out, int to, std::span<std::byte> in, int from) override {
        if (to == nobody) out = {};
        if (from == nobody) in = {};
        // MPI counts in ints. Each end knows the length of its message, and so the number of its pieces.
        while (!out.empty() || !in.empty()) {
            const auto sent = static_cast<int>(std::min<std::size_t>(out.size(), INT_MAX));
            const auto received = static_cast<int>(std::min<std::size_t>(in.size(), INT_MAX));
            MPI_Sendrecv(out.data(), sent, MPI_BYTE, sent == 0 ? MPI_PROC_NULL : to, 0, in.data(), received, MPI_BYTE,
                         received == 0 ? MPI_PROC_NULL : from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            out = out.subspan(sent);
            in = in.subspan(received);
        }
    }

    /// Returns this rank's exit status, once the lowest rank with the best `claim` to know the cause has worded it.
    int end(const char* name, const std::exception_ptr& failure, int claim) {
        int speaker = failure ? (claim * count_) + rank_ : INT_MAX;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Iallreduce(MPI_IN_PLACE, &speaker, 1, MPI_INT, MPI_MIN, ending_, &request);
        const auto report = [&] {
            return run(name, [&] {
                if (failure) std::rethrow_exception(failure);
            });
        };
        // The others do not come if they are waiting for a message from this rank.
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{10};
        for (int met = 0; MPI_Test(&request, &met, MPI_STATUS_IGNORE), met == 0;) {
            if (failure && std::chrono::steady_clock::now() > deadline) MPI_Abort(MPI_COMM_WORLD, report());
            std::this_thread::sleep_for(std::chrono::microseconds{200});
        }
        int status = speaker == INT_MAX || speaker % count_ == rank_
                         ? report()
                         : 0;  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
        MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, ending_);
        return status;
    }

private:
    MPI_Comm ending_ = MPI_COMM_NULL;
};

}  // namespace

int run_on_ranks(const char* name, const std::function<void(Ranks&)>& body) noexcept {
    if (!is_launched()) return run(name, [&] { body(Ranks::alone()); });
    World world;
    try {
        body(world);
    } catch (const FailedElsewhere&) {
        return world.end(name, nullptr, 0);
    } catch (const sumac::RankError&) {
        return world.end(name, std::current_exception(), 1);
    } catch (...) {
        return world.end(name, std::current_exception(), 0);
    }
    return world.end(name, nullptr, 0);
}

}  // namespace program
