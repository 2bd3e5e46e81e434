// Builds the exception for a fault that a kernel has reported.
#include "runtime/mailbox_reader.hpp"

#include <sumac/error.hpp>

#include "base/text.hpp"
#include "runtime/ranks/status.hpp"

namespace sumac::detail {

std::exception_ptr diagnose(const LaunchRequest& request, FaultReport report, RankStatus* ranks,
                            std::string_view remark) {
    const auto error = [&](const auto&... cause) {
        return std::make_exception_ptr(KernelError{request.call, text(cause..., remark)});
    };
    const auto rank_error = [&](const auto&... cause) {
        return std::make_exception_ptr(RankError{request.call, text(cause..., remark)});
    };
    const std::int64_t blocks = request.local_blocks != 0 ? request.local_blocks : request.blocks;
    const std::int64_t count = request.local_count != 0 ? request.local_count : request.count;
    std::uint32_t figure = report.figure;
    switch (report.fault) {
        case Fault::bad_input:
            return std::make_exception_ptr(InvalidArgument{
                request.call, text(request.input_error.message(figure, request.input_error.bound), remark)});
        case Fault::no_total:
            figure >>= no_total_bits;
            switch (static_cast<NoTotal>(report.figure % (1U << no_total_bits))) {
                case NoTotal::overflow:
                    return std::make_exception_ptr(OverflowError{request.call, text(overflow_cause, remark)});
                case NoTotal::failed_on_rank: return rank_error("the call failed on rank ", figure);
                case NoTotal::failed_on_ranks: return rank_error("the call failed on ", figure, " other ranks");
                case NoTotal::ranks_lost: return rank_error(ranks->cause());
                case NoTotal::missing_result: break;
            }
            break;
        case Fault::wrong_grid:
            return error("the grid has ", figure, " blocks, which does not fit blocks = ", blocks,
                         " and count = ", count);
        case Fault::wrong_index:
            if (figure >= count) {
                return error("the kernel reduced into index ", static_cast<std::int32_t>(figure), ", and count is ",
                             count);
            }
            return error("the wrong block reduced into index ", figure, "; each run of ", blocks,
                         " consecutive blocks feeds the next share of the indices");
        case Fault::missing_threads: return error("only ", figure, " threads of a block called reduce; all must");
        case Fault::short_shared_memory:
            return error(
                "the kernel has only ", figure,
                " bytes of dynamic shared memory; launch it with the shared_bytes() of each arg added to its own");
        case Fault::stale_accumulator:
            return error(
                "an accumulator with exact sums was reduced after its arg had started another; for several at "
                "once, use Array, All or an arg for each");
        case Fault::foreign_partial:
            return error("result ", figure,
                         " met a partial that is not its own; a block fed it twice, or some kernel of "
                         "this reducer was not launched on arg.stream()");
        case Fault::missing_result: break;
    }
    return error("the kernel ended without result ", figure, "; each of its ", blocks,
                 " blocks must call reduce, in a kernel launched on arg.stream()");
}

}  // namespace sumac::detail
