// The union-find forest of a labeling, whose nodes are runs: the sites of one word that join along the row.
//
// Run k of word w is node w 2^slot_bits + k, so nodes are in the order of their first sites. A parent is never greater
// than its child. So whatever order the unions take, a cluster's root is its first run.
#pragma once

#include <cstdint>

#include <sumac/detail/runtime/atomics.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/host_device.hpp>

#include "algorithms/label/bits.hpp"
#include "algorithms/label/layout.hpp"

namespace sumac::detail {

using Node = std::uint32_t;

struct alignas(8) Runs {
    Mask set;
    Mask starts;
};

/// A word's runs that are roots, and the roots that come before it in its chunk.
struct alignas(8) Roots {
    Mask runs;
    std::uint32_t before;
};

/// The size and reach of the cluster below a root.
struct alignas(8) Traits {
    /// The bit of `reach` that says that it wraps axis 0. Those of the other axes follow.
    static constexpr int first_wrap = 2 * batch_axis;

    std::uint32_t size;
    std::uint32_t reach;  // the `Faces` that it touches, then the axes that it wraps
};

/// A node, and how many turns round a periodic axis lie between it and whatever refers to it, modulo 2^32.
struct Parent {
    Node node;
    std::uint32_t turns = 0;
};

/// A union that has yet to be made.
struct Edge {
    Node from;
    Parent to;
};

/// One step of Rem's union. `lower(node, candidate)` makes `candidate` the node's parent if it is less than the one
/// that it had, and returns that one, atomically. Nothing else reads or writes the forest, so any number of threads may
/// take steps. Returns whether the union is made. If it closed a loop, `edge.to.turns` then has the loop's turns, and
/// otherwise 0.
template <class Lower>
SUMAC_HOST_DEVICE bool union_step(Edge& edge, const Lower& lower) {
    if (edge.from < edge.to.node) edge = {edge.to.node, {edge.from, 0 - edge.to.turns}};
    if (edge.from == edge.to.node) return true;
    const Parent old = lower(edge.from, edge.to);
    // The node has kept only one of its two parents, so those must now be united. Both are less than it.
    const bool was_root = old.node == edge.from;
    edge = {old.node, {edge.to.node, was_root ? 0 : edge.to.turns - old.turns}};
    return was_root || edge.from == edge.to.node;
}

/// All the steps. Returns the turns of the loop that it closed, if any.
template <class Lower>
SUMAC_HOST_DEVICE std::uint32_t unite(Edge edge, const Lower& lower) {
    while (!union_step(edge, lower)) {
    }
    return edge.to.turns;
}

/// One end of an edge, on its way up a tree.
struct PathCursor {
    Node node;
    Node below = node;
    std::uint32_t turns = 0;  // from `below` to `node`

    /// The node that it came from gets its grandparent as its parent, which halves the path for others.
    template <class Trees>
    SUMAC_HOST_DEVICE void move_up(const Trees& trees, Parent above) {
        if (below != node && above.node != node) trees.shorten(below, {above.node, turns + above.turns});
        *this = {above.node, node, above.turns};
    }
};

/// `unite` for trees that can be as deep as there are tiles. Rem's steps alone would never shorten two chains that
/// interleave, so each starts from the roots. `trees` is a `lower`, `trees.shorten` the same for a node that is no
/// root, and `trees.parent(node)` an atomic load.
template <class Trees>
SUMAC_HOST_DEVICE std::uint32_t unite_deep(Edge edge, const Trees& trees) {
    do {
        PathCursor from{edge.from};
        PathCursor to{edge.to.node};
        while (from.node != to.node) {
            const Parent above_from = trees.parent(from.node);
            const Parent above_to = trees.parent(to.node);
            if (above_from.node == from.node && above_to.node == to.node) break;
            from.move_up(trees, above_from);
            to.move_up(trees, above_to);
            edge = {from.node, {to.node, edge.to.turns - above_from.turns + above_to.turns}};
        }
    } while (!union_step(edge, trees));
    return edge.to.turns;
}

/// Roots are ranked in two levels, of which this is the lower.
inline constexpr std::uint32_t chunk_words = 1024;

/// Each stage ends before the next begins, so every atomic is relaxed.
struct Forest {
    Runs* runs;
    Mask* planes;      // null unless links are stored
    Node* parents;     // once the tiles are labeled, only those of their roots change
    Mask* tile_roots;  // the runs of each word that are roots within their tile
    Roots* roots;
    std::uint32_t* chunk_bases;  // the roots before each chunk
    Word* counter;               // of the chunks that have been ranked
    Traits* traits;              // null unless they are asked for
    std::uint64_t* windings;     // null unless wraps are asked for
    std::uint32_t slot_bits;

    [[nodiscard]] SUMAC_HOST_DEVICE Node node(std::uint32_t word, std::uint32_t run = 0) const {
        return (word << slot_bits) + run;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Mask* plane(const Layout& layout, std::uint32_t direction) const {
        return planes + (std::uint64_t{layout.words.size} * direction);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Mask bit_of(Node run) const { return 1U << (run & ((1U << slot_bits) - 1)); }

    /// While other threads may change it.
    [[nodiscard]] SUMAC_HOST_DEVICE Parent parent(Node child) const {
        return {DeviceAtomic<Node>{parents[child]}.load(cuda::memory_order_relaxed)};
    }

    /// The `lower` of `union_step`. It also removes a root that gets a parent from `roots`.
    SUMAC_HOST_DEVICE Parent operator()(Node child, Parent candidate) const {
        const Node old = DeviceAtomic<Node>{parents[child]}.fetch_min(candidate.node, cuda::memory_order_relaxed);
        if (old == child) {
            DeviceAtomic<Mask>{roots[child >> slot_bits].runs}.fetch_and(~bit_of(child), cuda::memory_order_relaxed);
        }
        return {old};
    }

    SUMAC_HOST_DEVICE void shorten(Node child, Parent candidate) const {
        DeviceAtomic<Node>{parents[child]}.fetch_min(candidate.node, cuda::memory_order_relaxed);
    }

    /// The edge for a link across a seam between tiles. It starts one step up, so that only the tiles' roots change.
    [[nodiscard]] SUMAC_HOST_DEVICE Edge edge_above(Node a, Node b) const { return {parent(a).node, parent(b)}; }

    SUMAC_HOST_DEVICE void add_traits(Node root, Traits more) const {
        if (more.size != 0)
            DeviceAtomic<std::uint32_t>{traits[root].size}.fetch_add(more.size, cuda::memory_order_relaxed);
        if (more.reach != 0)
            DeviceAtomic<std::uint32_t>{traits[root].reach}.fetch_or(more.reach, cuda::memory_order_relaxed);
    }

    /// After the last union: points the tile roots of `word` at their clusters' roots, and passes their traits on.
    SUMAC_HOST_DEVICE void compress_paths(std::uint32_t word) const {
        for (Mask hooked = tile_roots[word] & ~roots[word].runs; hooked != 0; hooked &= hooked - 1) {
            const Node child = node(word, lowest_one(hooked));
            Node root = parent(child).node;
            // Each thread stores how far it has come, so a long chain takes only a logarithm of steps.
            for (Node above = parent(root).node; above != root; above = parent(root).node) {
                root = above;
                DeviceAtomic<Node>{parents[child]}.store(root, cuda::memory_order_relaxed);
            }
            if (traits != nullptr) add_traits(root, traits[child]);
        }
    }

    /// Once the paths are compressed and the roots ranked: the roots that come before `root`.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t rank_of(Node root) const {
        const std::uint32_t word = root >> slot_bits;
        const Roots there = roots[word];
        return chunk_bases[word / chunk_words] + there.before + ones_in(there.runs & (bit_of(root) - 1));
    }
};

}  // namespace sumac::detail
