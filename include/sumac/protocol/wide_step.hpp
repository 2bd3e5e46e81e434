// The last-block step for a run of values at once, which nests so that no block reads many partials.
//
// Blocks meet in groups. The last of a group joins its partials, stores the join in the place of the first, and goes
// on to meet the last blocks of the neighbouring groups. It uses the `Block` of last_block.hpp,
// whose size is a power of two.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <cuda/std/bit>

#include <sumac/accumulate/exact.hpp>
#include <sumac/accumulate/operation.hpp>
#include <sumac/accumulate/split.hpp>
#include <sumac/host_device.hpp>
#include <sumac/protocol/counter.hpp>
#include <sumac/protocol/exact_route.hpp>
#include <sumac/protocol/outlet.hpp>
#include <sumac/protocol/rows.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac::detail {

/// A block's part in finishing one run of values. Each block has a seat: a counter, and room for a partial.
struct Meeting {
    std::uint32_t first_seat;
    std::uint32_t blocks;
    std::uint32_t position;
    std::uint32_t group;  // the blocks in a group, at least 2
    std::uint32_t pitch;  // the values in a seat's partial
};

/// The loads that a thread of the step keeps in flight, in about `Bytes` of registers.
template <class Value, std::size_t Bytes>
inline constexpr std::uint32_t values_in_flight =
    sizeof(Value) <= 32 ? Bytes / (sizeof(Value) < 8 ? 8 : sizeof(Value)) : 1;

inline constexpr std::size_t usual_flight_bytes = 128;

/// The size of group for `blocks` blocks of `threads` threads, with `width` values each: all of them if a block can
/// load that much at once, and otherwise that of two meetings in turn.
template <class Value, std::size_t FlightBytes = usual_flight_bytes>
std::uint32_t group_for(std::int64_t blocks, std::int64_t width, std::int64_t threads) {
    const std::int64_t at_once =
        threads * values_in_flight<Value, FlightBytes> / cuda::std::bit_ceil(static_cast<std::uint64_t>(width));
    const bool one_meeting = std::is_same_v<Value, Nothing> || blocks <= 2 * at_once;
    const auto group = static_cast<std::uint32_t>(one_meeting ? blocks : std::ceil(std::sqrt(blocks)));
    return group < 2 ? 2 : group;
}

/// Joins `count` values that lie `stride` apart, in that order, with `Batch` loads in flight.
template <int Batch, class Op>
SUMAC_HOST_DEVICE ValueOf<Op> join_run(const Op& op, const ValueOf<Op>* values, std::uint32_t stride, int count) {
    ValueOf<Op> total = op.identity();
    const auto join_batch = [&]<int... K>(std::integer_sequence<int, K...> /*places*/, int first) {
        ValueOf<Op> loaded[] = {(static_cast<void>(K), op.identity())...};
        for (int k = 0; k < Batch; ++k) {
            if (first + k < count) loaded[k] = values[(first + k) * stride];
        }
        for (const auto& value : loaded) total = op.join(total, value);
    };
    SUMAC_ROLLED
    for (int first = 0; first < count; first += Batch) join_batch(std::make_integer_sequence<int, Batch>{}, first);
    return total;
}

/// Joins the blocks' values `mine(e)`, for e below `width`, in an order that `meeting` fixes. In one block it calls
/// `take(e, total)` and returns true. Both are called by thread e modulo the block's size. No block waits for another.
template <std::size_t FlightBytes = usual_flight_bytes, class Block, class Op, class Mine, class Take>
SUMAC_HOST_DEVICE bool join_wide(const Block& block, const Op& op, const Route& route, const Meeting& meeting,
                                 std::uint32_t width, const Mine& mine, const Take& take) {
    using Value = ValueOf<Op>;
    constexpr std::uint32_t batch = values_in_flight<Value, FlightBytes>;
    const auto partial = [&](std::uint32_t position) {
        return static_cast<Value*>(route.partials) + (std::size_t{meeting.first_seat + position} * meeting.pitch);
    };
    const auto pass_on = [&](bool final, std::uint32_t position, std::uint32_t e, const Value& value) {
        if (final) return take(e, value);
        if constexpr (!std::is_same_v<Value, Nothing>) partial(position)[e] = value;
    };
    SUMAC_ROLLED
    for (std::uint32_t e = block.thread(); e < width; e += block.threads()) {
        pass_on(meeting.blocks == 1, meeting.position, e, mine(e));
    }
    SUMAC_ROLLED
    for (std::uint32_t stride = 1; stride < meeting.blocks; stride *= meeting.group) {
        const std::uint32_t span = stride * meeting.group;
        // The host is waiting, so the usual cases go without a division.
        const std::uint32_t first = span >= meeting.blocks ? 0 : meeting.position / span * span;
        const std::uint32_t covered = meeting.blocks - first < span ? meeting.blocks - first : span;
        const std::uint32_t members = stride == 1 ? covered : ((covered - 1) / stride) + 1;
        if (members == 1) continue;
        // The seat of a group's second member is that of no other group's second member, at any level.
        Word& counter = route.counters[outlet_counters + meeting.first_seat + first + stride];
        if (!comes_last(block, counter, route.tag, members)) return false;
        if constexpr (!std::is_same_v<Value, Nothing>) {
            // Threads stand in rows of one for each value, and each row takes the next run of the members.
            const int thread_bits = cuda::std::countr_zero(block.threads());
            const int width_bits = cuda::std::bit_width(width - 1);
            const int column_bits = width_bits < thread_bits ? width_bits : thread_bits;
            const std::uint32_t run = batch * (((members - 1) / batch >> (thread_bits - column_bits)) + 1);
            const std::uint32_t rows = run == batch ? ((members - 1) / batch) + 1 : 1U << (thread_bits - column_bits);
            const std::uint32_t skipped = (block.thread() >> column_bits) * run;
            const std::uint32_t left = skipped < members ? members - skipped : 0;
            SUMAC_ROLLED
            for (std::uint32_t done = 0; done < width; done += block.threads()) {
                const std::uint32_t e = done + (block.thread() & ((1U << column_bits) - 1));
                const std::uint32_t count = left < run ? left : run;
                const bool busy = e < width && count != 0;
                Value total = join_run<batch>(op, busy ? partial(first + (skipped * stride)) + e : nullptr,
                                              stride * meeting.pitch, busy ? count : 0);
                block.reduce_across(op, total, 1U << column_bits, rows);
                if (busy && skipped == 0) pass_on(span >= meeting.blocks, first, e, total);
            }
        }
    }
    return true;
}

/// Rounds `count` rows, which it leaves as they are, into `rounded`. It is a barrier.
template <class Block>
SUMAC_HOST_DEVICE void round_rows(const Block& block, Rows rows, std::uint32_t count, double* rounded) {
    SUMAC_ROLLED
    for (std::uint32_t s = block.thread() / Block::warp_size; s < count; s += block.threads() / Block::warp_size) {
        block.round([row = rows.skip(s)](int k) { return row.peek(k); }, rounded[s]);
    }
    block.wait();
}

/// Leaves `count` rows zero for their next use. It starts with a barrier.
template <class Block>
SUMAC_HOST_DEVICE void wipe_rows(const Block& block, Rows rows, std::uint32_t count) {
    block.wait();
    for (std::uint32_t place = block.thread(); place < count * limb_count; place += block.threads()) rows.wipe(place);
}

/// Fills in the exact sums of one result from its rows, and their rounded values.
struct FromRows {
    Rows rows;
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
/// calls `deliver(result)`, and all return true. A barrier must lie between the last change to a limb and this.
template <std::size_t MostWidth, class Block, class Op, class Limbs, class Deliver>
SUMAC_HOST_DEVICE bool finish_wide(const Block& block, const Op& op, const Route& route, const Meeting& meeting,
                                   std::uint32_t width, RestValue<Op> value, [[maybe_unused]] Rows rows,
                                   [[maybe_unused]] const Limbs& limb, const Deliver& deliver) {
    constexpr std::uint32_t sums = Split<Op>::sums;
    const bool has_result = block.thread() < width;
    if constexpr (sums != 0) {
        if (has_result && meeting.position == 0) Split<Op>::add_initial(op, value, rows.skip(block.thread() * sums));
        for (std::uint32_t i = block.thread(); i < width * sums * limb_count; i += block.threads()) {
            rows.skip(i % width * sums).add_total(i / width, limb(i % width, i / width));
        }
        block.wait();
    }
    const auto mine = [&](std::uint32_t /*e*/) { return value; };
    const auto take = [&](std::uint32_t /*e*/, const RestValue<Op>& total) { value = total; };
    if (!join_wide(block, Split<Op>::rest(op), route, meeting, width, mine, take)) return false;

    if constexpr (sums != 0) {
        double* const rounded = block.template stage<double[MostWidth * sums]>();
        round_rows(block, rows, width * sums, rounded);
        alignas(ResultOf<Op>) std::byte bytes[sizeof(ResultOf<Op>)] = {};
        auto& result = *reinterpret_cast<ResultOf<Op>*>(bytes);
        if (has_result) {
            Split<Op>::finish_rest(op, value, result);
            FromRows fill{rows.skip(block.thread() * sums), rounded + (block.thread() * sums)};
            Split<Op>::each_sum(result, fill);
        }
        // The slot is lent again as soon as the host has the results, but only to later work on the stream.
        wipe_rows(block, rows, width * sums);
        if (has_result) deliver(result);
    } else if (has_result) {
        deliver(detail::finish(op, value));
    }
    return true;
}

}  // namespace sumac::detail

SUMAC_END_STRICT_CALLS
