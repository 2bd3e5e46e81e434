// The stages that find each cluster's size, the faces that it touches and the axes that it wraps.
// They run between the tiles and the seams, when each run's parent is the root in its tile.
#pragma once

#include <cstdint>

#include <sumac/detail/runtime/atomics.hpp>
#include <sumac/host_device.hpp>

#include "algorithms/label/forest.hpp"
#include "algorithms/label/links.hpp"

namespace sumac::detail {

struct ClearTraits {
    SUMAC_HOST_DEVICE void operator()(const Layout& /*layout*/, const Forest& forest, std::uint32_t word) const {
        for (Mask left = forest.tile_roots[word]; left != 0; left &= left - 1) {
            forest.traits[forest.node(word, lowest_one(left))] = {};
        }
    }
};

struct MeasureRuns {
    SUMAC_HOST_DEVICE void operator()(const Layout& layout, const Forest& forest, std::uint32_t word) const {
        const Runs runs = forest.runs[word];
        const WordPosition position = layout.position_of(word);
        const Faces outer_ends = position.edges & layout.open & ~layout.row_faces;
        const Faces row_ends = layout.open & layout.row_faces;
        Mask on_row_ends = 0;
        for (Faces faces = row_ends; faces != 0; faces &= faces - 1)
            on_row_ends |= layout.sites_on(faces, position.in_row);
        // Neighbouring runs mostly share a root, and then one addition.
        Node root = 0;
        Traits held{};
        Node node = forest.node(word);
        for (Mask left = runs.starts; left != 0; left &= left - 1, ++node) {
            const Mask later = left & (left - 1);
            const Mask sites = runs.set & (later ^ (later - 1)) & ~later & ~((left & (0 - left)) - 1);
            Faces touched = outer_ends;
            for (Faces faces = (sites & on_row_ends) != 0 ? row_ends : 0; faces != 0; faces &= faces - 1)
                touched |= (sites & layout.sites_on(faces, position.in_row)) != 0 ? faces & (0 - faces) : 0;
            if (forest.parents[node] != root) {
                forest.add_traits(root, held);
                root = forest.parents[node];
                held = {};
            }
            held = {held.size + ones_in(sites), held.reach | touched};
        }
        forest.add_traits(root, held);
    }
};

/// A second forest, over the tiles' roots, keeps with each parent the turns round one axis. The parent is in the high
/// half, so that a minimum still picks the lesser.
struct Windings {
    std::uint64_t* entries;

    SUMAC_HOST_DEVICE static std::uint64_t packed(Parent candidate) {
        return (std::uint64_t{candidate.node} << 32U) | candidate.turns;
    }

    SUMAC_HOST_DEVICE static Parent unpacked(std::uint64_t entry) {
        return {static_cast<Node>(entry >> 32U), static_cast<std::uint32_t>(entry)};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Parent parent(Node child) const {
        return unpacked(DeviceAtomic<std::uint64_t>{entries[child]}.load(cuda::memory_order_relaxed));
    }

    SUMAC_HOST_DEVICE Parent operator()(Node child, Parent candidate) const {
        return unpacked(
            DeviceAtomic<std::uint64_t>{entries[child]}.fetch_min(packed(candidate), cuda::memory_order_relaxed));
    }

    SUMAC_HOST_DEVICE void shorten(Node child, Parent candidate) const { (*this)(child, candidate); }
};

struct ClearWindings {
    SUMAC_HOST_DEVICE void operator()(const Layout& /*layout*/, const Forest& forest, std::uint32_t word) const {
        for (Mask left = forest.tile_roots[word]; left != 0; left &= left - 1) {
            const Node root = forest.node(word, lowest_one(left));
            forest.windings[root] = Windings::packed({root});
        }
    }
};

/// The loops that the seams close generate all of a cluster's loops, so it wraps just if one of them has turns.
struct FindWraps {
    int axis;

    SUMAC_HOST_DEVICE void operator()(const Layout& layout, const Forest& forest, std::uint32_t word) const {
        for_each_link<Reach::seams>(
            layout, forest, layout.position_of(word), [&](Node mine, Node theirs, Faces crossed) {
                const Edge edge{forest.parents[mine],
                                {forest.parents[theirs], static_cast<std::uint32_t>(heading(crossed, axis))}};
                if (unite_deep(edge, Windings{forest.windings}) != 0)
                    forest.add_traits(edge.from, {0, 1U << (Traits::first_wrap + axis)});
            });
    }
};

}  // namespace sumac::detail
