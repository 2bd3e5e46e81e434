// The last-block step: each block stores a partial, and the last one to arrive joins them and writes the result.
//
// It is written against a `Block`, so that host threads can run it under ThreadSanitizer:
//   warp_size                  the threads that join their values without a barrier
//   thread(), threads()        the caller's linear index in its block, and the block's size
//   place(), places()          the block's linear index in the grid, and the grid's size
//   wait()                     a barrier
//   count(flag)                a barrier that returns how many threads passed true
//   reduce(op, value, active)  joins the first `active` threads' values into thread 0's. `active` is whole warps or
//                              the whole block. All threads call it, and a barrier must lie between two calls.
//   reduce_across(op, value, columns, rows)
//                              joins the values of `rows` runs of `columns` threads into those of the first run.
//                              All threads call it.
//   round(limb, result)        stores the double nearest to the limbs `limb(k)`, reading each once. A whole warp calls
//                              it, or the whole block if that is smaller.
//   stage<Result>()            room for a small result, shared by the block
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda/cmath>

#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/block_rank.hpp>
#include <sumac/detail/runtime/counter.hpp>
#include <sumac/detail/runtime/finisher.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac::detail {

/// Each load of a partial is a trip to the L2 cache with the host waiting, so a thread keeps several in flight.
template <class Value>
inline constexpr std::uint32_t partials_in_flight = sizeof(Value) <= 32 ? 4 : 1;

/// Joins `partials[first]`, `partials[first + stride]`, ... in that order, and says whether all have this launch's tag.
template <class Op>
SUMAC_HOST_DEVICE bool join_strided(const Op& op, const LaunchParams& params, const Partial<ValueOf<Op>>* partials,
                                    std::uint32_t first, std::uint32_t stride, ValueOf<Op>& total) {
    total = op.identity();
    if constexpr (partials_in_flight<ValueOf<Op>> == 4) {
        // Past the end it loads the last again. Given the identity there, nvcc fetches that from device memory.
        const auto at = [&](std::uint32_t i) { return partials[i < params.blocks ? i : params.blocks - 1]; };
        for (std::uint32_t i = first; i < params.blocks; i += 4 * stride) {
            const Partial<ValueOf<Op>> loaded[] = {partials[i], at(i + stride), at(i + (2 * stride)),
                                                   at(i + (3 * stride))};
            // With a test of each tag, nvcc waits for the first before it loads the others.
            std::uint32_t foreign_bits = 0;
            for (const auto& partial : loaded) foreign_bits |= partial.tag ^ params.tag;
            if (foreign_bits != 0) return false;
            for (std::uint32_t step = 0; step < 4; ++step) {
                if (i + (step * stride) < params.blocks) total = op.join(total, loaded[step].value);
            }
        }
    } else {
        for (std::uint32_t i = first; i < params.blocks; i += stride) {
            if (partials[i].tag != params.tag) return false;
            total = op.join(total, partials[i].value);
        }
    }
    return true;
}

/// Adds the block's limbs to the grid's, and the initial terms too if `with_initial`. It is a barrier.
template <class Block, class Op, class BlockSums>
SUMAC_HOST_DEVICE void add_block_sums(const Block& block, const Op& op, bool with_initial, RestValue<Op>& value,
                                      const BlockSums& block_sums, GridSuperaccumulator grid) {
    if (with_initial && block.thread() == 0) Split<Op>::add_initial(op, value, grid);
    for (std::uint32_t k = block.thread(); k < Split<Op>::sums * limb_count; k += block.threads())
        grid.add_total(k, block_sums.total(k));
    // The barrier puts every thread's additions under the leader's release.
    block.wait();
}

template <class Block, class Op>
SUMAC_HOST_DEVICE auto scalar_finisher([[maybe_unused]] const Block& block, [[maybe_unused]] const Op& op,
                                       [[maybe_unused]] const ScalarWriter& writer,
                                       [[maybe_unused]] const LaunchParamsOf<Op>& params,
                                       [[maybe_unused]] std::uint32_t reduction) {
    if constexpr (HasExactSums<Op>) {
        return device_finisher<1>(block, op, writer, params, reduction, reduction, 1);
    } else {
        return NoSums{};
    }
}

/// Feeds every thread's `value`, and the block's exact limbs `block_sums.total(k)`, to `reduction` from the block with
/// `block_rank`. A barrier must lie between the last change to `block_sums` and this. No block waits for another.
template <class Block, class Op, class BlockSums>
SUMAC_HOST_DEVICE void reduce_across_blocks(const Block& block, const Op& op, const LaunchParamsOf<Op>& params,
                                            RestValue<Op> value, std::uint32_t reduction, std::uint32_t block_rank,
                                            [[maybe_unused]] const BlockSums& block_sums) {
    using Value = RestValue<Op>;
    constexpr bool exact = HasExactSums<Op>;
    const bool leader = block.thread() == 0;
    const RestOf<Op> rest = Split<Op>::rest(op);
    const ScalarWriter writer{params};
    [[maybe_unused]] const auto finisher = scalar_finisher(block, op, writer, params, reduction);

    if constexpr (exact)
        add_block_sums(block, op, block_rank == 0 && !writer.takes_records(), value, block_sums, finisher.sums);
    block.reduce(rest, value, block.threads());

    if (params.blocks > 1) {
        auto* const partials = static_cast<Partial<Value>*>(params.partials) + (std::size_t{reduction} * params.blocks);
        std::int64_t awaited = 1;
        if (leader) {
            partials[block_rank] = {value, params.tag};
            awaited = arrive(params.counters[reduction], params.tag, params.blocks);
        }
        // The barrier extends the leader's acquire to the whole block.
        if (block.count(awaited <= 0) == 0) return;
        if constexpr (exact) finisher.round_sums();

        // The order of joining depends on the launch's shape alone, never on which block came last.
        constexpr std::uint32_t warp_load = Block::warp_size * partials_in_flight<Value>;
        const std::uint32_t wanted = cuda::ceil_div(params.blocks, warp_load) * Block::warp_size;
        const std::uint32_t active = wanted < block.threads() ? wanted : block.threads();
        const bool ours =
            block.thread() >= active || join_strided(rest, params, partials, block.thread(), active, value);
        if (block.count(!ours || awaited < 0) != 0) [[unlikely]] {
            // What a surplus block has added must never reach another launch.
            if constexpr (exact) finisher.sums.discard(block, Split<Op>::sums);
            if (leader) report(params, Fault::foreign_partial, reduction);
            return;
        }
        block.reduce(rest, value, active);
    } else if constexpr (exact) {
        finisher.round_sums();
        block.wait();
    }

    if constexpr (exact) {
        finisher.deliver(value);
    } else if (leader) {
        finish_value(op, writer, reduction, value);
    }
}

/// The whole step, for a kernel whose grid and `index` have yet to be checked. All threads of the block call it.
template <class Block, class Op, class BlockSums = NoSums>
SUMAC_HOST_DEVICE void finish_block(const Block& block, const Op& op, const LaunchParamsOf<Op>& params,
                                    const RestValue<Op>& value, std::int64_t index, const BlockSums& block_sums = {}) {
    if (std::uint32_t block_rank = 0; find_block_rank(block, params, index, block_rank)) {
        reduce_across_blocks(block, op, params, value, static_cast<std::uint32_t>(index), block_rank, block_sums);
    }
}

}  // namespace sumac::detail

SUMAC_END_STRICT_CALLS
