// The kernel of plain block dots. A block has a panel of up to four tiles, and its other warps share out the indices.
#pragma once

#include <cstdint>

#include <cuda/std/array>

#include <sumac/cuda/block.cuh>
#include <sumac/cuda/pack.cuh>
#include <sumac/ops/sum.hpp>
#include <sumac/protocol/wide_step.hpp>

#include "block/dot.hpp"
#include "block/tiles.cuh"

namespace sumac::detail {

/// The rows or the columns of a block dot. The longer list gives the rows.
struct Side {
    int count;
    int first;  // among the addresses
    int shift;  // a panel has 2^shift tiles this way
};

struct TilePlan {
    static constexpr int threads = 256;
    static constexpr int warps = threads / 32;
    static constexpr int most_tiles = 4;
    static constexpr int most_sums = 4096;  // in shared memory

    Side rows;
    Side columns;
    std::uint32_t group;
    std::uint32_t pitch;
};

/// The operation of the last-block step: `Size` sums, so that a thread has a tile's worth in one round of loads.
template <int Size, std::size_t FlightBytes>
struct Bundle {
    static constexpr int size = Size;
    static constexpr std::size_t flight_bytes = FlightBytes;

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
using BundleOf =
    std::conditional_t<Tile::resident == 1, Bundle<4, 384>,
                       Bundle<(Tile::rows < 16 ? 1 : parts_in<T>), (Tile::rows < 16 ? 64 : 136 * parts_in<T>)>>;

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

/// One lane's view of `Loads` vectors.
template <Real T, class Tile, int Loads>
struct Fragments {
    static constexpr int width = sizeof(uint4) / sizeof(T);
    static constexpr int step = Tile::lanes_along * width;
    using Pack = cuda::std::array<T, width>;

    const T* vectors[Loads];
    std::uintptr_t addresses = 0;

    /// Past the end of the list it reads the last vector again, from the L1 cache, into sums that nobody takes.
    __device__ Fragments(const Addresses& all, Side side, int first) {
        for (int k = 0; k < Loads; ++k) {
            const int index = ::min(first + Tile::vector_of(k, static_cast<int>(threadIdx.x % 32)), side.count - 1);
            vectors[k] = static_cast<const T*>(all.data()[side.first + index]);
            addresses |= reinterpret_cast<std::uintptr_t>(vectors[k]);
        }
    }

    /// Loads the packs of `Steps` steps from real `first` on, which are whole and aligned.
    template <int Steps>
    __device__ void load(std::int64_t first, Pack (&packs)[Steps][Loads]) const {
#pragma unroll
        for (int k = 0; k < Loads * Steps; ++k) {
            packs[k % Steps][k / Steps] =
                detail::bit_cast<Pack>(load_scattered_pack(vectors[k / Steps] + first + (k % Steps * step)));
        }
    }

    /// Loads those of one step at any alignment, with zeros from real `end` on.
    __device__ void load(std::int64_t first, std::int64_t end, Pack (&packs)[Loads]) const {
        for (int k = 0; k < Loads; ++k) {
            for (int i = 0; i < width; ++i) packs[k][i] = first + i < end ? vectors[k][first + i] : T{0};
        }
    }
};

template <class Tile, class Pack>
__device__ void add_packs(Tile& tile, const Pack (&a)[Tile::row_loads], const Pack (&b)[Tile::column_loads]) {
    for (std::size_t i = 0; i < a[0].size(); i += 2) {
        Pair rows[Tile::row_loads];
        Pair columns[Tile::column_loads];
        for (int k = 0; k < Tile::row_loads; ++k) rows[k] = {widen(a[k][i]), widen(a[k][i + 1])};
        for (int k = 0; k < Tile::column_loads; ++k) columns[k] = {widen(b[k][i]), widen(b[k][i + 1])};
        tile.add(rows, columns);
    }
}

/// Adds share `share` of `shares` of the terms to the warp's tile, whose corner is (`top`, `left`).
template <Real T, class Tile>
__device__ void sweep_tile(Tile& tile, const Addresses& all, const TilePlan& plan, int top, int left,
                           std::int64_t reals, unsigned share, unsigned shares) {
    using Rows = Fragments<T, Tile, Tile::row_loads>;
    using Pack = typename Rows::Pack;
    constexpr int batch = Tile::depth * Rows::step;
    const Rows a{all, plan.rows, top};
    const Fragments<T, Tile, Tile::column_loads> b{all, plan.columns, left};
    const bool aligned = __all_sync(~0U, (a.addresses | b.addresses) % sizeof(uint4) == 0) != 0;
    const unsigned mine = threadIdx.x % Tile::lanes_along * Rows::width;
    std::int64_t first = std::int64_t{share} * batch;
    if (aligned && first + batch <= reals) {
        constexpr int steps = Tile::depth / Tile::stages;
        Pack rows[Tile::stages][steps][Tile::row_loads];
        Pack columns[Tile::stages][steps][Tile::column_loads];
        const auto load = [&](int stage) {
            a.load(first + mine + (stage * steps * Rows::step), rows[stage]);
            b.load(first + mine + (stage * steps * Rows::step), columns[stage]);
        };
#pragma unroll
        for (int stage = 0; stage < Tile::stages; ++stage) load(stage);
#pragma unroll 1
        for (bool more = true; more;) {
            first += std::int64_t{shares} * batch;
            more = first + batch <= reals;
#pragma unroll
            for (int stage = 0; stage < Tile::stages; ++stage) {
#pragma unroll
                for (int step = 0; step < steps; ++step) add_packs(tile, rows[stage][step], columns[stage][step]);
                if (more) load(stage);
            }
        }
    }
    // The same steps in the same order, so that alignment never changes the result.
#pragma unroll 1
    while (first < reals) {
        Pack rows[Tile::row_loads];
        Pack columns[Tile::column_loads];
        a.load(first + mine, reals, rows);
        b.load(first + mine, reals, columns);
        add_packs(tile, rows, columns);
        first += Rows::step;
        if (first % batch == 0) first += std::int64_t{shares - 1} * batch;
    }
    tile.join_lanes();
}

/// The grid is panels across, by panels down, by the blocks of each. So neighbouring blocks take the same indices of
/// different panels, and what those share comes from the L2 cache.
template <class T, class Tile>
__global__ void __launch_bounds__(TilePlan::threads, Tile::resident)
    tile_kernel(const __grid_constant__ Outlet<double> outlet, const TilePlan plan,
                const __grid_constant__ DotProblem problem) {
    using Bundle = BundleOf<T, Tile>;
    constexpr int parts = parts_in<T>;
    constexpr int tile_sums = Tile::rows * Tile::columns * parts;
    constexpr int room = TilePlan::warps * tile_sums <= TilePlan::most_sums ? TilePlan::warps : TilePlan::most_tiles;
    __shared__ double sums[room * tile_sums];
    wait_for_earlier_work();

    const int panel_top = static_cast<int>(blockIdx.y * Tile::rows) << plan.rows.shift;
    const int panel_left = static_cast<int>(blockIdx.x * Tile::columns) << plan.columns.shift;
    const int rows = ::min(Tile::rows << plan.rows.shift, plan.rows.count - panel_top);
    const int columns = ::min(Tile::columns << plan.columns.shift, plan.columns.count - panel_left);
    if (problem.hermitian && panel_top >= panel_left + columns) return;

    const int warp = static_cast<int>(threadIdx.x / 32);
    const int tile_shift = plan.rows.shift + plan.columns.shift;
    const int ways = TilePlan::warps >> tile_shift;
    const int way = warp >> tile_shift;
    const int top = ((warp - (way << tile_shift)) >> plan.columns.shift) * Tile::rows;
    const int left = (warp & ((1 << plan.columns.shift) - 1)) * Tile::columns;
    Tile tile;
    if (top < rows && left < columns && !(problem.hermitian && panel_top + top >= panel_left + left + Tile::columns)) {
        sweep_tile<RealOf<T>>(tile, problem.vectors, plan, panel_top + top, panel_left + left, problem.n * parts,
                              (blockIdx.z * ways) + way, gridDim.z * ways);
    }

    // The sums are numbered in the order of the results, which then cross the bus in runs.
    const bool rows_are_ys = plan.rows.first != 0;
    const int run = rows_are_ys ? rows : columns;
    const int count = rows * columns * parts;
    // Each way has a shelf for its sums. If there are too few, the second half add theirs to those of the first.
    const int shelves = ::min(ways, room >> tile_shift);
    for (int round = 0; round < TilePlan::warps / room; ++round) {
        if ((way >= shelves) == (round == 1)) {
            double* const shelf = sums + ((way - (round * shelves)) * count);
            tile.each(static_cast<int>(threadIdx.x % 32), [&](int row, int column, int part, double sum) {
                const int pair =
                    rows_are_ys ? ((left + column) * run) + top + row : ((top + row) * run) + left + column;
                if (top + row < rows && left + column < columns) {
                    shelf[(pair * parts) + part] = round == 0 ? sum : shelf[(pair * parts) + part] + sum;
                }
            });
        }
        __syncthreads();
    }

    const CudaBlock<TilePlan::threads> block;
    const Meeting meeting{((blockIdx.y * gridDim.x) + blockIdx.x) * gridDim.z, gridDim.z, blockIdx.z, plan.group,
                          plan.pitch};
    const int bundles = ((count - 1) / Bundle::size) + 1;
    const auto sum_of = [&](int e) {
        double sum = sums[e];
#pragma unroll
        for (int shelf = 1; shelf < room; ++shelf) sum += shelf < shelves ? sums[(shelf * count) + e] : 0;
        return rows_are_ys && e % parts == 1 ? -sum : sum;
    };
    const Divider by_run = Divider::of(run);
    const auto mine = [&](std::uint32_t bundle) {
        typename Bundle::Value value;
        for (int k = 0; k < Bundle::size; ++k)
            value.sums[k] = sum_of(::min(static_cast<int>(bundle) + (k * bundles), count - 1));
        return value;
    };
    const auto deliver = [&](std::uint32_t bundle, const typename Bundle::Value& value) {
#pragma unroll
        for (int k = 0; k < Bundle::size; ++k) {
            const int e = static_cast<int>(bundle) + (k * bundles);
            const auto [i, j] = by_run.divide(e / parts);
            if (e >= count) break;
            problem.deliver<parts>(outlet, i + (rows_are_ys ? panel_left : panel_top),
                                   j + (rows_are_ys ? panel_top : panel_left), e % parts, value.sums[k]);
        }
    };
    if (join_wide<Bundle::flight_bytes>(block, Bundle{}, outlet.route, meeting, bundles, mine, deliver))
        outlet.close(block);
}

}  // namespace sumac::detail
