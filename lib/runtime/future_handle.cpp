// Waits for a future's results or its error.
#include <sumac/detail/runtime/future_handle.hpp>

#include <sys/mman.h>

#include <memory>

#include <sumac/error.hpp>

#include "base/profile.hpp"
#include "runtime/reducer_lock.hpp"
#include "runtime/shared_state.hpp"
#include "runtime/unread_errors.hpp"

namespace sumac::detail {
namespace {

// Reading the clock costs more than reading the mailbox.
constexpr int tries_between_polls = 16;

}  // namespace

void prefer_huge_pages(void* memory, std::size_t bytes) noexcept {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    // It is only advice, so a refusal is no error.
    if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, memory, bytes) != nullptr)
        madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

bool SharedState::wait(std::chrono::duration<double> limit) {
    if (settled) return true;
    const ProfiledCall profiled{"wait"};
    const Clock::time_point start = Clock::now();
    for (Clock::time_point now = start; !poll(now); now = Clock::now()) {
        if (!(now - start < limit)) return false;
        for (int i = 0; i < tries_between_polls; ++i) {
            if (try_settle()) return true;
        }
    }
    return true;
}

void FutureHandle::Drop::operator()(SharedState* state) const noexcept {
    state->lock->drop(*state);
}

SharedState& FutureHandle::state() const {
    if (!state_) throw InvalidArgument{"Future", "the future is empty or was moved from"};
    return *state_;
}

bool FutureHandle::ready() const {
    return wait_for({});
}

bool FutureHandle::wait_for(std::chrono::duration<double> limit) const {
    if (state().settled) return true;
    const auto hold = state_->lock->hold("Future");
    return allocating("Future", [&] { return limit.count() == 0 ? state_->poll(Clock::now()) : state_->wait(limit); });
}

std::span<const std::byte> FutureHandle::own_results() const {
    state().wait();
    if (!state_->error) return state_->results;
    state_->error_read = true;
    std::rethrow_exception(state_->error);
}

std::span<const std::byte> FutureHandle::results() const {
    std::unique_lock<ReducerLock> hold;
    if (!state().settled) {
        hold = state_->lock->hold("Future");
    } else if (state_->unread) {
        // Any thread may read a result that has arrived, so this must not throw if the reducer is in use.
        hold = state_->lock->try_hold_briefly();
    }
    return allocating("Future", [&] {
        state_->wait();
        if (state_->error) state_->error_read = true;
        if (hold && state_->unread) {
            state_->unread->gather(state_->serial);
            if (!state_->error) state_->unread->throw_first();
        }
        return own_results();
    });
}

}  // namespace sumac::detail
