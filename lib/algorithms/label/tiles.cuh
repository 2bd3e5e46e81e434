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
#include "algorithms/label/run_groups.cuh"

namespace sumac::detail {

inline constexpr unsigned tile_threads = 256;

/// A thread's part of a tile. The threads that a small tile leaves over take shares of the same words.
struct TileThread {
    std::uint32_t member;
    Share share;

    /// Each row of blocks has its own shares.
    __device__ static TileThread of(const Layout& layout) {
        const int bits = 32 - __clz(static_cast<int>((layout.tile.size - 1) | (CudaBlock<>::warp_size - 1)));
        return {threadIdx.x & ((1U << bits) - 1),
                {static_cast<int>(((blockIdx.y * tile_threads) + threadIdx.x) >> bits),
                 static_cast<int>((gridDim.y * tile_threads) >> bits)}};
    }
};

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
    /// `LongChains` from the axes within a row. Each turn then shortens those by the same factor, and a thread walks
    /// from several runs at once, as such tiles have many. It is a barrier.
    template <bool LongChains>
    __device__ void flatten() const {
        __syncthreads();
        constexpr std::uint32_t each = LongChains ? 4 : 1;
        for (std::uint32_t first = 0; first < size;) {
            const auto node = [&](std::uint32_t k) { return first + (k * tile_threads) + threadIdx.x; };
            Node roots[each];
            for (std::uint32_t k = 0; k < each; ++k) roots[k] = node(k) < size ? parents[node(k)] : 0;
            bool moved = true;
#pragma unroll 1
            for (int step = 0; moved && (!LongChains || step < 8); ++step) {
                moved = false;
                for (Node& root : roots) {
                    const Node above = parents[root];
                    moved |= above != root;
                    root = above;
                }
            }
            if (!LongChains) __syncthreads();
            const bool is_flat = !LongChains || __syncthreads_or(int{moved}) == 0;
            for (std::uint32_t k = 0; k < each; ++k) {
                if (node(k) < size) parents[node(k)] = roots[k];
            }
            if (is_flat) first += each * tile_threads;
            __syncthreads();
        }
    }

    /// Moves this thread's `count` runs, from `first` on, to the forest in device memory, if it `owns` the word. It is
    /// a barrier.
    __device__ void store(const Forest& forest, std::uint32_t word, Node first, std::uint32_t count, bool owns) const {
        Mask roots = 0;
        for (std::uint32_t run = 0; run < count; ++run) {
            if (parents[first + run] != first + run) continue;
            roots |= 1U << run;
            parents[first + run] = forest.node(word, run);
        }
        __syncthreads();
        if (owns) {
            forest.tile_roots[word] = roots;
            forest.roots[word] = {roots, 0};
        }
        // Spare slots get a valid node too. Filling the whole sector saves the cache from fetching it.
        const auto slots = [&](std::uint32_t runs) { return ::min((runs + 7) & ~7U, 1U << forest.slot_bits); };
        const Mask hooked = count == 0 ? 0 : low_ones(count) & ~roots;
        for_each_run_group(slots(count), [&](int owner, std::uint32_t run) {
            const Node node = __shfl_sync(~0U, forest.node(word), owner) + run;
            const Node local = __shfl_sync(~0U, first, owner) + run;
            const Mask has_parent = __shfl_sync(~0U, hooked, owner) >> run;
            if (run >= __shfl_sync(~0U, slots(count), owner)) return;
            const auto parent = [&](std::uint32_t k) {
                return (has_parent >> k & 1U) != 0 ? parents[parents[local + k]] : node + k;
            };
            *reinterpret_cast<uint4*>(forest.parents + node) = {parent(0), parent(1), parent(2), parent(3)};
        });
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

    const auto [member, share] = TileThread::of(layout);
    WordPosition position;
    const bool inside = layout.find_member(blockIdx.x, member, position);
    const bool owns = inside && share.index == 0;
    wait_for_dependencies();
    if (blockIdx.x == 0 && threadIdx.x == 0) *forest.counter = 0;

    const std::uint32_t count = owns ? ones_in(forest.runs[position.word].starts) : 0;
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
    first = firsts[member];
    if (inside) {
        Links<Reach::tile, Stored>{layout, forest, position}.for_each_contact(share, [&](const Contact& contact) {
            const Node their_first = firsts[member + contact.tile_words];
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
    tile.store(forest, position.word, first, count, owns);
}

/// The dynamic shared memory is the backlog's.
template <bool Stored>
__global__ void __launch_bounds__(tile_threads, resident_blocks(Stored ? 6 : 8, tile_threads))
    seam_kernel(const __grid_constant__ Layout layout, const __grid_constant__ Forest forest) {
    __shared__ unsigned offered;
    const Backlog<uint2> backlog{offered, reinterpret_cast<uint2*>(dynamic_shared_memory()),
                                 dynamic_shared_bytes() / unsigned{sizeof(uint2)}};
    const auto [member, share] = TileThread::of(layout);
    if (threadIdx.x == 0) offered = 0;
    __syncthreads();

    WordPosition position;
    const bool inside = layout.find_member(blockIdx.x, member, position);
    wait_for_dependencies();
    const auto offer = [&](Node mine, Node theirs, Faces /*crossed*/) {
        if (!backlog.take({mine, theirs})) unite_deep(forest.edge_above(mine, theirs), forest);
    };
    if (inside) for_each_link<Reach::seams, Stored>(layout, forest, position, share, offer);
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
