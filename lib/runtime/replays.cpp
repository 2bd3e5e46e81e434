// Reads the results of a captured call, replay by replay.
#include <algorithm>

#include <sumac/detail/base/array_view.hpp>
#include <sumac/detail/runtime/future_handle.hpp>
#include <sumac/error.hpp>

#include "runtime/slot_pool.hpp"

namespace sumac::detail {
namespace {

constexpr const char* call = "Replays";

Slot& require_captured(SharedState& given) {
    auto* const slot = dynamic_cast<Slot*>(&given);
    if (slot != nullptr && slot->pool == nullptr) throw InvalidArgument{call, "the reducer is gone"};
    if (slot == nullptr || !slot->captured.graph || slot->captured.replay != 0) {
        throw InvalidArgument{call, "the future is not that of a call captured in a graph"};
    }
    if (!slot->slots().device->is_usable()) slot->slots().device->refuse(call);
    return *slot;
}

/// Points the reader of `slot`, which has its request and subscription, at the mailbox of replay `number`.
void point_at_replay(Slot& slot, std::int64_t number) {
    const MailboxWriter mailbox = slot.captured.subscription.of(number);
    slot.reader = MailboxReader{mailbox.words, mailbox.tag, slot.request};
}

}  // namespace

void FutureHandle::subscribe() const {
    const auto hold = state().lock->hold(call);
    Slot& slot = require_captured(state());
    Slot::Captured& captured = slot.captured;
    // Asked again afterwards, since a replay that was only queued may have seen the subscription come.
    if (captured.graph->begun() == 0) captured.subscription = captured.graph->subscribe(captured.place, slot.request);
    if (captured.graph->begun() != 0) throw InvalidArgument{call, "the graph has already been launched"};
}

FutureHandle FutureHandle::replay(std::int64_t number) const {
    const auto hold = state().lock->hold(call);
    const Slot& source = require_captured(state());
    require_within(call, "the number of the replay", number, 1, INT64_MAX);
    SlotPool& slots = source.slots();
    auto [handle, slot] = slots.take_slot(0, source.request.count * source.request.host_bytes());
    LaunchRequest awaited = source.request;
    awaited.always_delivers = false;  // The caller may not have launched it.
    slots.prepare(slot, awaited);
    slot.captured = source.captured;
    slot.captured.replay = number;
    point_at_replay(slot, number);
    slots.enqueue(slot);
    return std::move(handle);
}

void FutureHandle::make_room_for(std::int64_t number) const {
    const auto hold = state().lock->hold(call);
    const Slot& source = require_captured(state());
    const auto in_the_way = [&](const Slot* slot) {
        return slot->held && slot->captured.place == source.captured.place &&
               slot->captured.replay <= number - kept_replays;
    };
    const std::list<Slot*>& in_flight = source.slots().in_flight;
    for (auto next = in_flight.begin(); next != in_flight.end();) {
        // Settling takes the slot out of the list.
        if (Slot* const slot = *next++; in_the_way(slot)) slot->wait();
    }
}

std::pair<std::int64_t, std::span<const std::byte>> FutureHandle::latest() const {
    const auto hold = state().lock->hold(call);
    Slot& slot = require_captured(state());
    const GraphStorage& graph = *slot.captured.graph;
    slot.results.resize(slot.request.count * slot.request.host_bytes());
    const std::int64_t begun = graph.begun();
    // Every replay but the newest has ended.
    for (std::int64_t number = begun; number >= std::max<std::int64_t>(begun - 1, 1); --number) {
        point_at_replay(slot, number);
        const bool complete = slot.reader.collect(slot.results.data());
        if (!complete && number == begun) continue;
        const std::exception_ptr error = slot.find_error();
        if (graph.has_overtaken(number)) break;
        if (!error) return {number, slot.results};
        graph.clear_log(slot.captured.place);
        std::rethrow_exception(error);
    }
    return {};
}

}  // namespace sumac::detail
