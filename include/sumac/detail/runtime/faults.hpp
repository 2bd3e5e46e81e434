// How a kernel tells the host that its call has failed.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda/atomic>

#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/detail/runtime/mailbox.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// What a block can find wrong, in order of precedence. Each is reported with one number, its `figure`.
enum class Fault : std::uint8_t {
    bad_input,            // the place of a key, offset or label that is out of range, or an offset into a window
    wrong_grid,           // the blocks in the grid
    wrong_index,          // the index, which is past the count or another group's
    missing_threads,      // the threads that came
    short_shared_memory,  // the dynamic bytes that the kernel has
    stale_accumulator,    // none
    foreign_partial,      // the index
    no_total,             // a `NoTotal`, and its number
    missing_result,       // the index; only the host can see this one
};

static_assert(static_cast<std::size_t>(Fault::missing_result) == fault_words);

/// The causes of `Fault::no_total`. They share one word, so that all the faults fit one cache line.
enum class NoTotal : std::uint8_t {
    overflow,
    missing_result,   // with its index, in the kernel ahead of the one that finishes a global call
    failed_on_rank,   // with that rank
    failed_on_ranks,  // with their count
    ranks_lost,       // they are out of step or out of reach, for good
};

inline constexpr unsigned no_total_bits = 3;

SUMAC_HOST_DEVICE constexpr std::uint32_t figure_of(NoTotal cause, std::uint32_t number = 0) {
    return (number << no_total_bits) | static_cast<std::uint32_t>(cause);
}

/// Mapped memory for the faults of a launch that may have no future. They stay there until the host has read them.
struct FaultLog {
    Word* faults = nullptr;     // one for each kind, as at the start of a mailbox; null if no fault would matter
    Word* any_fault = nullptr;  // one for all the logs of a reducer, so that a check is one load

    SUMAC_HOST_DEVICE void write(std::uint32_t tag, Fault fault, std::uint32_t figure, Word mark = 1) const {
        if (faults == nullptr) return;
        MappedWord{faults[static_cast<int>(fault)]}.store(tagged(tag, figure), cuda::memory_order_relaxed);
        cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_system);
        MappedWord{*any_fault}.store(mark, cuda::memory_order_relaxed);
        cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_system);
    }
};

/// What the `mailbox` of a captured launch's `LaunchParams` points to, in device memory.
struct CapturedLaunch {
    Subscription subscription{};
    FaultLog log;
    const Word* replays = nullptr;
    Word mark = 1;  // for the log's `any_fault`
};

SUMAC_HOST_DEVICE inline void report(const LaunchParams& params, Fault fault, std::uint32_t figure) {
    if (params.captured) {
        const auto& launch = *static_cast<const CapturedLaunch*>(params.mailbox);
        launch.log.write(replay_tag(*launch.replays), fault, figure, launch.mark);
    }
    const MailboxWriter mailbox = mailbox_of(params);
    if (mailbox.words == nullptr) return;
    MappedWord{mailbox.words[static_cast<int>(fault)]}.store(tagged(mailbox.tag, figure), cuda::memory_order_relaxed);
    // The report must reach the host before any result that this block goes on to write.
    cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_system);
}

}  // namespace sumac::detail
