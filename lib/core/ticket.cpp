// Waits for a slot to settle.
#include <sumac/error.hpp>
#include <sumac/protocol/ticket.hpp>

#include "core/slot.hpp"

namespace sumac::detail {
namespace {

// Reading the clock costs more than a look at the mailbox.
constexpr int looks_between_polls = 16;

}  // namespace

Slot& require_slot(Slot* slot) {
    if (slot == nullptr) throw InvalidArgument{"Future", "the future is empty or was moved from"};
    return *slot;
}

bool wait(Slot& slot, std::chrono::duration<double> limit) {
    if (slot.settled) return true;
    const Clock::time_point start = Clock::now();
    for (Clock::time_point now = start; !poll(slot, now); now = Clock::now()) {
        if (!(now - start < limit)) return false;
        for (int i = 0; i < looks_between_polls; ++i) {
            if (look(slot)) return true;
        }
    }
    return true;
}

void Ticket::Drop::operator()(Slot* slot) const noexcept {
    drop(*slot);
}

bool Ticket::ready() const {
    Slot& slot = require_slot(slot_.get());
    return slot.settled || poll(slot, Clock::now());
}

bool Ticket::wait_for(std::chrono::duration<double> limit) const {
    return wait(require_slot(slot_.get()), limit);
}

std::span<const std::byte> Ticket::results() const {
    wait(require_slot(slot_.get()));
    if (slot_->error) std::rethrow_exception(slot_->error);
    return slot_->results;
}

}  // namespace sumac::detail
