// Waits for a claim to settle.
#include <sumac/detail/base/profile.hpp>
#include <sumac/detail/runtime/future_handle.hpp>
#include <sumac/error.hpp>

#include "runtime/reducer_lock.hpp"
#include "runtime/shared_state.hpp"
#include "runtime/unread_errors.hpp"

namespace sumac::detail {
namespace {

// Reading the clock costs more than a look at the mailbox.
constexpr int looks_between_polls = 16;

}  // namespace

bool Claim::wait(std::chrono::duration<double> limit) {
    if (settled) return true;
    const ProfiledCall profiled{"wait"};
    const Clock::time_point start = Clock::now();
    for (Clock::time_point now = start; !poll(now); now = Clock::now()) {
        if (!(now - start < limit)) return false;
        for (int i = 0; i < looks_between_polls; ++i) {
            if (look()) return true;
        }
    }
    return true;
}

void Ticket::Drop::operator()(Claim* claim) const noexcept {
    claim->lock->drop(*claim);
}

Claim& Ticket::claim() const {
    if (!claim_) throw InvalidArgument{"Future", "the future is empty or was moved from"};
    return *claim_;
}

bool Ticket::ready() const {
    return wait_for({});
}

bool Ticket::wait_for(std::chrono::duration<double> limit) const {
    if (claim().settled) return true;
    const auto hold = claim_->lock->hold("Future");
    return allocating("Future", [&] { return limit.count() == 0 ? claim_->poll(Clock::now()) : claim_->wait(limit); });
}

std::span<const std::byte> Ticket::own_results() const {
    claim().wait();
    if (!claim_->error) return claim_->results;
    claim_->error_read = true;
    std::rethrow_exception(claim_->error);
}

std::span<const std::byte> Ticket::results() const {
    std::unique_lock<ReducerLock> hold;
    if (!claim().settled) {
        hold = claim_->lock->hold("Future");
    } else if (claim_->unread) {
        // A result that has come is there for any thread.
        hold = claim_->lock->try_hold_briefly();
    }
    return allocating("Future", [&] {
        claim_->wait();
        if (claim_->error) claim_->error_read = true;
        if (hold && claim_->unread) {
            claim_->unread->gather(claim_->serial);
            if (!claim_->error) claim_->unread->throw_first();
        }
        return own_results();
    });
}

}  // namespace sumac::detail
