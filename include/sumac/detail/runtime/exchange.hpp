// A reducer's record of its global calls: it posts one collective for each, in launch order, and settles them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>

#include <sumac/communicator.hpp>
#include <sumac/detail/base/function_ref.hpp>
#include <sumac/detail/cpu/exact_lanes.hpp>
#include <sumac/detail/ops/record.hpp>
#include <sumac/detail/runtime/future_handle.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>

namespace sumac::detail {

/// A global call with its operation erased. Its functions take a copy of `closure`, and need no alignment.
struct ErasedOp {
    const char* call;
    RecordShape record;
    Fold fold;             // of the rest
    std::int64_t records;  // of the call as a whole
    std::int64_t first;    // of those that this rank brings; it has the identity for all others
    std::size_t result_bytes;
    std::span<const std::byte> closure;

    void (*identity)(const std::byte* closure, std::byte* rest);
    void (*join)(const std::byte* closure, const std::byte* from, std::byte* into);

    /// Writes what record `index` gives to its place in `results`.
    void (*finish)(const char* call, const std::byte* closure, const std::byte* rest, ExactLanes* sums,
                   std::int64_t index, std::byte* results);
};

class Exchange {
public:
    struct State;

    /// Null unless there is a communicator, and it has several ranks.
    static std::unique_ptr<Exchange> open(const Communicator* communicator);

    explicit Exchange(std::unique_ptr<Channel> channel);
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;

    /// Waits for every collective, so that tickets still held keep their results.
    ~Exchange();

    [[nodiscard]] const Channel& channel() const;

    /// Ahead of the first `merge`, names the ledger of this rank's parts, whose lock then covers the exchange too.
    void attach(std::shared_ptr<LaunchQueue> queue);

    /// Merges the records that `work()` delivers with those of the other ranks. If `work` throws or its ticket fails,
    /// this rank still takes part, and the call fails on them all.
    FutureHandle merge(const ErasedOp& erased, FunctionRef<FutureHandle()> work);

    /// Waits for all ranks, and then throws this one's `failure`, or `RankError` if another has one.
    void agree(const char* call, const std::exception_ptr& failure);

    /// Waits for this rank's part of every call, and posts their collectives.
    void flush();

private:
    std::unique_ptr<State> state_;
};

}  // namespace sumac::detail
