// Takes and releases a reducer's lock, and passes the states of dropped futures to its holder.
#include "runtime/reducer_lock.hpp"

#include <thread>
#include <utility>

#include <unistd.h>

#include <sumac/error.hpp>

#include "runtime/shared_state.hpp"

namespace sumac::detail {
namespace {

std::uintptr_t this_thread() {
    thread_local const int anchor = 0;
    return reinterpret_cast<std::uintptr_t>(&anchor);
}

}  // namespace

ReducerLock::ReducerLock() : process_{getpid()} {}

bool ReducerLock::try_lock(bool briefly) noexcept {
    const std::uintptr_t self = this_thread();
    std::uintptr_t holder = holder_.load(std::memory_order_relaxed);
    if (holder == self && sealed_) return false;
    while (holder != self) {
        if (holder == 0) {
            if (holder_.compare_exchange_weak(holder, self + (briefly ? 1 : 0), std::memory_order_acquire)) break;
        } else if (holder % 2 == 0 || briefly || getpid() != process_) {
            return false;
        } else {
            std::this_thread::yield();
            holder = holder_.load(std::memory_order_relaxed);
        }
    }
    ++depth_;
    take_dropped();
    return true;
}

void ReducerLock::unlock() noexcept {
    if (--depth_ == 0) holder_.store(0, std::memory_order_release);
}

std::unique_lock<ReducerLock> ReducerLock::hold(const char* call) {
    if (try_lock(false)) return {*this, std::adopt_lock};
    throw InvalidArgument{call,
                          "the reducer is in use, by another thread or by the call that runs this functor; give each "
                          "thread and each functor a reducer of its own"};
}

std::unique_lock<ReducerLock> ReducerLock::try_hold_briefly() noexcept {
    if (try_lock(true)) return {*this, std::adopt_lock};
    return {};
}

void ReducerLock::wait_and_lock() noexcept {
    while (!try_lock(false)) {
        // Neither a holder that a fork has left behind nor this thread itself will ever let go.
        if (getpid() != process_ || holder_.load() == this_thread()) {
            sealed_ = false;
            holder_.store(this_thread());
        }
        std::this_thread::yield();
    }
}

void ReducerLock::drop(SharedState& state) noexcept {
    void* first = dropped_.load(std::memory_order_acquire);
    while (first != this) {
        state.next_dropped = static_cast<SharedState*>(first);
        if (dropped_.compare_exchange_weak(first, &state, std::memory_order_acq_rel, std::memory_order_acquire)) return;
    }
    state.drop();
}

void ReducerLock::close() noexcept {
    replace_dropped(this);
}

void ReducerLock::take_dropped() noexcept {
    // Dropping one state can drop another.
    for (const void* first = dropped_.load(std::memory_order_relaxed); first != nullptr && first != this;
         first = dropped_.load(std::memory_order_relaxed)) {
        replace_dropped(nullptr);
    }
}

void ReducerLock::replace_dropped(void* next) noexcept {
    auto* state = static_cast<SharedState*>(dropped_.exchange(next, std::memory_order_acq_rel));
    while (state != nullptr) std::exchange(state, state->next_dropped)->drop();
}

}  // namespace sumac::detail
