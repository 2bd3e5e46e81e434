// Keeps a reducer to one thread at a time; a second gets an error instead of waiting, so nothing can deadlock.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace sumac::detail {

struct SharedState;

/// The reducer and its futures share it, since a future may outlive the reducer.
class ReducerLock {
public:
    ReducerLock();

    /// Holds the lock if it is free, or the calling thread's and not `Sealed`, and otherwise throws `InvalidArgument`.
    [[nodiscard]] std::unique_lock<ReducerLock> hold(const char* call);

    /// Locks it if it can, for a few steps of Sumac's own. `hold` waits for those instead of throwing.
    [[nodiscard]] std::unique_lock<ReducerLock> try_hold_briefly() noexcept;

    void unlock() noexcept;

    /// For a destructor, which cannot throw.
    void wait_and_lock() noexcept;

    /// Any thread may call it at any time. The state waits in a list for the lock's next holder.
    void drop(SharedState& state) noexcept;

    /// Returns the states in that list to their pools, as taking the lock does. The caller holds the lock.
    void take_dropped() noexcept;

    /// The reducer is gone, so from now on a dropped state is freed at once. The caller holds the lock.
    void close() noexcept;

    /// While a caller's code runs in the middle of a call, even the holder cannot take the lock again.
    class Sealed {
    public:
        explicit Sealed(ReducerLock& lock) noexcept : lock_{lock}, before_{lock.sealed_} { lock.sealed_ = true; }
        Sealed(const Sealed&) = delete;
        Sealed& operator=(const Sealed&) = delete;
        ~Sealed() { lock_.sealed_ = before_; }

    private:
        ReducerLock& lock_;
        bool before_;
    };

private:
    bool try_lock(bool briefly) noexcept;
    void replace_dropped(void* next) noexcept;

    std::atomic<std::uintptr_t> holder_{0};  // an even number for each thread, plus 1 if it holds the lock briefly
    std::atomic<void*> dropped_{nullptr};    // a list of states, or this lock's address once it is closed
    int depth_ = 0;
    bool sealed_ = false;
    int process_;
};

}  // namespace sumac::detail
