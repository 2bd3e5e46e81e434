// A slot: the host's state for one launch, with the mailbox and superaccumulators that later launches reuse.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>

#include <sumac/detail/runtime/device.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>

#include "runtime/graph_storage.hpp"
#include "runtime/mailbox_reader.hpp"
#include "runtime/scratch.hpp"
#include "runtime/state_pool.hpp"

namespace sumac::detail {

struct Slot final : PooledState<Slot> {
    Word* mailbox = nullptr;

    Device::Event event = nullptr;
    SuperaccumulatorStore sums;

    LaunchRequest request{};
    MailboxReader reader;
    std::optional<FaultReport> fault;  // the cause of `error`, unless that is CUDA's
    Clock::time_point ask_at{};        // when a wait next asks the device; zero before the first wait
    bool has_event = false;            // `event` is recorded after its kernel

    /// For a captured call, and for the wait on one of its replays.
    struct Captured {
        std::shared_ptr<GraphStorage> graph;
        void* place = nullptr;  // of its `CapturedLaunch`, in device memory
        Subscription subscription{};
        std::int64_t replay = 0;  // the one that is awaited, from 1
    } captured;

    bool try_settle() override;
    bool poll(Clock::time_point now) override;
    void retire() noexcept override;

    [[nodiscard]] SlotPool& slots() const;

    /// The error that its mailbox shows, if any, once all results have come or the kernel has ended.
    [[nodiscard]] std::exception_ptr find_error();
};

}  // namespace sumac::detail
