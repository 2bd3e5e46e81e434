// Puts what a kernel has reported into words.
#include <sumac/error.hpp>

#include "core/slot.hpp"
#include "core/text.hpp"

namespace sumac::detail {
namespace {

std::exception_ptr diagnose_kernel(const Slot& slot, bool complete) {
    const auto error = [&](const auto&... cause) {
        return std::make_exception_ptr(KernelError{slot.demand.call, text(cause...)});
    };
    const std::int64_t blocks = slot.demand.blocks;
    const std::int64_t count = slot.demand.count;
    if (const auto place = slot.inbox.reported(Fault::bad_input)) {
        const Complaint& complaint = slot.demand.complaint;
        return std::make_exception_ptr(InvalidArgument{slot.demand.call, complaint.words(*place, complaint.bound)});
    }
    if (const auto grid = slot.inbox.reported(Fault::wrong_grid)) {
        return error("the grid has ", *grid, " blocks, which does not fit blocks = ", blocks, " and count = ", count);
    }
    if (const auto index = slot.inbox.reported(Fault::index_past_count)) {
        return error("the kernel reduced into index ", static_cast<std::int32_t>(*index), ", and count is ", count);
    }
    if (const auto index = slot.inbox.reported(Fault::foreign_index)) {
        return error("the wrong block reduced into index ", *index, "; each run of ", blocks,
                     " consecutive blocks feeds the next share of the indices");
    }
    if (const auto threads = slot.inbox.reported(Fault::missing_threads)) {
        return error("only ", *threads, " threads of a block called reduce; all must");
    }
    if (const auto bytes = slot.inbox.reported(Fault::short_shared_memory)) {
        return error("the kernel has only ", *bytes,
                     " bytes of dynamic shared memory; launch it with the shared_bytes() of each arg added to its own");
    }
    if (slot.inbox.reported(Fault::stale_accumulator)) {
        return error(
            "an accumulator with exact sums was reduced after its arg had started another; for several at "
            "once, use Array, All or an arg for each");
    }
    if (const auto index = slot.inbox.reported(Fault::foreign_partial)) {
        return error("result ", *index,
                     " met a partial that is not its own; a block fed it twice, or some kernel of "
                     "this reducer was not launched on arg.stream()");
    }
    if (complete) return nullptr;
    return error("the kernel ended without result ", slot.inbox.first_missing(), "; each of its ", blocks,
                 " blocks must call reduce, in a kernel launched on arg.stream()");
}

}  // namespace

std::exception_ptr diagnose(const Slot& slot, bool complete) {
    std::exception_ptr error = diagnose_kernel(slot, complete);
    const std::int64_t replay = slot.captured.replay;
    if (replay == 0) return error;
    const auto refusal = [&](const auto&... cause) {
        return std::make_exception_ptr(InvalidArgument{slot.demand.call, text("replay ", replay, cause...)});
    };
    // Asked last, so that it vouches for all that has been read of the mailbox.
    if (slot.captured.recording->has_overtaken(replay)) {
        return refusal(" was not read in time; only the results of the last ", kept_replays, " are kept");
    }
    if (error && slot.captured.recording->begun() < replay) {
        return refusal(" has not been launched on the reducer's stream");
    }
    return error;
}

}  // namespace sumac::detail
