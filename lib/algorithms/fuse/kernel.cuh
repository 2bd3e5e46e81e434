// The kernel that interprets any fusion. Its loops over the plan stay rolled, and are the same in all lanes.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/cuda/sweep.cuh>
#include <sumac/detail/runtime/wide_step.hpp>

#include "algorithms/fuse/arithmetic.hpp"
#include "algorithms/fuse/block_sums.cuh"
#include "algorithms/fuse/coefficients.hpp"
#include "algorithms/fuse/engines.hpp"
#include "algorithms/fuse/warp_tile.cuh"

namespace sumac::detail {

/// The warps of a block share its columns of limbs, so exact sums get more of them.
template <Accuracy A>
inline constexpr unsigned fuse_threads = A == Accuracy::exact ? 512 : 256;  // NOLINT(modernize-avoid-c-style-cast)

inline constexpr unsigned fuse_resident_threads = 1024;

/// It is aligned so that one load takes both parts.
template <Real T>
struct alignas(2 * sizeof(T)) AlignedParts : Parts<T> {};

/// Leaves coefficient k of the block's member m at `k * group + m`, for those that are formulas or for the others.
template <bool Formulas, Real T>
__device__ void read_coefficients(const Plan& plan, const FusionTiling& tiling, unsigned warp, unsigned warps,
                                  AlignedParts<T>* coefficients) {
    const unsigned m = WarpTile<T>::lane();
    // A warp for each coefficient, since different kinds would diverge.
#pragma unroll 1
    for (unsigned k = warp; k < plan.coefficient_count && m < tiling.group; k += warps) {
        const PlannedCoefficient each{plan, k};
        if (each.is_formula() == Formulas)
            coefficients[(k * tiling.group) + m] = {
                each.of<T, Formulas>(::min((blockIdx.x * tiling.group) + m, plan.members - 1))};
    }
}

template <bool IsUsual, Real T>
__device__ void update_tile(const Plan& plan, const FusionTiling& tiling, const WarpTile<T>& tile,
                            const PlannedUpdate& update, const AlignedParts<T>* coefficients) {
    constexpr unsigned count = WarpTile<T>::round_reals;
#pragma unroll 1
    for (unsigned round = 0; round < tiling.rounds; ++round) {
        T term[count];
        T value[count];
        work_out<IsUsual>(
            update, plan.parts, [&](Use use) { return tile.template read<IsUsual>(use, round, term); },
            [&](Use use) -> Parts<T> { return coefficients[unsigned{use.coefficient() * tiling.group}]; }, value,
            count);
        tile.template write<IsUsual>(update, round, value);
    }
}

template <Real T>
__device__ void update_tile(const Plan& plan, const FusionTiling& tiling, const WarpTile<T>& tile,
                            const AlignedParts<T>* coefficients) {
#pragma unroll 1
    for (unsigned u = 0; u < plan.update_count; ++u) {
        // With no branch between them, the loads of the usual update's terms overlap.
        if (const PlannedUpdate update = plan.updates[u]; update.is_usual != 0) {
            update_tile<true>(plan, tiling, tile, update, coefficients);
        } else {
            update_tile<false>(plan, tiling, tile, update, coefficients);
        }
    }
}

template <Real T, class Sums>
__device__ void sum_tile(const Plan& plan, const WarpTile<T>& tile, const Sums& sums) {
    constexpr unsigned count = WarpTile<T>::round_reals;
#pragma unroll 1
    for (unsigned s = 0; s < plan.sum_count; ++s) {
        const PlannedSum sum = plan.sums[s];
        sums.template add<count>(s, sum, [&](unsigned round, const auto& take) {
            T a[count];
            T b[count];
            each_product(
                sum.factors, tile.read(sum.a, round, a), [&] { return tile.read(sum.b, round, b); }, count, take);
        });
    }
}

/// The grid is groups of members by the blocks of each, so that neighbours find a shared vector in the L2 cache.
template <Real T, Accuracy A>
__global__ void __launch_bounds__(fuse_threads<A>,
                                  resident_blocks(fuse_resident_threads / fuse_threads<A>, fuse_threads<A>))
    fuse_kernel(const __grid_constant__ WideWriter writer, const __grid_constant__ FusionTiling tiling,
                const __grid_constant__ Plan plan) {
    constexpr unsigned threads = fuse_threads<A>;
    // The shuffle tells the compiler that it is the same in all lanes.
    const unsigned warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
    auto* const coefficients = reinterpret_cast<AlignedParts<T>*>(
        reinterpret_cast<std::byte*>(dynamic_shared_memory()) + tiling.coefficients_offset);
    // These need many registers, which are still free here.
    if (plan.has_formulas) [[unlikely]] {
        wait_for_dependencies();
        read_coefficients<true>(plan, tiling, warp, threads / 32, coefficients);
    }
    WarpTile<T> tile{plan, tiling, warp};
    const BlockSums<A, threads> sums{plan, tiling, warp, tile.end()};
    wait_for_dependencies();
#pragma unroll 1
    for (bool is_first = true;; is_first = false) {
        if (tile.exists()) tile.start_loads();
        // The first loads hide this.
        if (is_first) {
            read_coefficients<false>(plan, tiling, warp, threads / 32, coefficients);
            __syncthreads();
        }
        if (!tile.exists()) break;
        tile.finish_loads();
        update_tile(plan, tiling, tile, coefficients + tile.column());
        tile.finish_stores();
        sum_tile(plan, tile, sums);
        tile.advance();
    }
    if (plan.sum_count == 0) return;

    const auto value = sums.join();
    const CudaBlock<threads> block;
    const ReductionTree tree{blockIdx.x * tiling.blocks, tiling.blocks, blockIdx.y, tiling.fan_in,
                             tiling.group * plan.sum_count};
    const unsigned first_member = blockIdx.x * tiling.group;
    const unsigned members = ::min(tiling.group, plan.members - first_member);
    const unsigned first_record = first_member * plan.sum_count;
    const ResultRun run{first_record, members * plan.sum_count, first_record};
    const bool is_last = with_rounding<A>(tiling.unrounded, [&](auto op) {
        return finish_wide<Plan::most_width>(
            block, op, writer, tree, run, value, [&](unsigned e, unsigned k) { return sums.limb(e, k); },
            tiling.layout);
    });
    if (is_last) writer.close(block);
}

}  // namespace sumac::detail
