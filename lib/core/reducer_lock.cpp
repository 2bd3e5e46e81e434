// Takes and releases a reducer's lock, and passes dropped claims to its holder.
#include "core/reducer_lock.hpp"

#include <thread>
#include <utility>

#include <unistd.h>

#include <sumac/error.hpp>

#include "core/claim.hpp"

namespace sumac::detail {
namespace {

thread_local const char this_thread = 0;

}  // namespace

ReducerLock::ReducerLock() : process_{getpid()} {}

bool ReducerLock::try_lock() noexcept {
    if (const void* holder = holder_.load(std::memory_order_relaxed); holder == &this_thread) {
        if (sealed_) return false;
    } else if (holder != nullptr || !holder_.compare_exchange_strong(holder, &this_thread, std::memory_order_acquire)) {
        return false;
    }
    ++depth_;
    if (const void* const first = dropped_.load(std::memory_order_relaxed); first != nullptr && first != this) {
        take_dropped(nullptr);
    }
    return true;
}

void ReducerLock::unlock() noexcept {
    if (--depth_ == 0) holder_.store(nullptr, std::memory_order_release);
}

std::unique_lock<ReducerLock> ReducerLock::hold(const char* call) {
    if (try_lock()) return {*this, std::adopt_lock};
    throw InvalidArgument{call,
                          "the reducer is in use, by another thread or by the call that runs this functor; give each "
                          "thread and each functor a reducer of its own"};
}

void ReducerLock::wait_and_lock() noexcept {
    while (!try_lock()) {
        // The holder does not exist in a forked child.
        if (getpid() != process_ || holder_.load() == &this_thread) {
            sealed_ = false;
            holder_.store(&this_thread);
        }
        std::this_thread::yield();
    }
}

void ReducerLock::drop(Claim& claim) noexcept {
    void* first = dropped_.load(std::memory_order_acquire);
    while (first != this) {
        claim.next_dropped = static_cast<Claim*>(first);
        if (dropped_.compare_exchange_weak(first, &claim, std::memory_order_acq_rel, std::memory_order_acquire)) return;
    }
    claim.drop();
}

void ReducerLock::close() noexcept {
    take_dropped(this);
}

void ReducerLock::take_dropped(void* next) noexcept {
    auto* claim = static_cast<Claim*>(dropped_.exchange(next, std::memory_order_acq_rel));
    while (claim != nullptr) std::exchange(claim, claim->next_dropped)->drop();
}

}  // namespace sumac::detail
