// The last-block step, which takes the threads' values to a published result within their own launch.
//
// It is written against a `Block`, so that host threads can run it under ThreadSanitizer:
//   thread(), threads()   the caller's linear index in its block, and the block's size
//   place(), places()     the block's linear index in the grid, and the grid's size
//   count(flag)           a barrier that returns how many threads passed true
//   reduce(op, value)     joins the threads' values into thread 0's; a barrier must lie between two calls
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda/atomic>

#include <sumac/accumulate/operation.hpp>
#include <sumac/host_device.hpp>
#include <sumac/protocol/mailbox.hpp>
#include <sumac/protocol/route.hpp>

namespace sumac::detail {

using Counter = cuda::atomic_ref<Word, cuda::thread_scope_device>;

/// A block's position among those that feed one reduction, or why it has none.
struct Seat {
    bool found;
    Fault fault;
    std::uint32_t figure;  // the position, or the fault's figure
};

/// The grid is cut, in linear order, into groups of `blocks` blocks, which share the reductions out in equal runs.
/// Any other layout could seat two blocks in one position, and give a wrong number that nothing would notice.
SUMAC_HOST_DEVICE inline Seat find_seat(const Route& route, std::uint64_t place, std::uint64_t places,
                                        std::int64_t index) {
    const auto clamped = [](std::int64_t figure) {
        const std::int64_t capped = figure > INT32_MAX ? INT32_MAX : figure;
        return static_cast<std::uint32_t>(capped < INT32_MIN ? INT32_MIN : capped);
    };
    if (index < 0 || index >= route.count) return {false, Fault::index_past_count, clamped(index)};
    if (places == route.blocks) return {true, {}, static_cast<std::uint32_t>(place)};

    const std::uint32_t grid = clamped(static_cast<std::int64_t>(places));
    const std::uint32_t groups = grid / route.blocks;
    if (std::uint64_t{groups} * route.blocks != places || route.count % groups != 0) {
        return {false, Fault::wrong_grid, grid};
    }
    const std::uint32_t group = static_cast<std::uint32_t>(index) / (route.count / groups);
    const std::uint32_t position = static_cast<std::uint32_t>(place) - (group * route.blocks);
    if (position >= route.blocks) return {false, Fault::foreign_index, clamped(index)};
    return {true, {}, position};
}

/// Counts a block in, after it has stored its partial, and says whether it was the last.
SUMAC_HOST_DEVICE inline bool count_in(const Route& route, std::uint32_t index) {
    const Counter counter{route.counters[index]};
    // Tags only grow, so the first block to come replaces whatever count an unfinished launch left behind.
    counter.fetch_max(tagged(route.tag, 0), cuda::memory_order_relaxed);
    // Release publishes this block's partial; acquire lets the last block read the others'.
    if (counter.fetch_add(1, cuda::memory_order_acq_rel) + 1 != tagged(route.tag, route.blocks)) return false;
    counter.store(tagged(route.tag, 0), cuda::memory_order_relaxed);
    return true;
}

/// Feeds every thread's `value` to reduction `index`. All threads of the block call it, and no block waits.
template <class Block, class Op>
SUMAC_HOST_DEVICE void finish_block(const Block& block, const Op& op, const Route& route, ValueOf<Op> value,
                                    std::int64_t index) {
    const bool leader = block.thread() == 0;
    const Seat seat = find_seat(route, block.place(), block.places(), index);
    if (const std::uint32_t seated = block.count(seat.found); seated != block.threads()) {
        if (!seat.found && (leader || seated != 0)) report(route, seat.fault, seat.figure);
        if (seat.found) report(route, Fault::missing_threads, seated);
        return;
    }

    const auto reduction = static_cast<std::uint32_t>(index);
    block.reduce(op, value);
    if (route.blocks > 1) {
        auto* const partials = static_cast<ValueOf<Op>*>(route.partials) + (std::size_t{reduction} * route.blocks);
        if (leader) partials[seat.figure] = value;
        // The barrier extends the leader's acquire to the whole block.
        if (block.count(leader && count_in(route, reduction)) == 0) return;

        // The order of joining depends on the launch's shape alone, never on which block came last.
        value = op.identity();
        for (std::uint32_t i = block.thread(); i < route.blocks; i += block.threads()) {
            value = op.join(value, partials[i]);
        }
        block.reduce(op, value);
    }
    if (leader) publish(route, reduction, detail::finish(op, value));
}

}  // namespace sumac::detail
