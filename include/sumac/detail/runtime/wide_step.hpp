// The last-block step of a wide launch, for a run of results: exact sums add up in device memory, the rest in a tree.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/finisher.hpp>
#include <sumac/detail/runtime/grid_superaccumulator.hpp>
#include <sumac/detail/runtime/reduction_tree.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac::detail {

/// The reductions that one block works on at a time.
struct ResultRun {
    std::int64_t first;  // the index of the first
    std::uint32_t width;
    std::size_t place;  // of the first in the launch's scratch memory
};

/// The whole step for a `run` of at most `MostWidth` results, and at most the block's size. Thread e passes the block's
/// `value` for result e and that result's `layout`, and `limb(e, k)` is the block's share of its exact limbs. All
/// threads of the one block that delivers return true. A barrier must lie between the last change to a limb and this.
template <std::size_t MostWidth, class Block, class Op, class Limbs, class Layout = InOrder>
SUMAC_HOST_DEVICE bool finish_wide(const Block& block, const Op& op, const WideWriter& writer,
                                   const ReductionTree& tree, const ResultRun& run, RestValue<Op> value,
                                   [[maybe_unused]] const Limbs& limb, const Layout& layout = {}) {
    constexpr std::size_t sums = Split<Op>::sums;
    const bool has_result = block.thread() < run.width;
    if constexpr (sums != 0) {
        const GridSuperaccumulator grid = GridSuperaccumulator{writer.params.sums}.skip(run.place * sums);
        if (has_result && tree.block_rank == 0 && !writer.takes_records())
            Split<Op>::add_initial(op, value, grid.skip(block.thread() * sums));
        for (std::uint32_t i = block.thread(); i < run.width * sums * limb_count; i += block.threads()) {
            grid.skip(i % run.width * sums).add_total(i / run.width, limb(i % run.width, i / run.width));
        }
        block.wait();
    }

    const auto mine = [&](std::uint32_t /*e*/) { return value; };
    const auto take = [&](std::uint32_t /*e*/, const RestValue<Op>& total) { value = total; };
    if (!join_wide(block, Split<Op>::rest(op), writer.params, tree, run.width, mine, take)) return false;

    if constexpr (sums != 0) {
        const auto finisher =
            device_finisher<MostWidth>(block, op, writer, writer.params, run.place, run.first, run.width);
        finisher.round_sums();
        block.wait();
        finisher.deliver(value, layout);
    } else if (has_result) {
        finish_value(op, writer, run.first + block.thread(), value, layout);
    }
    return true;
}

}  // namespace sumac::detail

SUMAC_END_STRICT_CALLS
