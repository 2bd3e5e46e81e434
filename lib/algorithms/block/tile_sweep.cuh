// Takes one warp's tile along its share of the vectors.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda/std/array>

#include <sumac/detail/cuda/pack.cuh>

#include "algorithms/block/lists.hpp"
#include "algorithms/block/tiles.cuh"

namespace sumac::detail {

/// The rows or the columns of a block dot. The longer list gives the rows.
struct Side {
    int count;
    int first;  // among the addresses
    int shift;  // a panel has 2^shift tiles this way
};

/// `all.data()[index]`. Two kinds of load keep the usual one in the constant cache, which answers sooner.
__device__ inline const void* address_at(const Addresses& all, int index) {
    if (all.in_memory == nullptr) [[likely]]
        return all.inlined[index];
    return detail::bit_cast<const void*>(__ldcg(reinterpret_cast<const unsigned long long*>(all.in_memory) + index));
}

/// Loads 16 bytes, in pieces of the given alignment, for a warp that reads short runs of many arrays. The L2 cache
/// fetches 256 at a time.
template <std::size_t Alignment>
__device__ uint4 load_scattered_pack(const void* address) {
#if __CUDA_ARCH__ >= 800
    uint4 pack;
    if constexpr (Alignment == sizeof(uint4)) {  // NOLINT(bugprone-branch-clone)
        asm volatile("ld.global.L2::256B.v4.b32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(pack.x), "=r"(pack.y), "=r"(pack.z), "=r"(pack.w)
                     : "l"(__cvta_generic_to_global(address))
                     : "memory");
    } else if constexpr (Alignment == sizeof(uint2)) {
        asm volatile("ld.global.L2::256B.v2.b32 {%0, %1}, [%4]; ld.global.L2::256B.v2.b32 {%2, %3}, [%4 + 8];"
                     : "=r"(pack.x), "=r"(pack.y), "=r"(pack.z), "=r"(pack.w)
                     : "l"(__cvta_generic_to_global(address))
                     : "memory");
    } else {
        pack = load_pack<Alignment>(address, true);
    }
    return pack;
#else
    return load_pack<Alignment>(address, true);
#endif
}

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
            vectors[k] = static_cast<const T*>(address_at(all, side.first + index));
            addresses |= reinterpret_cast<std::uintptr_t>(vectors[k]);
        }
    }

    /// Loads the packs of `Steps` steps from real `first` on, which are whole.
    template <std::size_t Alignment, int Steps>
    __device__ void load(std::int64_t first, Pack (&packs)[Steps][Loads]) const {
#pragma unroll
        for (int k = 0; k < Loads * Steps; ++k) {
            packs[k % Steps][k / Steps] =
                detail::bit_cast<Pack>(load_scattered_pack<Alignment>(vectors[k / Steps] + first + (k % Steps * step)));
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
__device__ void sweep_tile(Tile& tile, const Addresses& all, Side down, Side across, int top, int left,
                           std::int64_t reals, unsigned share, unsigned shares) {
    using Rows = Fragments<T, Tile, Tile::row_loads>;
    using Pack = typename Rows::Pack;
    constexpr int batch = Tile::depth * Rows::step;
    const Rows a{all, down, top};
    const Fragments<T, Tile, Tile::column_loads> b{all, across, left};
    const bool aligned = __all_sync(~0U, (a.addresses | b.addresses) % sizeof(uint4) == 0) != 0;
    const unsigned mine = threadIdx.x % Tile::lanes_along * Rows::width;
    std::int64_t first = std::int64_t{share} * batch;
    const auto whole_batches = [&]<std::size_t Alignment>() {
        constexpr int steps = Tile::depth / Tile::stages;
        Pack rows[Tile::stages][steps][Tile::row_loads];
        Pack columns[Tile::stages][steps][Tile::column_loads];
        const auto load = [&](int stage) {
            a.template load<Alignment>(first + mine + (stage * steps * Rows::step), rows[stage]);
            b.template load<Alignment>(first + mine + (stage * steps * Rows::step), columns[stage]);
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
    };
    // Alignment changes the width of the loads, and never the result.
    if (first + batch <= reals) {
        aligned ? whole_batches.template operator()<sizeof(uint4)>() : whole_batches.template operator()<sizeof(T)>();
    }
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

}  // namespace sumac::detail
