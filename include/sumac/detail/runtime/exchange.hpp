// Merges the records of a reducer's global calls across ranks, by collectives on the host or on the stream.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>

#include <sumac/backend.hpp>
#include <sumac/communicator.hpp>
#include <sumac/detail/base/function_ref.hpp>
#include <sumac/detail/runtime/erased_op.hpp>
#include <sumac/detail/runtime/future_handle.hpp>
#include <sumac/detail/runtime/global_step.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>

namespace sumac::detail {

class RankStatus;

/// Checks whatever may fail on one rank alone, and queues this rank's kernel.
using StartReduction = FunctionRef<FutureHandle(const Delivery&)>;

/// Queues `finish_global` for the call's operation, on so many blocks.
using StartFinish = FunctionRef<void(const GlobalStep&, std::int64_t)>;

struct GlobalReduction {
    const ErasedOp& op;
    Delivery delivery;  // of the results
    StartReduction start;
    StartFinish finish;  // only for a GPU
};

class Exchange {
public:
    using Seconds = std::chrono::duration<double>;

    /// Null unless there is a communicator, and it has several ranks or one is enough. A rank that is silent for
    /// `deadline` is lost.
    static std::unique_ptr<Exchange> open(const Communicator* communicator, bool even_alone, Seconds deadline);

    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;

    /// Waits for every collective, so that futures still held keep their results.
    virtual ~Exchange();

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int ranks() const { return ranks_; }

    /// The calls in which this rank has taken part.
    [[nodiscard]] std::uint64_t calls() const { return calls_.load(std::memory_order_relaxed); }

    /// Before the first `merge`, names the queue of this rank's launches, whose lock then covers the exchange too.
    void attach(std::shared_ptr<LaunchQueue> queue, const AnyBackend& backend);

    /// Waits for all ranks, and then throws this one's `failure`, or `RankError` if another has one.
    void agree(const char* call, const std::exception_ptr& failure);

    /// If `start` throws or its kernel fails, this rank still takes part, and the call fails on them all. If it throws
    /// before `calls()` has grown, the caller owes a `refuse`.
    FutureHandle merge(const GlobalReduction& reduction);

    /// Takes part, as a failure, in a call that was refused before its operation was known.
    void refuse(const char* call) noexcept;

    /// A capture has been thrown away. If it had global calls, the other ranks must not wait for their replays.
    void discard_capture(std::uint64_t calls_before) noexcept;

    /// Makes what progress it can without waiting.
    virtual void flush() {}

protected:
    Exchange(std::unique_ptr<Channel> channel, Seconds deadline);

    [[nodiscard]] Channel& channel() const { return *channel_; }
    [[nodiscard]] LaunchQueue& queue() const { return *queue_; }
    [[nodiscard]] RankStatus& status() const { return *status_; }
    [[nodiscard]] Seconds deadline() const { return deadline_; }

    /// From here on this rank takes part in the call, whatever is thrown.
    void enter() { calls_.store(calls() + 1, std::memory_order_relaxed); }

    /// In a handler: this rank could not take part after all, so its later calls would match the wrong ones.
    void drop_out() noexcept;

    /// Asks the GPU, if there is one, and returns whether it still works.
    [[nodiscard]] bool check_device() const noexcept;

    /// Queues the kernel that finishes `records`. `local` is the request of this rank's own kernel.
    FutureHandle launch_finish(const GlobalReduction& reduction, const LaunchRequest& local,
                               const MergedRecords& records, const Agreement& agreement);

    [[nodiscard]] static std::int64_t finishing_blocks(const ErasedOp& op, std::int64_t records);

private:
    virtual void start(const AnyBackend& backend) = 0;
    virtual FutureHandle run(const GlobalReduction& reduction) = 0;

    /// Takes part with nothing but `header`.
    virtual void send_failure(const char* call, const MessageHeader& header) = 0;

    void fail(const char* call, Word counts) noexcept;

    std::shared_ptr<LaunchQueue> queue_;
    std::shared_ptr<RankStatus> status_;
    std::unique_ptr<Channel> channel_;
    Seconds deadline_;
    int rank_;
    int ranks_;
    std::atomic<std::uint64_t> calls_ = 0;
    bool is_launching_ = false;
};

}  // namespace sumac::detail
