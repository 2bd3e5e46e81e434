// The GPU's unions, with a block for each tile: first within it in shared memory, and then across its seams.
//
// Between two barriers, a shared word is either touched only by atomics, or only read, or has a single user.
#pragma once

#include <cstdint>

#include <cub/block/block_scan.cuh>

#include <sumac/detail/cuda/accumulator.cuh>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/cuda/sweep.cuh>

#include "algorithms/label/forest.hpp"
#include "algorithms/label/links.hpp"

namespace sumac::detail {

inline constexpr unsigned tile_threads = 256;

/// Words have very different numbers of unions to make. They leave them here, for the block to share out evenly.
template <class Pair>
struct Backlog {
    unsigned& offered;
    Pair* pairs;
    unsigned capacity;

    /// If it is full, the caller must make the union itself.
    [[nodiscard]] __device__ bool take(Pair pair) const {
        const unsigned place = atomicAdd(&offered, 1);
        if (place < capacity) pairs[place] = pair;
        return place < capacity;
    }

    [[nodiscard]] __device__ unsigned size() const { return ::min(offered, capacity); }
};

/// The forest of one tile, whose runs are numbered without gaps.
struct TileForest {
    Node* parents;
    std::uint32_t size;

    __device__ Parent operator()(Node child, Parent candidate) const {
        return {atomicMin(&parents[child], candidate.node)};
    }

    /// Points each run at its root. A round finds those before it flat, so its walks are short, unless it has
    /// `LongChains` from the axes within a row. Each turn then shortens those by the same factor. It is a barrier.
    template <bool LongChains>
    __device__ void flatten() const {
        __syncthreads();
        for (std::uint32_t first = 0; first < size;) {
            const Node node = first + threadIdx.x;
            Node root = node;
            int steps_left = 8;
            if (node < size) {
                for (Node above = parents[node]; above != root && steps_left != 0; above = parents[root]) {
                    root = above;
                    if (LongChains) --steps_left;
                }
            }
            if (!LongChains) __syncthreads();
            if (!LongChains || __syncthreads_or(int{steps_left == 0}) == 0) first += tile_threads;
            if (root != node) parents[node] = root;
            __syncthreads();
        }
    }

    /// Moves this thread's `count` runs, from `first` on, to the forest in device memory. It is a barrier.
    __device__ void store(const Forest& forest, std::uint32_t word, Node first, std::uint32_t count,
                          bool inside) const {
        Mask roots = 0;
        for (std::uint32_t run = 0; run < count; ++run) {
            if (parents[first + run] != first + run) continue;
            roots |= 1U << run;
            parents[first + run] = forest.node(word, run);
        }
        __syncthreads();
        if (!inside) return;
        forest.tile_roots[word] = roots;
        forest.roots[word] = {roots, 0};
        // Spare slots get a valid node too. Filling the whole sector saves the cache from fetching it.
        const auto parent = [&](std::uint32_t run) {
            if (run >= count || (roots >> run & 1U) != 0) return forest.node(word, run);
            return parents[parents[first + run]];
        };
        const std::uint32_t slots = ::min((count + 7) & ~7U, 1U << forest.slot_bits);
#pragma unroll 1
        for (std::uint32_t run = 0; run < slots; run += 4) {
            *reinterpret_cast<uint4*>(forest.parents + forest.node(word, run)) = {parent(run), parent(run + 1),
                                                                                  parent(run + 2), parent(run + 3)};
        }
    }
};

/// The words of dynamic shared memory for each thread of `tile_kernel`. What the runs leave free is the backlog's.
SUMAC_HOST_DEVICE inline std::uint32_t tile_room(const Forest& forest) {
    return (1U << forest.slot_bits) + 4;
}

template <bool Stored>
__global__ void __launch_bounds__(tile_threads, resident_blocks(Stored ? 6 : 8, tile_threads))
    tile_kernel(const __grid_constant__ Layout layout, const __grid_constant__ Forest forest) {
    using Scan = cub::BlockScan<std::uint32_t, tile_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage scan;
    __shared__ std::uint16_t firsts[tile_threads];
    __shared__ unsigned offered;

    WordPosition position;
    const bool inside = layout.find_member(blockIdx.x, threadIdx.x, position);
    wait_for_dependencies();
    if (blockIdx.x == 0 && threadIdx.x == 0) *forest.counter = 0;

    const std::uint32_t count = inside ? ones_in(forest.runs[position.word].starts) : 0;
    TileForest tile{dynamic_shared_memory(), 0};
    Node first = 0;
    Scan{scan}.ExclusiveSum(count, first, tile.size);
    firsts[threadIdx.x] = first;
    for (Node node = threadIdx.x; node < tile.size; node += tile_threads) tile.parents[node] = node;
    const Backlog<ushort2> backlog{offered, reinterpret_cast<ushort2*>(tile.parents + tile.size),
                                   (tile_room(forest) * tile_threads) - tile.size};
    if (threadIdx.x == 0) offered = 0;
    __syncthreads();

    // Most unions are done in one step. The others wait until the trees are flat.
    if (inside) {
        Links<Reach::tile, Stored>{layout, forest, position}.for_each_contact([&](const Contact& contact) {
            const Node their_first = firsts[threadIdx.x + contact.tile_words];
            contact.for_each_pair([&](std::uint32_t run, std::uint32_t their_run) {
                Edge edge{first + run, {their_first + their_run}};
                if (!union_step(edge, tile) && !backlog.take(make_ushort2(edge.from, edge.to.node))) unite(edge, tile);
            });
        });
    }
    tile.flatten<Stored>();
    if (const unsigned left = backlog.size(); left != 0) {
        for (unsigned i = threadIdx.x; i < left; i += tile_threads) {
            backlog.pairs[i] = make_ushort2(tile.parents[backlog.pairs[i].x], tile.parents[backlog.pairs[i].y]);
        }
        __syncthreads();
        for (unsigned i = threadIdx.x; i < left; i += tile_threads) {
            unite({backlog.pairs[i].x, {backlog.pairs[i].y}}, tile);
        }
        tile.flatten<Stored>();
    }
    tile.store(forest, position.word, first, count, inside);
}

template <bool Stored>
__global__ void __launch_bounds__(tile_threads, resident_blocks(Stored ? 6 : 8, tile_threads))
    seam_kernel(const __grid_constant__ Layout layout, const __grid_constant__ Forest forest) {
    constexpr unsigned capacity = 4 * tile_threads;
    __shared__ uint2 pairs[capacity];
    __shared__ unsigned offered;
    const Backlog<uint2> backlog{offered, pairs, capacity};
    if (threadIdx.x == 0) offered = 0;
    __syncthreads();

    WordPosition position;
    const bool inside = layout.find_member(blockIdx.x, threadIdx.x, position);
    wait_for_dependencies();
    if (inside) {
        for_each_link<Reach::seams, Stored>(layout, forest, position, [&](Node mine, Node theirs, Faces /*crossed*/) {
            if (!backlog.take({mine, theirs})) unite_deep(forest.edge_above(mine, theirs), forest);
        });
    }
    __syncthreads();

    constexpr unsigned warp_size = CudaBlock<>::warp_size;
    const unsigned lane = threadIdx.x % warp_size;
    for (unsigned i = threadIdx.x; i - lane < backlog.size(); i += tile_threads) {
        const Edge edge = i < backlog.size() ? forest.edge_above(backlog.pairs[i].x, backlog.pairs[i].y) : Edge{};
        // Most links of a seam are between the same few trees, so one lane acts for all that agree.
        const Mask alike = __match_any_sync(~0U, (std::uint64_t{edge.from} << 32U) | edge.to.node);
        if (lowest_one(alike) == lane) unite_deep(edge, forest);
    }
}

}  // namespace sumac::detail
