// The last-block step for a run of results at once: their exact sums meet in rows, and the rest in a meeting.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/grid_superaccumulator.hpp>
#include <sumac/detail/runtime/reduction_tree.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac::detail {

/// Rounds `count` rows, which it leaves as they are, into `rounded`. It is a barrier.
template <class Block>
SUMAC_HOST_DEVICE void round_rows(const Block& block, GridSuperaccumulator rows, std::uint32_t count, double* rounded) {
    SUMAC_ROLLED
    for (std::uint32_t s = block.thread() / Block::warp_size; s < count; s += block.threads() / Block::warp_size) {
        block.round([row = rows.skip(s)](int k) { return row.peek(k); }, rounded[s]);
    }
    block.wait();
}

/// Leaves `count` rows zero for their next use. It starts with a barrier.
template <class Block>
SUMAC_HOST_DEVICE void wipe_rows(const Block& block, GridSuperaccumulator rows, std::uint32_t count) {
    block.wait();
    for (std::uint32_t place = block.thread(); place < count * limb_count; place += block.threads()) rows.wipe(place);
}

/// Fills in the exact sums of one result from its rows, and their rounded values.
struct FromRows {
    GridSuperaccumulator rows;
    const double* rounded;

    SUMAC_HOST_DEVICE void operator()(double& result) {
        result = *rounded++;
        rows = rows.skip(1);
    }

    SUMAC_HOST_DEVICE void operator()(ExactSum& result) {
        SUMAC_ROLLED
        for (int k = 0; k < limb_count; ++k) limbs_of(result)[k] = rows.peek(k);
        ++rounded;
        rows = rows.skip(1);
    }
};

/// The whole step for `width` results, at most `MostWidth` and the block's size. Thread e brings the block's `value`
/// for result e, and `limb(e, k)` is the block's share of its exact limbs, which meet in `rows`. In one block, thread e
/// calls `deliver(result)`, and all return true. If the route is unfinished, that block fills in the records at
/// `records()` instead.
/// A barrier must lie between the last change to a limb and this.
template <std::size_t MostWidth, class Block, class Op, class Limbs, class Deliver, class Records>
SUMAC_HOST_DEVICE bool finish_wide(const Block& block, const Op& op, const LaunchParams& params,
                                   const ReductionTree& tree, std::uint32_t width, RestValue<Op> value,
                                   [[maybe_unused]] GridSuperaccumulator rows, [[maybe_unused]] const Limbs& limb,
                                   const Deliver& deliver, const Records& records) {
    constexpr std::uint32_t sums = Split<Op>::sums;
    const bool has_result = block.thread() < width;
    if constexpr (sums != 0) {
        if (has_result && tree.position == 0 && !params.writes_records)
            Split<Op>::add_initial(op, value, rows.skip(std::size_t{block.thread()} * sums));
        for (std::uint32_t i = block.thread(); i < width * sums * limb_count; i += block.threads()) {
            rows.skip(std::size_t{i % width} * sums).add_total(i / width, limb(i % width, i / width));
        }
        block.wait();
    }
    const auto mine = [&](std::uint32_t /*e*/) { return value; };
    const auto take = [&](std::uint32_t /*e*/, const RestValue<Op>& total) { value = total; };
    if (!join_wide(block, Split<Op>::rest(op), params, tree, width, mine, take)) return false;

    if (params.writes_records) [[unlikely]] {
        if constexpr (sums != 0) rows.empty_into(block, record_of<Op>(), width, records());
        if (has_result) store_rest<Op>(records(), value, block.thread());
        return true;
    }
    // The host waits for every result that is sent to it, and discards them once it has seen the report.
    const bool overflows = has_result && detail::overflows(Split<Op>::rest(op), value);
    if (overflows) [[unlikely]]
        report(params, Fault::overflow, 0);
    const bool delivers = has_result && (!overflows || params.destination == nullptr);
    if constexpr (sums != 0) {
        double* const rounded = block.template stage<double[MostWidth * sums]>();
        round_rows(block, rows, width * sums, rounded);
        alignas(ResultOf<Op>) std::byte bytes[sizeof(ResultOf<Op>)] = {};
        auto& result = *reinterpret_cast<ResultOf<Op>*>(bytes);
        if (has_result) {
            Split<Op>::finish_rest(op, value, result);
            FromRows fill{rows.skip(std::size_t{block.thread()} * sums), rounded + (block.thread() * sums)};
            Split<Op>::each_sum(result, fill);
        }
        // Their next user is this block, or later work on the stream.
        wipe_rows(block, rows, width * sums);
        if (delivers) deliver(result);
    } else if (delivers) {
        deliver(detail::finish(op, value));
    }
    return true;
}

}  // namespace sumac::detail

SUMAC_END_STRICT_CALLS
