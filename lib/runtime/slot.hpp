// The host's record of one call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <optional>

#include <sumac/detail/runtime/device.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/detail/runtime/mailbox.hpp>

#include "runtime/graph_storage.hpp"
#include "runtime/scratch.hpp"
#include "runtime/shared_state.hpp"

namespace sumac::detail {

struct Slot final : SharedState {
    LaunchQueue::SlotPool* slots = nullptr;  // null once the ledger is gone, and the ticket owns the slot
    std::list<Slot*>::iterator entry;        // its node, which moves between the ledger's lists without allocating
    Word* mailbox = nullptr;
    std::size_t size_class = 0;
    Device::Event event = nullptr;
    SuperaccumulatorStore rows;

    LaunchRequest request{};
    MailboxReader reader;
    std::optional<FaultReport> fault;  // behind `error`, unless that is CUDA's
    Clock::time_point ask_at{};        // when a wait next asks the device; zero before the first wait
    bool has_event = false;            // `event` stands behind its kernel

    /// For a captured call, and for the wait on one of its replays.
    struct Captured {
        std::shared_ptr<GraphStorage> graph;
        void* place = nullptr;  // of its `CapturedLaunch`, in device memory
        Subscription subscription{};
        std::int64_t replay = 0;  // the one that is awaited, from 1
    } captured;

    bool look() override;
    bool poll(Clock::time_point now) override;
    void drop() noexcept override;

    /// The error that its mailbox shows, if any, once all results have come or the kernel has ended.
    [[nodiscard]] std::exception_ptr find_error();
};

}  // namespace sumac::detail
