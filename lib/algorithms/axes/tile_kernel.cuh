// The kernel that sums a nest of loops in plain doubles, brackets or integers.
#pragma once

#include <cstdint>

#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/cuda/sweep.cuh>
#include <sumac/detail/runtime/reduction_tree.hpp>

#include "algorithms/axes/batch.cuh"
#include "algorithms/many/shuffle.cuh"
#include "algorithms/many/undecided.cuh"

namespace sumac::detail {

/// Sums of one short batch have a kernel of their own, since they need more threads to keep as many bytes in flight.
template <class Stored, class Part, Terms Kind, bool IsShort>
class TileKernel {
    using Block = CudaBlock<TileShape::threads>;
    using Plan = TileArguments<Stored>;
    using Place = typename Plan::Place;
    using Index = typename Plan::Index;

    static constexpr bool is_general = std::is_same_v<Stored, AnyStored>;

public:
    using Total = std::conditional_t<Kind == Terms::complex_products, ComplexTotal<Part>, Part>;
    using Op = CountedSum<Total>;

    static constexpr int steps = IsShort ? 2 : TileShape::most_steps >> int{Kind == Terms::complex_products};

    /// The blocks that a multiprocessor holds, for the registers that a batch and its totals take.
    static constexpr int resident = (IsShort ? 6 : 4) + int{std::is_same_v<Stored, float>} -
                                    int{Kind != Terms::values} -
                                    int{sizeof(Total) > sizeof(Bracket) && (IsShort || std::is_same_v<Stored, float>)} +
                                    int{IsShort && std::is_same_v<Total, PlainSum>};

    __device__ static void run(const WideWriter& writer, const Undecided& undecided, const Plan& plan) {
        const TileShape& shape = plan.shape;
        const unsigned columns = IsShort ? TileShape::threads : TileShape::threads >> shape.row_bits;
        const unsigned column = (threadIdx.x & (columns - 1)) >> (IsShort ? 0 : shape.lane_bits);
        const bool is_shared = !IsShort && shape.shares != 1;
        const unsigned share = is_shared ? blockIdx.x / static_cast<unsigned>(plan.tiles) : 0;
        wait_for_dependencies();
#pragma unroll 1
        for (Index tile = blockIdx.x - (share * plan.tiles); tile < plan.tiles; tile += gridDim.x) {
            Place start;
            bool delivers = locate_result(plan, (tile * (IsShort ? columns : shape.width())) + column, start);
            Counted<Total> sum;
            if constexpr (IsShort) {
                if (delivers) Batch<Stored, steps>{plan, start, {}}.template add_to<Kind>(sum.total);
            } else {
                if (delivers)
                    sum = add_batches(plan, start, (share << shape.row_bits) + (threadIdx.x >> (8 - shape.row_bits)));
                join_in_block(shape, sum);
                if (!is_shared) {
                    delivers = delivers && threadIdx.x == column << shape.lane_bits;
                } else if (!join_blocks(writer, shape,
                                        {static_cast<unsigned>(tile) * shape.shares, shape.shares, share, shape.fan_in,
                                         shape.width()},
                                        sum, start.result, delivers)) {
                    return;
                }
            }
            if (delivers) deliver(writer, undecided, plan, start.result, sum);
        }
        undecided.close_unless_any(Block{}, writer);
    }

private:
    /// Finds where the terms of the result at `place` start, if there is one.
    __device__ static bool locate_result(const Plan& plan, Index place, Place& start) {
        const auto& indexing = plan.indexing;
        bool exists = place < plan.places;
        start = indexing.origin;
        if (indexing.count(Role::across) != 1) {
            const Place pair = indexing.locate(Role::patches, place);
            place = pair.x;
            exists = exists && pair.x < indexing.count(Role::kept) && pair.y < indexing.count(Role::across);
            start = start + indexing.locate(Role::across, pair.y);
        }
        start = start + indexing.locate(Role::kept, place);
        return exists;
    }

    /// This thread's part of a sum, in warp number `row` of those that share it.
    __device__ static Counted<Total> add_batches(const Plan& plan, const Place& start, unsigned row) {
        const TileShape& shape = plan.shape;
        Counted<Total> sum;
#pragma unroll 1
        for (Index index = (row << shape.lane_bits) + (threadIdx.x & ((1U << shape.lane_bits) - 1));
             index < plan.batches; index += shape.shares << (shape.row_bits + shape.lane_bits)) {
            const Batch<Stored, steps> batch{plan, start, plan.indexing.locate(Role::batches, index)};
            batch.template add_to<Kind>(sum.total);
            if constexpr (is_general) sum.count += batch.count();
        }
        return sum;
    }

    __device__ static void join_in_block(const TileShape& shape, Counted<Total>& sum) {
#pragma unroll 1
        for (unsigned distance = 1U << shape.lane_bits >> 1U; distance != 0; distance /= 2) {
            sum.total.merge(shuffled(sum.total, threadIdx.x ^ distance));
            if constexpr (is_general) sum.count += shuffled(sum.count, threadIdx.x ^ distance);
        }
        Block::reduce_across(Op{}, sum, TileShape::threads >> shape.row_bits, 1U << shape.row_bits);
    }

    /// The first warp has the whole tile, and its thread e takes over result e. Returns whether this block delivers.
    __device__ static bool join_blocks(const WideWriter& writer, const TileShape& shape, const ReductionTree& tree,
                                       Counted<Total>& sum, Index& result, bool& delivers) {
        const unsigned from = threadIdx.x << shape.lane_bits;
        sum = shuffled(sum, from);
        result = shuffled(result, from);
        delivers = shuffled(int{delivers}, from) != 0 && threadIdx.x < shape.width();
        return join_wide(
            Block{}, Op{}, writer.params, tree, shape.width(), [&](unsigned /*e*/) { return sum; },
            [&](unsigned /*e*/, const Counted<Total>& total) { sum = total; });
    }

    __device__ static void deliver(const WideWriter& writer, const Undecided& undecided, const Plan& plan, Index first,
                                   Counted<Total> sum) {
        constexpr int parts = Kind == Terms::complex_products ? 2 : 1;
        const auto totals = detail::bit_cast<cuda::std::array<Part, parts>>(sum.total);
        if constexpr (!is_general) sum.count = plan.indexing.terms;
        if (!std::is_same_v<Part, SignedTotal> && plan.doubles != nullptr) {
            struct alignas(parts * sizeof(double)) {
                std::uint64_t bits[parts];
            } result;
            for (int part = 0; part < parts; ++part) {
                const Outcome outcome = ResultFormat{}.finish(totals[part], 0);
                result.bits[part] = outcome.bits;
                if (outcome.state != Outcome::decided) undecided.mark(first + part, writer.params.tag);
            }
            *reinterpret_cast<decltype(result)*>(plan.doubles + first) = result;
            return;
        }
#pragma unroll 1
        for (int part = 0; part < parts; ++part) {
            const Counted<Part> one{part == 0 ? totals.front() : totals.back(), sum.count};
            if (!deliver_sum(writer, plan.indexing.summands.format, static_cast<std::int64_t>(first) + part, one))
                undecided.mark(first + part, writer.params.tag);
        }
    }
};

template <class Kernel, class Plan>
__global__ void __launch_bounds__(TileShape::threads, resident_blocks(Kernel::resident, TileShape::threads))
    axes_kernel(const __grid_constant__ WideWriter writer, const Undecided undecided,
                const __grid_constant__ Plan plan) {
    Kernel::run(writer, undecided, plan);
}

}  // namespace sumac::detail
