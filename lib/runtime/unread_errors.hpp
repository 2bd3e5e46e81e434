// The errors of calls that wrote to memory and have no future left to throw them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>

#include "runtime/mailbox_reader.hpp"

namespace sumac::detail {

/// A launch with a `FaultLog`.
struct LoggedCall {
    LaunchRequest request;
    Word* faults;
    const void* place;  // of its `CapturedLaunch`, or null
};

/// It keeps the first such error, for the next `get` or `synchronize`. All its members need the reducer's lock.
class UnreadErrors {
public:
    explicit UnreadErrors(SlotPool& slots) : slots_{&slots} {}

    std::shared_ptr<RankStatus> ranks;  // null on one rank

    /// Makes a log for a launch. `faults` is mapped memory for it.
    FaultLog open_log(void* faults);

    [[nodiscard]] Word* any_fault() const { return any_fault_; }

    void keep(const LaunchRequest& request, FaultReport report) noexcept;

    /// Looks for errors in the logs, and in the dropped launches ahead of number `serial`, whose result has come.
    void gather(std::uint64_t serial);

    /// Throws the error that it keeps, if any, and forgets it.
    void throw_first();

    /// The queue is gone. Futures that outlive it can still throw what has been gathered.
    void detach() noexcept { slots_ = nullptr; }

private:
    struct Unread {
        LaunchRequest request;
        FaultReport report;
    };

    void read_log(const LoggedCall& call) noexcept;

    SlotPool* slots_;
    Word* any_fault_ = nullptr;
    bool read_again_ = false;  // a log holds a fault that the future of its replay may yet throw
    std::optional<Unread> first_;
};

}  // namespace sumac::detail
