// Copies communicators, and frees each once its ranks have agreed that they can.
#include "transport/mpi/duplicate.hpp"

#include <algorithm>
#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "base/keep.hpp"
#include "base/silence.hpp"
#include "transport/mpi/check.hpp"

namespace sumac::mpi {
namespace {

using namespace std::chrono_literals;

/// The communicators that this rank has released, and some other rank may not have.
class Releases {
public:
    /// It is never destroyed, since a static object may call `MPI_Finalize`.
    static Releases& of_process() {
        static auto* const releases = new Releases;
        return *releases;
    }

    void add(MPI_Comm comm, MPI_Comm for_release, bool has_requests) {
        const std::scoped_lock lock{mutex_};
        has_lost_ranks_ = has_lost_ranks_ || has_requests;
        Release& release = pending_.emplace_back(Release{comm, for_release, has_requests ? 1 : 0});
        if (MPI_Iallreduce(MPI_IN_PLACE, &release.any_has_requests, 1, MPI_INT, MPI_MAX, for_release,
                           &release.request) != MPI_SUCCESS)
            release.any_has_requests = 1;
    }

    /// Returns whether any are left.
    bool free_agreed() {
        const std::scoped_lock lock{mutex_};
        pending_.remove_if([](Release& release) {
            int ended = 0;
            if (MPI_Test(&release.request, &ended, MPI_STATUS_IGNORE) != MPI_SUCCESS) return true;
            if (ended == 0) return false;
            if (release.any_has_requests == 0) MPI_Comm_free(&release.comm);
            MPI_Comm_free(&release.for_release);
            return true;
        });
        return !pending_.empty();
    }

    /// MPI_Finalize deletes the newest attribute first, so call this before a channel sets the one that closes it.
    void wait_at_finalize() {
        const auto on_delete = [](MPI_Comm /*self*/, int /*key*/, void* releases, void* /*extra*/) -> int {
            static_cast<Releases*>(releases)->wait();
            return MPI_SUCCESS;
        };
        int key = MPI_KEYVAL_INVALID;
        check("MPI_Comm_create_keyval", MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr));
        check("MPI_Comm_set_attr", MPI_Comm_set_attr(MPI_COMM_SELF, key, this));
    }

private:
    struct Release {
        MPI_Comm comm;
        MPI_Comm for_release;
        int any_has_requests;
        MPI_Request request = MPI_REQUEST_NULL;
    };

    /// MPI wants every request ended by then, however late a rank is. But one that has died never comes.
    void wait() {
        const auto limit = std::chrono::steady_clock::now() + (has_lost_ranks_ ? 10s : 30min);
        while (free_agreed() && std::chrono::steady_clock::now() < limit) std::this_thread::sleep_for(100us);
    }

    std::mutex mutex_;
    bool has_lost_ranks_ = false;
    std::list<Release> pending_;
};

/// Returns once all ranks are in this call, so that the blocking calls that follow wait for none. MPI_Comm_idup would
/// not do, since one that never ends keeps Open MPI from making other communicators.
///
/// A rank that gave up has left its part of a round behind. So a round counts only if no rank can have come too late
/// for it: it is nobody's first, and nobody took long over the one before.
void meet(MPI_Comm comm, std::chrono::duration<double> deadline) {
    const auto long_round = std::max<std::chrono::duration<double>>(deadline / 2, 1ms);
    const auto may_be_late = std::make_shared<int>(1);
    for (;;) {
        const auto posted_at = std::chrono::steady_clock::now();
        MPI_Request request = MPI_REQUEST_NULL;
        check("MPI_Iallreduce", MPI_Iallreduce(MPI_IN_PLACE, may_be_late.get(), 1, MPI_INT, MPI_MAX, comm, &request));
        const auto test = [&] {
            int ended = 0;
            check("MPI_Iallreduce", MPI_Test(&request, &ended, MPI_STATUS_IGNORE));
            return ended != 0;
        };
        detail::wait_for_ranks(deadline, test, [&] { detail::keep_for_ever(may_be_late); });
        if (*may_be_late == 0) return;
        *may_be_late = std::chrono::steady_clock::now() - posted_at > long_round ? 1 : 0;
    }
}

}  // namespace

Duplicate::Duplicate(MPI_Comm comm, std::chrono::duration<double> deadline) {
    meet(comm, deadline);
    static std::once_flag first;
    std::call_once(first, [] { Releases::of_process().wait_at_finalize(); });
    Releases::of_process().free_agreed();
    check("MPI_Comm_dup", MPI_Comm_dup(comm, &comm_));
    check("MPI_Comm_set_errhandler", MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN));
    check("MPI_Comm_dup", MPI_Comm_dup(comm_, &for_release_));
}

void Duplicate::release(bool has_requests) noexcept {
    if (comm_ == MPI_COMM_NULL) return;
    Releases& releases = Releases::of_process();
    releases.add(std::exchange(comm_, MPI_COMM_NULL), for_release_, has_requests);
    releases.free_agreed();
}

}  // namespace sumac::mpi
