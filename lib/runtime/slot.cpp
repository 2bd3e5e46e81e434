// Polls a slot, and finds its error.
#include "runtime/slot.hpp"

#include <sumac/error.hpp>

#include "base/text.hpp"
#include "runtime/mailbox_reader.hpp"
#include "runtime/slot_pool.hpp"

namespace sumac::detail {
namespace {

constexpr std::chrono::microseconds query_interval{50};

// Once the ranks are lost a stream drains sooner than this, unless a transfer of the caller's own holds it up.
constexpr std::chrono::seconds lost_grace{3};

}  // namespace

bool Slot::try_settle() {
    return settled || slots().advance(*this, false);
}

bool Slot::poll(Clock::time_point now) {
    if (!settled && !slots().device->is_usable()) [[unlikely]] {
        try {
            slots().device->refuse(request.call);
        } catch (...) {
            SlotPool::settle(*this, std::current_exception());
        }
    }
    if (try_settle()) return true;
    if (ask_at == Clock::time_point{}) ask_at = now + query_interval;
    if (now < ask_at) return false;
    ask_at = now + query_interval;
    if (slots().advance(*this, true)) return true;
    const bool is_global = request.local_count != 0 || (captured.graph && captured.graph->has_global_calls);
    if (!is_global || !unread->ranks->is_lost_for(lost_grace)) return false;
    if (captured.replay == 0) SlotPool::abandon_storage(*this);
    SlotPool::settle(*this, std::make_exception_ptr(RankError{request.call, unread->ranks->cause()}));
    return true;
}

void Slot::retire() noexcept {
    // A replay's faults are in its log.
    if (fault && request.has_side_effects && !error_read && !captured.graph) unread->keep(request, *fault);
    fault.reset();
    if (captured.graph) captured = {};
}

SlotPool& Slot::slots() const {
    return static_cast<SlotPool&>(*pool);
}

std::exception_ptr Slot::find_error() {
    fault = reader.fault();
    const std::int64_t replay = captured.replay;
    const auto refusal = [&](const auto&... cause) {
        return std::make_exception_ptr(InvalidArgument{request.call, text("replay ", replay, cause...)});
    };
    // Checked last, so that it covers all that has been read of the mailbox.
    if (replay != 0 && captured.graph->has_overtaken(replay)) {
        return refusal(" was not read in time; only the results of the last ", kept_replays, " are kept");
    }
    if (!fault) return nullptr;
    if (replay != 0 && captured.graph->begun() < replay) {
        return refusal(" has not been launched on the reducer's stream");
    }
    return diagnose(request, *fault, unread->ranks.get());
}

}  // namespace sumac::detail
