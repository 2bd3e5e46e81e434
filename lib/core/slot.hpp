// The host's record of one call.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <vector>

#include <sumac/protocol/device.hpp>
#include <sumac/protocol/ledger.hpp>
#include <sumac/protocol/mailbox.hpp>

#include "core/recording.hpp"
#include "core/scratch.hpp"

namespace sumac::detail {

using Clock = std::chrono::steady_clock;

/// A slot is reused once it has settled and its ticket is gone.
struct Slot {
    Ledger::Books* books = nullptr;    // null once the ledger is gone, and the ticket owns the slot
    std::list<Slot*>::iterator entry;  // its node, which moves between the ledger's lists without allocating
    Word* mailbox = nullptr;
    std::size_t size_class = 0;
    Device::Event event = nullptr;
    RowStore rows;

    Demand demand{};
    Inbox inbox;
    std::uint64_t serial = 0;    // its place in launch order
    Clock::time_point ask_at{};  // when a wait next asks the stream; zero before the first wait
    bool has_event = false;      // `event` stands behind its kernel
    bool held = false;
    bool settled = false;
    std::vector<std::byte> results;
    std::exception_ptr error;

    /// For a captured call, and for the wait on one of its replays.
    struct Captured {
        std::shared_ptr<Recording> recording;
        void* place = nullptr;  // of the subscription, in device memory
        Subscription subscription{};
        std::int64_t replay = 0;  // the one that is awaited, from 1
    } captured;
};

/// Settles `slot` if its mailbox, or its event, shows the results. Returns whether it is settled.
bool look(Slot& slot);

/// `look`; and once the slot has been waited on for a while, asks the stream whether its kernel failed.
bool poll(Slot& slot, Clock::time_point now);

/// Polls until `slot` has settled, or until `limit` has passed, and returns which.
bool wait(Slot& slot, std::chrono::duration<double> limit = std::chrono::duration<double>::max());

/// Throws `InvalidArgument` if a ticket has no slot.
Slot& require_slot(Slot* slot);

/// Takes back the slot of a ticket that is going away.
void drop(Slot& slot) noexcept;

/// The breach of contract that the mailbox of `slot` shows, if any. `complete` says whether all results came.
std::exception_ptr diagnose(const Slot& slot, bool complete);

}  // namespace sumac::detail
