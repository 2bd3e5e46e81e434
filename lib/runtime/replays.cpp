// Reads the results of a captured call, replay by replay.
#include <algorithm>

#include <sumac/detail/runtime/future_handle.hpp>
#include <sumac/error.hpp>
#include <sumac/range.hpp>

#include "runtime/slot_pool.hpp"

namespace sumac::detail {
namespace {

constexpr const char* call = "Replays";

Slot& require_captured(Claim& given) {
    auto* const slot = dynamic_cast<Slot*>(&given);
    if (slot != nullptr && slot->books == nullptr) throw InvalidArgument{call, "the reducer is gone"};
    if (slot == nullptr || !slot->captured.recording || slot->captured.replay != 0) {
        throw InvalidArgument{call, "the future is not that of a call captured in a graph"};
    }
    if (!slot->books->device->is_usable()) slot->books->device->refuse(call);
    return *slot;
}

/// Points `slot`, which knows its demand and subscription, at a replay.
void aim(Slot& slot, std::int64_t number) {
    const Postbox box = slot.captured.subscription.of(number);
    slot.inbox = Inbox{box.words, box.tag, static_cast<std::size_t>(slot.demand.count), slot.demand.mailed_bytes()};
}

}  // namespace

void Ticket::subscribe() const {
    const auto hold = claim().lock->hold(call);
    Slot& slot = require_captured(claim());
    Slot::Captured& captured = slot.captured;
    // Asked again afterwards, since a replay that was only queued may have seen the subscription come.
    if (captured.recording->begun() == 0)
        captured.subscription = captured.recording->subscribe(captured.place, slot.demand);
    if (captured.recording->begun() != 0) throw InvalidArgument{call, "the graph has already been launched"};
}

Ticket Ticket::replay(std::int64_t number) const {
    const auto hold = claim().lock->hold(call);
    const Slot& source = require_captured(claim());
    require_within(call, "the number of the replay", number, 1, INT64_MAX);
    Ledger::Books& books = *source.books;
    Slot& slot = books.take_slot(0);
    Ticket ticket{&slot};
    Demand awaited = source.demand;
    awaited.always_delivers = false;  // The caller may not have launched it.
    books.equip(slot, awaited);
    slot.captured = source.captured;
    slot.captured.replay = number;
    aim(slot, number);
    books.enqueue(slot);
    return ticket;
}

void Ticket::make_room_for(std::int64_t number) const {
    const auto hold = claim().lock->hold(call);
    const Slot& source = require_captured(claim());
    const auto in_the_way = [&](const Slot* slot) {
        return slot->held && slot->captured.place == source.captured.place &&
               slot->captured.replay <= number - kept_replays;
    };
    const std::list<Slot*>& in_flight = source.books->in_flight;
    for (auto next = in_flight.begin(); next != in_flight.end();) {
        // Settling takes the slot out of the list.
        if (Slot* const slot = *next++; in_the_way(slot)) slot->wait();
    }
}

std::pair<std::int64_t, std::span<const std::byte>> Ticket::latest() const {
    const auto hold = claim().lock->hold(call);
    Slot& slot = require_captured(claim());
    const Recording& recording = *slot.captured.recording;
    slot.results.resize(slot.demand.count * slot.demand.mailed_bytes());
    const std::int64_t begun = recording.begun();
    // Every replay but the newest has ended.
    for (std::int64_t number = begun; number >= std::max<std::int64_t>(begun - 1, 1); --number) {
        aim(slot, number);
        const bool complete = slot.inbox.collect(slot.results.data());
        if (!complete && number == begun) continue;
        const std::exception_ptr error = slot.find_error();
        if (recording.has_overtaken(number)) break;
        if (!error) return {number, slot.results};
        recording.clear_log(slot.captured.place);
        std::rethrow_exception(error);
    }
    return {};
}

}  // namespace sumac::detail
