// The ranks of MPI_COMM_WORLD, and how they end together. An error in MPI itself ends the job, as is its default.
#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <sumac/error.hpp>
#include <sumac/mpi.hpp>

#include "common/ranks.hpp"
#include "common/watchdog.hpp"

namespace program {
namespace {

/// What `together` throws on a rank whose own body did not.
struct FailedElsewhere : std::exception {};

/// Words `failure`, if there is one, and returns the exit status.
int report(const char* name, const std::exception_ptr& failure) {
    return run(name, [&] {
        if (failure) std::rethrow_exception(failure);
    });
}

/// Calls `post` with each piece of a message, since MPI counts in ints.
template <class Byte, class Post>
void in_pieces(std::span<Byte> bytes, const Post& post) {
    for (std::size_t done = 0; done < bytes.size(); done += INT_MAX)
        post(bytes.data() + done, static_cast<int>(std::min<std::size_t>(bytes.size() - done, INT_MAX)));
}

class World final : public Ranks {
public:
    World(const char* name, std::chrono::seconds deadline) : name_{name}, deadline_{deadline} {
        // At this level a global call waits for nothing. Any lower one serves too.
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &thread_level_);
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

    [[nodiscard]] bool all(bool holds) override {
        int everywhere = holds ? 1 : 0;
        join(everywhere, MPI_MIN, MPI_COMM_WORLD);
        return everywhere != 0;
    }

    void together(const std::function<void()>& body) override {
        std::exception_ptr failure;
        try {
            body();
        } catch (...) {
            failure = std::current_exception();
        }
        const bool passed = all(!failure);
        if (failure) std::rethrow_exception(failure);
        if (!passed) throw FailedElsewhere{};
    }

    void exchange(std::span<const Shift> shifts) override {
        std::vector<MPI_Request> requests;
        for (const Shift& shift : shifts) {
            if (!shift.receives()) continue;
            in_pieces(shift.in, [&](std::byte* piece, int bytes) {
                MPI_Irecv(piece, bytes, MPI_BYTE, shift.from, 0, MPI_COMM_WORLD, &requests.emplace_back());
            });
        }
        for (const Shift& shift : shifts) {
            if (!shift.sends()) continue;
            in_pieces(shift.out, [&](const std::byte* piece, int bytes) {
                MPI_Isend(piece, bytes, MPI_BYTE, shift.to, 0, MPI_COMM_WORLD, &requests.emplace_back());
            });
        }
        wait(requests);
    }

    void broadcast(std::span<std::byte> bytes) override {
        std::vector<MPI_Request> request(1);
        MPI_Ibcast(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, 0, MPI_COMM_WORLD, request.data());
        wait(request);
    }

    /// Returns this rank's exit status, once the lowest rank with the best `claim` to know the cause has worded it.
    int end(const std::exception_ptr& failure, int claim) {
        // The others do not come if they are waiting for a message from this rank.
        if (failure) start_deadline(failure);
        int speaker = failure ? (claim * count_) + rank_ : INT_MAX;
        join(speaker, MPI_MIN, ending_);
        // Only now is it sure that no rank is waiting for a message that NCCL has yet to send.
        communicator_.reset();
        device_transport_.reset();
        watchdog_.reset();
        int status = speaker == INT_MAX || speaker % count_ == rank_ ? report(name_, failure) : 0;
        join(status, MPI_MAX, ending_);
        return status;
    }

private:
    void join(int& value, MPI_Op op, MPI_Comm comm) {
        std::vector<MPI_Request> request(1);
        MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, op, comm, request.data());
        wait(request, std::chrono::microseconds{200});
    }

    /// At the deadline it cannot throw, since MPI might yet write to memory that the unwinding frees.
    void wait(std::span<MPI_Request> requests, std::chrono::microseconds pause = {}) {
        using Clock = std::chrono::steady_clock;
        Clock::duration waited{};
        Clock::time_point last = Clock::now();
        for (int ended = 0;; std::this_thread::sleep_for(pause)) {
            MPI_Testall(static_cast<int>(requests.size()), requests.data(), &ended, MPI_STATUSES_IGNORE);
            if (ended != 0) return;
            // The time for which a scheduler suspends the job does not count.
            const Clock::time_point now = Clock::now();
            waited += std::min<Clock::duration>(now - std::exchange(last, now), std::chrono::seconds{1});
            if (waited < deadline_) continue;
            start_deadline(
                std::make_exception_ptr(std::runtime_error{"rank " + std::to_string(rank_) + " has waited " +
                                                           std::to_string(deadline_.count()) + " s for another"}));
            abort_job();
        }
    }

    /// A later call keeps the deadline, and has the fuller message.
    void start_deadline(const std::exception_ptr& failure) override {
        try {
            std::rethrow_exception(failure);
        } catch (const FailedElsewhere&) {
            return;
        } catch (...) {
            const std::scoped_lock lock{mutex_};
            failure_ = failure;
        }
        if (!watchdog_) watchdog_.emplace(std::chrono::seconds{10}, [this] { abort_job(); });
    }

    [[noreturn]] void abort_job() {
        const std::scoped_lock lock{mutex_};
        const int status = report(name_, failure_);
        // At a lower level this thread must not call MPI, and the launcher ends the job when it sees the exit.
        if (thread_level_ == MPI_THREAD_MULTIPLE) MPI_Abort(MPI_COMM_WORLD, status);
        std::_Exit(status);
    }

    const char* name_;
    std::chrono::seconds deadline_;
    int thread_level_ = 0;
    MPI_Comm ending_ = MPI_COMM_NULL;
    std::mutex mutex_;  // of `failure_`
    std::exception_ptr failure_;
    std::optional<Watchdog> watchdog_;
};

}  // namespace

int run_on_ranks(const char* name, const std::function<void(Ranks&)>& body, std::chrono::seconds deadline) noexcept {
    if (!is_launched()) return run(name, [&] { body(Ranks::alone()); });
    World world{name, deadline};
    try {
        body(world);
    } catch (const FailedElsewhere&) {
        return world.end(nullptr, 0);
    } catch (const sumac::RankError&) {
        return world.end(std::current_exception(), 1);
    } catch (...) {
        return world.end(std::current_exception(), 0);
    }
    return world.end(nullptr, 0);
}

}  // namespace program
