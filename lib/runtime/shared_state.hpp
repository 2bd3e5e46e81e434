// What a future waits on: a launch of this rank's, or a collective.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

namespace sumac::detail {

class ReducerLock;
class UnreadErrors;

using Clock = std::chrono::steady_clock;

/// It has settled once it has its results or its error. A `FutureHandle` that outlives its pool owns it.
struct SharedState {
    bool held = false;
    std::atomic<bool> settled = false;  // once it is, the handle may read it without the lock
    std::atomic<bool> error_read = false;
    std::uint64_t serial = 0;  // the place in launch order of its kernel
    std::vector<std::byte> results;
    std::exception_ptr error;
    std::shared_ptr<ReducerLock> lock;
    std::shared_ptr<UnreadErrors> unread;  // null with no device
    SharedState* next_dropped = nullptr;
    const char* c_function = nullptr;  // that made it, if the C API holds it as a `sumac_future`

    SharedState() = default;
    SharedState(const SharedState&) = delete;
    SharedState& operator=(const SharedState&) = delete;
    virtual ~SharedState() = default;

    /// These three need the lock. This one settles it if the results are there, and returns whether it is settled.
    virtual bool try_settle() = 0;

    /// The same; and once it has been waited on for a while, also asks whether it has failed.
    virtual bool poll(Clock::time_point now) = 0;

    /// Takes it back from a handle that is being destroyed.
    virtual void drop() noexcept = 0;

    /// Polls until it has settled, or until `limit` has passed, and returns which.
    bool wait(std::chrono::duration<double> limit = std::chrono::duration<double>::max());
};

}  // namespace sumac::detail
