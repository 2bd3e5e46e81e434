// Tracks each slot: it is taken for a call, queued in launch order, settled, and reused.
#pragma once

#include <algorithm>
#include <bit>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/error.hpp>

#include "runtime/arena.hpp"
#include "runtime/graph_storage.hpp"
#include "runtime/ranks/status.hpp"
#include "runtime/reducer_lock.hpp"
#include "runtime/scratch.hpp"
#include "runtime/slot.hpp"
#include "runtime/unread_errors.hpp"

namespace sumac::detail {

struct SlotPool : StatePool<Slot> {
    /// `gpu` is null for calls that finish before they return.
    SlotPool(Device* gpu, Completion mode, std::uint32_t last_tag)
        : device{gpu}, completion{mode}, storage{{gpu, Memory::device}, last_tag} {
        lock = std::make_shared<ReducerLock>();
        if (device != nullptr) unread = std::make_shared<UnreadErrors>(*this);
    }

    Device* device;
    Completion completion;
    LaunchStorage storage;
    Arena mapped_memory{device, Memory::mapped};
    std::vector<std::shared_ptr<GraphStorage>> graphs{};  // the newest last
    std::size_t open_launches = 0;
    GrowingBuffer workspace{};
    bool unfenced_writes = false;  // the host may read something that was written since the last launch that fenced

    std::optional<LoggedCall> window_log{};

    std::list<Slot*> in_flight{};  // in launch order

    // Asking about this event, which is never recorded, shows a fault of the device. A wait must not touch the stream,
    // which the caller may have destroyed.
    Device::Event fault_probe = nullptr;
    std::uint64_t launched = 0;
    std::uint64_t ended = 0;

    /// The storage of the capture under way, or null.
    GraphStorage* graph(const char* call) {
        const auto capture = device != nullptr ? device->capture(call) : std::nullopt;
        if (!capture) [[likely]]
            return nullptr;
        if (graphs.empty() || !graphs.back()->is_of(*capture)) {
            // A replay whose future was dropped holds its graph's storage until it is polled.
            for (auto next = in_flight.begin(); next != in_flight.end();) {
                if (Slot* const slot = *next++; slot->captured.replay != 0) slot->try_settle();
            }
            const auto unused = std::ranges::find_if(
                graphs, [](const auto& each) { return each.use_count() == 1 && !each->has_graph(); });
            if (unused == graphs.end()) {
                graphs.push_back(std::make_shared<GraphStorage>(*device));
            } else {
                std::swap(*unused, graphs.back());
                unread->gather(0);
            }
            graphs.back()->open(*capture);
        }
        return graphs.back().get();
    }

    /// A slot with a mailbox of that size, or with none and room for `result_bytes`, and the handle that holds it.
    std::pair<FutureHandle, Slot&> take_slot(std::size_t mailbox_bytes, std::size_t result_bytes = 0) {
        constexpr std::size_t first_with_mailbox = size_classes / 2;
        const std::size_t size_class = mailbox_bytes == 0
                                           ? size_class_of(result_bytes)
                                           : first_with_mailbox + std::countr_zero(rounded_size(mailbox_bytes));

        // Nobody else polls the launches whose futures were dropped.
        while (!has_idle(size_class) && !in_flight.empty() &&
               advance(*in_flight.front(), in_flight.front()->has_event)) {
        }
        Slot& slot = take(size_class);
        FutureHandle handle{&slot};
        if (mailbox_bytes != 0 && slot.mailbox == nullptr) {
            slot.mailbox = static_cast<Word*>(mapped_memory.take(rounded_size(mailbox_bytes)));
        }
        return {std::move(handle), slot};
    }

    /// Sets up all that the wait for `request` needs, except its `MailboxReader`.
    void prepare(Slot& slot, const LaunchRequest& request) {
        if (fault_probe == nullptr) fault_probe = device->create_event();
        slot.has_event = completion == Completion::event || !request.always_delivers;
        if (slot.has_event && slot.event == nullptr) slot.event = device->create_event();
        slot.results.resize(request.count * request.host_bytes());
        slot.request = request;
    }

    /// Starts tracking a kernel that has been queued.
    void enqueue(Slot& slot) {
        slot.serial = ++launched;
        slot.ask_at = {};
        slot.begin_wait(in_flight);
        try {
            if (slot.has_event) device->record(slot.event);
        } catch (...) {
            abandon_storage(slot);
            settle(slot, std::current_exception());
            throw;
        }
    }

    /// For a kernel whose end is not known, and which may still write there.
    static void abandon_storage(Slot& slot) noexcept {
        slot.mailbox = nullptr;
        slot.sums = {};
    }

    /// The slot behind a future of the replay with `tag`, of the launch that was captured at `place`.
    [[nodiscard]] const Slot* held_replay(const void* place, std::uint32_t tag) const {
        for (const std::list<Slot*>* slots : {&in_flight, &held}) {
            for (const Slot* const slot : *slots) {
                const Slot::Captured& of = slot->captured;
                if (slot->held && of.replay != 0 && of.place == place && replay_tag(of.replay) == tag) return slot;
            }
        }
        return nullptr;
    }

    static void settle(Slot& slot, std::exception_ptr error) noexcept {
        if (error) slot.sums.mark_dirty();
        slot.error = std::move(error);
        slot.settle();
    }

    [[nodiscard]] bool has_ended(const Slot& slot, bool ask) const {
        if (slot.serial <= ended) return true;
        if (!ask && completion == Completion::atomic) return false;
        return device->passed(slot.has_event ? slot.event : fault_probe) && slot.has_event;
    }

    bool advance(Slot& slot, bool ask) const {
        // Asked before the mailbox is read, so that a result missing afterwards is missing for good.
        bool over = false;
        try {
            over = has_ended(slot, ask);
        } catch (const CudaError&) {
            if (unread->ranks) unread->ranks->note_device_fault(std::current_exception());
            const bool arrived = completion == Completion::atomic && slot.reader.collect(slot.results.data());
            settle(slot, arrived ? slot.find_error() : std::current_exception());
            return true;
        }
        if (!over && completion == Completion::event) return false;
        const bool complete = slot.reader.collect(slot.results.data());
        // A launch that lacks a result stays until it has ended, because its blocks may still write to the mailbox.
        if (!complete && !over) return false;
        std::exception_ptr error = slot.find_error();
        // A kernel that gave no result may still be running on another stream.
        if (slot.fault && slot.fault->fault == Fault::missing_result) abandon_storage(slot);
        settle(slot, std::move(error));
        return true;
    }
};

}  // namespace sumac::detail
