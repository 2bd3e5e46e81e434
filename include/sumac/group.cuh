// Reductions over a cooperative group, inside a kernel.
#pragma once

#include <cstdint>

#include <cooperative_groups.h>

#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/subtotal.hpp>

namespace sumac {

/// Joins the subtotals of all threads of `tile`, in an order that its size fixes, and gives each thread the join.
template <unsigned Size, class Parent, Operation Op>
[[nodiscard]] __device__ Subtotal<Op> group_reduce(const cooperative_groups::thread_block_tile<Size, Parent>& tile,
                                                   Subtotal<Op> mine) {
    static_assert(Size <= 32, "sumac: group_reduce takes a thread block, or a tile of 1 to 32 threads");
    using Words = detail::Words<ValueOf<Op>>;
    constexpr bool in_registers = sizeof(ValueOf<Op>) <= detail::largest_value_in_registers;
    const auto shuffled = [&](const auto& shuffle) {
        Words words{mine.value()};
        [[maybe_unused]] constexpr int words_unrolled = in_registers ? Words::count : 4;
#pragma unroll words_unrolled
        for (std::uint32_t& word : words.word) word = shuffle(word);
        Subtotal<Op> other = mine;
        words.copy_to(other.value());
        return other;
    };
    [[maybe_unused]] constexpr int steps_unrolled = in_registers ? 5 : 1;
#pragma unroll steps_unrolled
    for (unsigned distance = 1; distance < Size; distance *= 2) {
        const Subtotal<Op> other = shuffled([&](std::uint32_t word) { return tile.shfl_down(word, distance); });
        if (tile.thread_rank() % (2 * distance) == 0) mine.add(other);
    }
    return shuffled([&](std::uint32_t word) { return tile.shfl(word, 0); });
}

/// The same for a whole block of any shape. It is a barrier.
template <Operation Op>
[[nodiscard]] __device__ Subtotal<Op> group_reduce(const cooperative_groups::thread_block& /*block*/,
                                                   Subtotal<Op> mine) {
    using Block = detail::CudaBlock<>;
    // The barriers separate this use of the shared `warp_partial` words from the last and the next.
    Block::wait();
    Block::reduce(mine.op(), mine.value(), Block::threads());
    Block::wait();
    Block::broadcast(mine.value());
    return mine;
}

/// The same for one term from each thread.
template <class Group, Operation Op, class Term>
[[nodiscard]] __device__ Subtotal<Op> group_reduce(const Group& group, const Op& op, const Term& term) {
    Subtotal<Op> mine{op};
    mine.add(term);
    return group_reduce(group, mine);
}

}  // namespace sumac
