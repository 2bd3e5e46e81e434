// Polls a slot, and finds its error.
#include "runtime/slot.hpp"

#include <sumac/error.hpp>

#include "base/text.hpp"
#include "runtime/diagnose.hpp"
#include "runtime/slot_pool.hpp"

namespace sumac::detail {
namespace {

constexpr std::chrono::microseconds patience{50};

}  // namespace

bool Slot::look() {
    return settled || books->advance(*this, false);
}

bool Slot::poll(Clock::time_point now) {
    if (!settled && !books->device->is_usable()) [[unlikely]] {
        try {
            books->device->refuse(demand.call);
        } catch (...) {
            books->settle(*this, std::current_exception());
        }
    }
    if (look()) return true;
    if (ask_at == Clock::time_point{}) ask_at = now + patience;
    if (now < ask_at) return false;
    ask_at = now + patience;
    return books->advance(*this, true);
}

void Slot::drop() noexcept {
    held = false;
    if (books == nullptr) {
        delete this;
    } else if (settled) {
        books->shelve(*this, books->held);
    }
}

std::exception_ptr Slot::find_error() {
    fault = inbox.fault();
    const std::int64_t replay = captured.replay;
    const auto refusal = [&](const auto&... cause) {
        return std::make_exception_ptr(InvalidArgument{demand.call, text("replay ", replay, cause...)});
    };
    // Asked last, so that it vouches for all that has been read of the mailbox.
    if (replay != 0 && captured.recording->has_overtaken(replay)) {
        return refusal(" was not read in time; only the results of the last ", kept_replays, " are kept");
    }
    if (!fault) return nullptr;
    if (replay != 0 && captured.recording->begun() < replay) {
        return refusal(" has not been launched on the reducer's stream");
    }
    return diagnose(demand, *fault);
}

}  // namespace sumac::detail
