// Merges the records of a reducer's global calls across ranks, with one collective for each, posted in launch order.
#pragma once

#include <exception>
#include <memory>

#include <sumac/communicator.hpp>
#include <sumac/detail/base/function_ref.hpp>
#include <sumac/detail/runtime/erased_op.hpp>
#include <sumac/detail/runtime/future_handle.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>

namespace sumac::detail {

struct CollectivePool;

class Exchange {
public:
    /// Null unless there is a communicator, and it has several ranks.
    static std::unique_ptr<Exchange> open(const Communicator* communicator);

    explicit Exchange(std::unique_ptr<Channel> channel);
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;

    /// Waits for every collective, so that futures still held keep their results.
    ~Exchange();

    [[nodiscard]] const Channel& channel() const;

    /// Before the first `merge`, names the queue of this rank's launches, whose lock then covers the exchange too.
    void attach(std::shared_ptr<LaunchQueue> queue);

    /// Merges the records that `work()` delivers with those of the other ranks. If `work` throws or its launch fails,
    /// this rank still takes part, and the call fails on them all.
    FutureHandle merge(const ErasedOp& op, FunctionRef<FutureHandle()> work);

    /// Waits for all ranks, and then throws this one's `failure`, or `RankError` if another has one.
    void agree(const char* call, const std::exception_ptr& failure);

    /// Waits for this rank's part of every call, and posts their collectives.
    void flush();

private:
    std::unique_ptr<CollectivePool> pool_;
};

}  // namespace sumac::detail
