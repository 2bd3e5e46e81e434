// Ends the collectives on a stream once a rank is dead, silent or out of step, whatever the caller is blocked in.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include <sumac/detail/runtime/agreement.hpp>
#include <sumac/detail/runtime/stream_channel.hpp>

#include "runtime/ranks/global_graphs.hpp"
#include "runtime/ranks/poller.hpp"
#include "runtime/ranks/status.hpp"

namespace sumac::detail {

/// It reads only mapped memory: a CUDA call could wait for a thread that waits for the collective.
class Watchdog {
public:
    /// `progress` is the mapped word of the calls that are not captured.
    Watchdog(StreamChannel& channel, RankStatus& status, GlobalGraphs& graphs, Alarm& alarm, Word& progress,
             std::chrono::duration<double> deadline);

    /// Counts a call that is about to be queued, and returns its stamp.
    std::uint32_t count_call() { return ++queued_; }

    /// Whether all those calls have ended.
    [[nodiscard]] bool is_idle() const;

    [[nodiscard]] bool has_aborted() const { return has_aborted_; }

    /// A scope in which the caller uses the channel, which may block while it connects to another rank.
    class InChannel {
    public:
        explicit InChannel(Watchdog& watchdog) : count_{watchdog.channel_uses_} { ++count_; }
        InChannel(const InChannel&) = delete;
        InChannel& operator=(const InChannel&) = delete;
        ~InChannel() { ++count_; }

    private:
        std::atomic<std::uint32_t>& count_;
    };

private:
    void check();
    Poller::Rest step() noexcept;

    StreamChannel& channel_;
    RankStatus& status_;
    GlobalGraphs& graphs_;
    Alarm& alarm_;
    Word& progress_;
    std::chrono::duration<double> deadline_;
    std::atomic<std::uint32_t> queued_ = 0;
    std::atomic<std::uint32_t> channel_uses_ = 0;  // odd within one
    std::atomic<bool> has_aborted_ = false;

    // The thread's own.
    std::uint32_t ended_ = 0;
    Word state_ = 0;  // it changes whenever a call ends
    Clock::time_point changed_at_ = Clock::now();

    Poller thread_{[this] { return step(); }};
};

}  // namespace sumac::detail
