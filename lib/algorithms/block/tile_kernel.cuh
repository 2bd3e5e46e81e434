// The kernel of `double_precision` block dots, in which a block takes a panel of up to eight tiles of the results.
#pragma once

#include <cstdint>

#include <sumac/detail/cuda/accumulator.cuh>
#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/runtime/reduction_tree.hpp>

#include "algorithms/block/dot.hpp"
#include "algorithms/block/staged_sweep.cuh"
#include "algorithms/block/tile_sweep.cuh"

namespace sumac::detail {

struct TilePlan {
    static constexpr int threads = 256;
    static constexpr int warps = threads / 32;
    static constexpr int most_tiles = 4;
    static constexpr int most_sums = 4096;  // in shared memory

    Side rows;
    Side columns;
    std::uint32_t fan_in;
    std::uint32_t pitch;
};

/// The operation of the last-block step: `Size` sums, so that a thread has a tile's worth in one round of loads.
/// A thread keeps `Loads` in flight: a whole group of the grid that such a tile gets.
template <int Size, int Loads>
struct Bundle {
    static constexpr int size = Size;
    static constexpr std::size_t flight_bytes = sizeof(double) * Size * Loads;

    struct alignas(Size == 1 ? 8 : 16) Value {
        double sums[Size];
    };

    SUMAC_HOST_DEVICE static Value identity() { return {}; }

    SUMAC_HOST_DEVICE static Value join(Value a, const Value& b) {
        for (int k = 0; k < Size; ++k) a.sums[k] += b.sums[k];
        return a;
    }
};

template <class T, class Tile>
using BundleOf = std::conditional_t<(Tile::rows < 16), Bundle<1, 8>,
                                    std::conditional_t<Tile::rows == 16, Bundle<parts_in<T>, 17>, Bundle<4, 12>>>;

/// Divides numbers below 2^16 by one of up to 128, sooner than integer division does.
struct Divider {
    int by;
    float inverse;

    __device__ static Divider of(int by) { return {by, __fdividef(1, static_cast<float>(by))}; }

    /// The quotient and the remainder.
    [[nodiscard]] __device__ int2 divide(int number) const {
        const int quotient = static_cast<int>((static_cast<float>(number) + 0.5F) * inverse);
        return {quotient, number - (quotient * by)};
    }
};

/// A block's part of the results, and a warp's part of that. The warps form ways, which split the indices and have a
/// warp for each tile. The grid is panels across, by panels down, by the blocks of each. So neighbouring blocks take
/// the same indices of different panels, and what those share comes from the L2 cache.
template <int Parts, class Tile>
class Panel {
    static constexpr int tile_sums = Tile::rows * Tile::columns * Parts;
    static constexpr int room =
        is_staged<Tile> || TilePlan::warps * tile_sums <= TilePlan::most_sums ? TilePlan::warps : TilePlan::most_tiles;

public:
    using WarpSums = double[room * tile_sums];

    __device__ explicit Panel(const TilePlan& plan)
        : plan_{plan},
          top_{static_cast<int>(blockIdx.y * Tile::rows) << plan.rows.shift},
          left_{static_cast<int>(blockIdx.x * Tile::columns) << plan.columns.shift},
          rows_{::min(Tile::rows << plan.rows.shift, plan.rows.count - top_)},
          columns_{::min(Tile::columns << plan.columns.shift, plan.columns.count - left_)} {}

    [[nodiscard]] __device__ bool is_below_diagonal() const { return top_ >= left_ + columns_; }

    /// The real sums. They are numbered in the order of the results, whose stores then coalesce.
    [[nodiscard]] __device__ int count() const { return rows_ * columns_ * Parts; }

    /// Each warp sweeps its tile, and leaves its sums in its way's copy of the panel. It is a barrier.
    template <Real T>
    __device__ void sweep(const DotProblem& problem, WarpSums& warp_sums) const {
        const int warp = static_cast<int>(threadIdx.x / 32);
        const int way = warp >> tile_shift();
        const int top = ((warp - (way << tile_shift())) >> plan_.columns.shift) * Tile::rows;
        const int left = (warp & ((1 << plan_.columns.shift) - 1)) * Tile::columns;
        const bool mirrored = problem.hermitian && top_ + top >= left_ + left + Tile::columns;
        Tile tile;
        const bool has_work = top < rows_ && left < columns_ && !mirrored;
        if constexpr (is_staged<Tile>) {
            StagedSweep<T>{problem.vectors, plan_.rows, plan_.columns, top_, left_, problem.n * Parts}.run(
                tile, top, left, has_work);
        } else if (has_work) {
            sweep_tile<T>(tile, problem.vectors, plan_.rows, plan_.columns, top_ + top, left_ + left, problem.n * Parts,
                          (blockIdx.z * ways()) + way, gridDim.z * ways());
        }
        // If there is room for too few copies, the second half of the ways add their sums to those of the first.
        for (int round = 0; round < TilePlan::warps / room; ++round) {
            if ((way >= copy_count()) == (round == 1)) {
                store(tile, top, left, &warp_sums[(way - (round * copy_count())) * count()], round == 1);
            }
            __syncthreads();
        }
    }

    /// The block's share of sum `e`.
    [[nodiscard]] __device__ double sum(const WarpSums& warp_sums, int e) const {
        double total = warp_sums[e];
#pragma unroll
        for (int copy = 1; copy < room; ++copy) total += copy < copy_count() ? warp_sums[(copy * count()) + e] : 0;
        return rows_are_ys() && e % Parts == 1 ? -total : total;
    }

    __device__ void deliver(const DotProblem& problem, const WideWriter& writer, int e, double total) const {
        const auto [i, j] = Divider::of(rows_are_ys() ? rows_ : columns_).divide(e / Parts);
        const int x = i + (rows_are_ys() ? left_ : top_);
        const int y = j + (rows_are_ys() ? top_ : left_);
        if (problem.hermitian && x > y) return;
        finish_value(Sum<double, Accuracy::double_precision>{}, writer, (problem.number_of(x, y) * Parts) + (e % Parts),
                     {total}, DotPlace<Parts>{problem, x, y, e % Parts});
    }

private:
    [[nodiscard]] __device__ bool rows_are_ys() const { return plan_.rows.first != 0; }
    [[nodiscard]] __device__ int tile_shift() const { return plan_.rows.shift + plan_.columns.shift; }
    [[nodiscard]] __device__ int ways() const { return TilePlan::warps >> tile_shift(); }
    [[nodiscard]] __device__ int copy_count() const { return room >> tile_shift(); }

    __device__ void store(const Tile& tile, int top, int left, double* copy, bool adding) const {
        tile.each(static_cast<int>(threadIdx.x % 32), [&](int down, int across, int part, double sum) {
            const int row = top + down;
            const int column = left + across;
            const int e = ((rows_are_ys() ? (column * rows_) + row : (row * columns_) + column) * Parts) + part;
            if (row < rows_ && column < columns_) copy[e] = adding ? copy[e] + sum : sum;
        });
    }

    const TilePlan& plan_;
    int top_;
    int left_;
    int rows_;
    int columns_;
};

/// A staged sweep has ended by the time that its memory takes the sums.
template <class WarpSums, class Tile>
__device__ WarpSums& shared_sums() {
    if constexpr (is_staged<Tile>) {
        static_assert(sizeof(WarpSums) <= StagedTile::shared_bytes);
        return *reinterpret_cast<WarpSums*>(dynamic_shared_memory());
    } else {
        __shared__ WarpSums sums;
        return sums;
    }
}

template <class T, class Tile>
__global__ void __launch_bounds__(TilePlan::threads, Tile::resident)
    tile_kernel(const __grid_constant__ WideWriter writer, const TilePlan plan,
                const __grid_constant__ DotProblem problem) {
    using Step = BundleOf<T, Tile>;
    auto& warp_sums = shared_sums<typename Panel<parts_in<T>, Tile>::WarpSums, Tile>();
    wait_for_dependencies();
    const Panel<parts_in<T>, Tile> panel{plan};
    if (problem.hermitian && panel.is_below_diagonal()) return;
    panel.template sweep<RealOf<T>>(problem, warp_sums);

    const int bundles = cuda::ceil_div(panel.count(), int{Step::size});
    const auto mine = [&](int bundle) {
        typename Step::Value value;
        for (int k = 0; k < Step::size; ++k)
            value.sums[k] = panel.sum(warp_sums, ::min(bundle + (k * bundles), panel.count() - 1));
        return value;
    };
    const auto deliver = [&](int bundle, const typename Step::Value& value) {
#pragma unroll
        for (int k = 0; k < Step::size; ++k) {
            if (const int e = bundle + (k * bundles); e < panel.count())
                panel.deliver(problem, writer, e, value.sums[k]);
        }
    };
    const CudaBlock<TilePlan::threads> block;
    const ReductionTree tree{((blockIdx.y * gridDim.x) + blockIdx.x) * gridDim.z, gridDim.z, blockIdx.z, plan.fan_in,
                             plan.pitch};
    if (join_wide<Step::flight_bytes>(block, Step{}, writer.params, tree, bundles, mine, deliver)) writer.close(block);
}

}  // namespace sumac::detail
