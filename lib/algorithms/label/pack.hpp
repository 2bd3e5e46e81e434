// The one pass over a caller's sites, which turns each 32 of them into bits, so that no later stage sees their type.
#pragma once

#include <cstdint>

#include <cuda/std/bit>

#include <sumac/host_device.hpp>

#include "algorithms/label/forest.hpp"
#include "algorithms/label/layout.hpp"
#include "algorithms/label/sites.hpp"

namespace sumac::detail {

/// Packs a word whose links need no storing.
template <class T>
struct PackNonzero {
    SiteReader sites;

    SUMAC_HOST_DEVICE void operator()(const Layout& layout, const Forest& forest, std::uint32_t word) const {
        const Place place = layout.words.place_of(word);
        const Mask set =
            sites.read<T>(place, place[0] * word_sites, layout.width).nonzero() & low_ones(layout.sites_at(place));
        forest.runs[word] = {set, set & ~(set << 1U)};
    }
};

/// Packs a word and its planes. Those leave out the links within a run, and a link that two straighter ones make too.
template <class T>
struct PackLinks {
    SiteReader sites;

    SUMAC_HOST_DEVICE void operator()(const Layout& layout, const Forest& forest, std::uint32_t word) const {
        const Place place = layout.words.place_of(word);
        const std::int64_t first = std::int64_t{place[0]} * word_sites;
        Sites<T> mine = sites.read<T>(place, first, layout.width);
        const Mask set = low_ones(layout.sites_at(place)) & (layout.join == Join::bonds ? ~Mask{0} : mine.nonzero());
        // A neighbour joins by being like the site, or else by being unlike zero.
        const Mask alike = layout.join == Join::same_value ? ~Mask{0} : 0;
        if (alike == 0) mine = {};

        Mask found[Layout::most_directions];
        Mask within_runs = 0;
        SUMAC_ROLLED
        for (int d = 0; d < layout.direction_count; ++d) {
            const Direction& direction = layout.directions[d];
            Place there = place;
            Mask candidates = move_row(layout, there, direction.faces) ? set : 0;
            for (std::uint64_t left = direction.covered_by; left != 0; left &= left - 1)
                candidates &= ~found[cuda::std::countr_zero(left)];
            for (Faces left = direction.faces & layout.row_faces & layout.open; left != 0; left &= left - 1)
                candidates &= ~layout.sites_on(left, place[0]);

            const auto bond = static_cast<T>(T{1} << (layout.rank - 1 - (lowest_one(direction.faces) / 2)));
            Mask links = 0;
            Mask stored = 0;
            layout.for_each_crossing(direction, place[0], candidates, [&](Mask members, int shift, Faces crossed) {
                const Sites<T> theirs = sites.read<T>(there, first + shift, layout.width);
                members &= alike ^ theirs.differing(mine, layout.join == Join::bonds ? bond : static_cast<T>(~T{0}));
                links |= members;
                const bool is_along_row = shift == -1 && crossed == 0 && (direction.faces & ~layout.row_faces) == 0;
                within_runs |= is_along_row ? members & ~1U : 0;
                stored |= is_along_row ? members & 1U : members;
            });
            if (layout.full) found[d] = links;
            if (d >= layout.probes)
                forest.planes[(std::uint64_t{layout.words.size} * (d - layout.probes)) + word] = stored;
        }
        forest.runs[word] = {set, set & ~within_runs};
    }

private:
    /// Moves `place` to the row that lies towards `faces`, and returns whether there is one.
    SUMAC_HOST_DEVICE static bool move_row(const Layout& layout, Place& place, Faces faces) {
        bool exists = true;
        for (int axis = 1; axis < batch_axis; ++axis) {
            const std::uint32_t extent = layout.words.extents[axis];
            place[axis] += heading(faces & ~layout.row_faces, axis);
            if (place[axis] < extent) continue;
            exists = exists && (layout.open & low_face(axis)) == 0;
            place[axis] = place[axis] == extent ? 0 : extent - 1;
        }
        return exists;
    }
};

}  // namespace sumac::detail
