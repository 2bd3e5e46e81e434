// Joins a run of values from each of many blocks in a tree, so that no block reads many partials.
//
// Each node of the tree is a group of blocks. The last to arrive joins the group's partials, stores the total in place
// of the first, and goes on to the node above. It uses the `Block` of last_block.hpp, with a power of two as its size.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <cuda/cmath>
#include <cuda/std/bit>

#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/counter.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/detail/runtime/result_writer.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac::detail {

/// A block's place in the tree. Each block has a counter and room for a partial, from number `first_partial` on.
struct ReductionTree {
    std::uint32_t first_partial;
    std::uint32_t blocks;
    std::uint32_t block_rank;
    std::uint32_t fan_in;  // the blocks in a group, at least 2
    std::uint32_t pitch;   // the values in a partial
};

/// The loads that a thread of the step keeps in flight, in about `Bytes` of registers.
template <class Value, std::size_t Bytes>
inline constexpr std::uint32_t values_in_flight =
    sizeof(Value) <= 32 ? Bytes / (sizeof(Value) < 8 ? 8 : sizeof(Value)) : 1;

inline constexpr std::size_t usual_flight_bytes = 128;

/// The size of group for `blocks` blocks of `threads` threads, with `width` values each: all of them if a block can
/// load that much at once, and otherwise that of a tree with two levels.
template <class Value, std::size_t FlightBytes = usual_flight_bytes>
std::uint32_t fan_in_for(std::int64_t blocks, std::int64_t width, std::int64_t threads) {
    const std::int64_t at_once =
        threads * values_in_flight<Value, FlightBytes> / cuda::std::bit_ceil(static_cast<std::uint64_t>(width));
    const bool one_level = std::is_same_v<Value, Nothing> || blocks <= 2 * at_once;
    const auto group = static_cast<std::uint32_t>(one_level ? blocks : std::ceil(std::sqrt(blocks)));
    return group < 2 ? 2 : group;
}

/// Joins `count` values that lie `stride` apart, in that order, with `Batch` loads in flight.
template <int Batch, class Op>
SUMAC_HOST_DEVICE ValueOf<Op> join_run(const Op& op, const ValueOf<Op>* values, std::uint32_t stride, int count) {
    ValueOf<Op> total = op.identity();
    const auto join_batch = [&]<int... K>(std::integer_sequence<int, K...> /*places*/, int first) {
        ValueOf<Op> loaded[] = {(static_cast<void>(K), op.identity())...};
        for (int k = 0; k < Batch; ++k) {
            if (first + k < count) loaded[k] = values[std::size_t{stride} * static_cast<std::uint32_t>(first + k)];
        }
        for (const auto& value : loaded) total = op.join(total, value);
    };
    SUMAC_ROLLED
    for (int first = 0; first < count; first += Batch) join_batch(std::make_integer_sequence<int, Batch>{}, first);
    return total;
}

/// Joins `members` partials of `width` values, which start `stride` apart, and calls `take(e, total)` for each value.
/// The block is a matrix of threads, with a column for each value, and each row takes the next run of the members.
template <std::uint32_t Batch, class Block, class Op, class Take>
SUMAC_HOST_DEVICE void join_members(const Block& block, const Op& op, const ValueOf<Op>* partials, std::uint32_t stride,
                                    std::uint32_t members, std::uint32_t width, const Take& take) {
    const int thread_bits = cuda::std::countr_zero(block.threads());
    const int width_bits = cuda::std::bit_width(width - 1);
    const int column_bits = width_bits < thread_bits ? width_bits : thread_bits;
    const std::uint32_t run = Batch * (((members - 1) / Batch >> (thread_bits - column_bits)) + 1);
    const std::uint32_t rows = run == Batch ? cuda::ceil_div(members, Batch) : 1U << (thread_bits - column_bits);
    const std::uint32_t skipped = (block.thread() >> column_bits) * run;
    const std::uint32_t left = skipped < members ? members - skipped : 0;
    const std::uint32_t count = left < run ? left : run;
    SUMAC_ROLLED
    for (std::uint32_t done = 0; done < width; done += block.threads()) {
        const std::uint32_t e = done + (block.thread() & ((1U << column_bits) - 1));
        const bool busy = e < width && count != 0;
        ValueOf<Op> total =
            join_run<Batch>(op, partials + (busy ? (std::size_t{skipped} * stride) + e : 0), stride, busy ? count : 0);
        block.reduce_across(op, total, 1U << column_bits, rows);
        if (busy && skipped == 0) take(e, total);
    }
}

/// Joins the blocks' values `mine(e)`, for e below `width`, in an order that `tree` fixes. In one block it calls
/// `take(e, total)` and returns true. Both are called by thread e modulo the block's size. No block waits for another.
template <std::size_t FlightBytes = usual_flight_bytes, class Block, class Op, class Mine, class Take>
SUMAC_HOST_DEVICE bool join_wide(const Block& block, const Op& op, const LaunchParams& params,
                                 const ReductionTree& tree, std::uint32_t width, const Mine& mine, const Take& take) {
    using Value = ValueOf<Op>;
    const auto partial = [&](std::uint32_t block_rank) {
        return static_cast<Value*>(params.partials) + (std::size_t{tree.first_partial + block_rank} * tree.pitch);
    };
    const auto pass_on = [&](bool final, std::uint32_t block_rank, std::uint32_t e, const Value& value) {
        if (final) return take(e, value);
        if constexpr (!std::is_same_v<Value, Nothing>) partial(block_rank)[e] = value;
    };
    SUMAC_ROLLED
    for (std::uint32_t e = block.thread(); e < width; e += block.threads()) {
        pass_on(tree.blocks == 1, tree.block_rank, e, mine(e));
    }
    SUMAC_ROLLED
    for (std::uint32_t stride = 1; stride < tree.blocks; stride *= tree.fan_in) {
        const std::uint32_t span = stride * tree.fan_in;
        // The host is waiting, so the usual cases go without a division.
        const std::uint32_t first = span >= tree.blocks ? 0 : tree.block_rank / span * span;
        const std::uint32_t covered = tree.blocks - first < span ? tree.blocks - first : span;
        const std::uint32_t members = stride == 1 ? covered : cuda::ceil_div(covered, stride);
        if (members == 1) continue;
        // A group uses the counter of its second member, which is second in no other group, at any level.
        Word& counter = params.counters[writer_counters + tree.first_partial + first + stride];
        if (!is_last_block(block, counter, params.tag, members)) return false;
        if constexpr (!std::is_same_v<Value, Nothing>) {
            join_members<values_in_flight<Value, FlightBytes>>(
                block, op, partial(first), stride * tree.pitch, members, width,
                [&](std::uint32_t e, const Value& total) { pass_on(span >= tree.blocks, first, e, total); });
        }
    }
    return true;
}

}  // namespace sumac::detail

SUMAC_END_STRICT_CALLS
