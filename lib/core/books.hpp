// The life of a slot: taken for a call, queued in launch order, settled, and reused.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <list>
#include <memory>
#include <vector>

#include <sumac/error.hpp>
#include <sumac/protocol/ledger.hpp>

#include "core/arena.hpp"
#include "core/recording.hpp"
#include "core/scratch.hpp"
#include "core/slot.hpp"

namespace sumac::detail {

struct Ledger::Books {
    Device* device = nullptr;
    Completion completion = Completion::atomic;

    Stores stores;
    Arena mapped_memory{device, Memory::mapped};
    std::vector<std::shared_ptr<Recording>> recordings{};  // the newest last
    std::size_t open_routes = 0;
    Piece workspace{};

    // Every slot is in one of these.
    std::array<std::list<Slot*>, 64> idle{};  // by the logarithm of the mailbox's size
    std::list<Slot*> in_flight{};             // in launch order
    std::list<Slot*> held{};                  // being launched, or settled and still claimed by a ticket

    // One event stands in for every slot without its own. A query of the stream itself would never see a failed
    // launch end while the caller keeps queueing work behind it.
    Device::Event marker = nullptr;
    std::uint64_t launched = 0;
    std::uint64_t marked = 0;
    std::uint64_t ended = 0;

    /// The recording of the capture under way, or null.
    Recording* recording(const char* call) {
        const auto capture = device != nullptr ? device->capture(call) : std::nullopt;
        if (!capture) [[likely]]
            return nullptr;
        if (recordings.empty() || !recordings.back()->is_of(*capture)) {
            // A replay whose future was dropped holds its recording until someone looks.
            for (auto next = in_flight.begin(); next != in_flight.end();) {
                if (Slot* const slot = *next++; slot->captured.replay != 0) slot->look();
            }
            const auto unused = std::ranges::find_if(
                recordings, [](const auto& each) { return each.use_count() == 1 && !each->has_graph(); });
            if (unused == recordings.end()) {
                recordings.push_back(std::make_shared<Recording>(*device));
            } else {
                std::swap(*unused, recordings.back());
            }
            recordings.back()->open(*capture);
        }
        return recordings.back().get();
    }

    /// A stream that is being captured cannot be asked about earlier launches.
    Slot& take_slot(std::size_t mailbox_bytes, bool may_ask = true) {
        const std::size_t size_class = mailbox_bytes == 0 ? 0 : std::countr_zero(rounded_size(mailbox_bytes));
        std::list<Slot*>& stock = idle[size_class];
        // Nobody else polls the launches whose tickets were dropped.
        while (may_ask && stock.empty() && !in_flight.empty() && in_flight.front()->poll(Clock::now())) {
        }
        if (stock.empty()) {
            auto slot = std::make_unique<Slot>();
            slot->books = this;
            slot->size_class = size_class;
            if (mailbox_bytes != 0) slot->mailbox = static_cast<Word*>(mapped_memory.take(rounded_size(mailbox_bytes)));
            slot->entry = stock.insert(stock.begin(), slot.get());
            static_cast<void>(slot.release());
        }
        Slot& slot = *stock.front();
        held.splice(held.end(), stock, slot.entry);
        slot.held = true;
        slot.settled = true;
        slot.error = nullptr;
        return slot;
    }

    /// Makes all that the wait for `demand` needs, but its inbox.
    void equip(Slot& slot, const Demand& demand) {
        if (marker == nullptr) marker = device->create_event();
        if (completion == Completion::event && slot.event == nullptr) slot.event = device->create_event();
        slot.results.resize(demand.count * demand.mailed_bytes());
        slot.demand = demand;
    }

    void enqueue(Slot& slot) noexcept {
        slot.serial = ++launched;
        slot.ask_at = {};
        slot.has_event = false;
        slot.settled = false;
        in_flight.splice(in_flight.end(), held, slot.entry);
    }

    void record_event(Slot& slot) const {
        if (completion == Completion::event) slot.has_event = device->record(slot.event);
    }

    void shelve(Slot& slot, std::list<Slot*>& from) noexcept {
        if (!slot.held && slot.captured.recording) slot.captured = {};
        std::list<Slot*>& to = slot.held ? held : idle[slot.size_class];
        to.splice(to.begin(), from, slot.entry);
    }

    void settle(Slot& slot, std::exception_ptr error) noexcept {
        if (error) slot.rows.spoil();
        slot.error = std::move(error);
        slot.settled = true;
        shelve(slot, in_flight);
    }

    bool has_ended(const Slot& slot, bool ask) {
        if (slot.has_event) return device->passed(slot.event);
        if (ask && slot.serial > ended) {
            if (marked > ended && device->passed(marker)) ended = marked;
            if (marked <= ended && slot.serial > ended && device->record(marker)) marked = launched;
        }
        return slot.serial <= ended;
    }

    bool advance(Slot& slot, bool ask) {
        // Asked before the mailbox is read, so that a result missing afterwards is missing for good.
        bool over = false;
        try {
            over = has_ended(slot, ask);
        } catch (const CudaError&) {
            const bool arrived = completion == Completion::atomic && slot.inbox.collect(slot.results.data());
            settle(slot, arrived ? diagnose(slot, true) : std::current_exception());
            return true;
        }
        if (!over && completion == Completion::event) return false;
        const bool complete = slot.inbox.collect(slot.results.data());
        // A launch that lacks a result stays until it has ended, because its blocks may still write to the mailbox.
        if (complete || over) settle(slot, diagnose(slot, complete));
        return slot.settled;
    }
};

}  // namespace sumac::detail
