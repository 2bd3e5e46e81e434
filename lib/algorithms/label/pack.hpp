// The one pass over a caller's sites, which turns each 32 of them into bits, so that no later stage sees their type.
#pragma once

#include <cstdint>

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
        const Mask set = sites.read<T>(sites.row_of(place), place[0] * word_sites, layout.width).nonzero() &
                         low_ones(layout.sites_at(place));
        forest.runs[word] = {set, set & ~(set << 1U)};
    }
};

/// The sites of a word that have no neighbour towards each face.
class OpenFaces {
public:
    SUMAC_HOST_DEVICE OpenFaces(const Layout& layout, Faces edges, std::uint32_t word_in_row) {
        for (int face = 0; face < 2 * batch_axis; ++face) {
            barred_[face] = (edges & layout.open & 1U << face) != 0 ? ~Mask{0} : 0;
            if ((layout.row_faces & layout.open & 1U << face) != 0)
                barred_[face] = layout.sites_on(1U << face, word_in_row);
        }
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Mask with_neighbours(Mask sites, Faces towards) const {
        for (int face = 0; face < 2 * batch_axis; ++face)
            sites &= (towards >> face & 1U) != 0 ? ~barred_[face] : ~Mask{0};
        return sites;
    }

private:
    Mask barred_[2 * batch_axis];
};

/// The links of a word that let it leave out later ones, as docs/internals/labeling.md explains. Its subscripts are
/// constants, which keeps it in the GPU's registers.
class CoveringLinks {
public:
    /// The sites that need no link in `direction`.
    [[nodiscard]] SUMAC_HOST_DEVICE Mask covered(const Direction& direction) const {
        if (direction.covered_by == 0) return 0;
        Mask sites = 0;
        for (int k = 0; k < Layout::covering_directions; ++k)
            sites |= (direction.covered_by >> k & 1U) != 0 ? links_[k] : 0;
        return sites;
    }

    /// None of them may cross a periodic face.
    SUMAC_HOST_DEVICE void keep(int direction, Mask links) {
        for (int k = 0; k < Layout::covering_directions; ++k) links_[k] = k == direction ? links : links_[k];
    }

private:
    Mask links_[Layout::covering_directions]{};
};

/// Packs a word and its planes. Those leave out the links within a run, and any that an earlier direction covers.
template <class T>
struct PackLinks {
    SiteReader sites;

    SUMAC_HOST_DEVICE void operator()(const Layout& layout, const Forest& forest, std::uint32_t word) const {
        const Place place = layout.words.place_of(word);
        const std::int64_t first = std::int64_t{place[0]} * word_sites;
        const std::int64_t row = sites.row_of(place);
        const Faces edges = layout.position_at(place, {}).edges & ~layout.row_faces;
        Sites<T> mine = sites.read<T>(row, first, layout.width);
        const Mask set = low_ones(layout.sites_at(place)) & (layout.join == Join::bonds ? ~Mask{0} : mine.nonzero());
        // A neighbour joins by being like the site, or else by being unlike zero.
        const Mask alike = layout.join == Join::same_value ? ~Mask{0} : 0;
        if (alike == 0) mine = {};
        const OpenFaces open{layout, edges, place[0]};

        CoveringLinks covering;
        Mask within_runs = 0;
        SUMAC_ROLLED
        for (int d = 0; d < layout.direction_count; ++d) {
            const Direction& direction = layout.directions[d];
            const Mask covered = covering.covered(direction);
            const bool covers = (layout.covering >> d & 1U) != 0;
            const Mask candidates = open.with_neighbours(covers ? set : set & ~covered, direction.faces);
            const Faces wraps = direction.faces & edges & ~layout.open;
            std::int64_t there = row + direction.rows_on;
            SUMAC_ROLLED
            for (Faces left = wraps; left != 0; left &= left - 1) {
                const int axis = static_cast<int>(lowest_one(left) / 2);
                there -= heading(direction.faces, axis) * sites.stride(axis) * layout.words.extents[axis];
            }

            const auto along = static_cast<int>(lowest_one(direction.faces) / 2);
            const auto bond = static_cast<T>(T{1} << (layout.reverses_bonds ? along : layout.rank - 1 - along));
            Mask uncrossed = 0;
            Mask stored = 0;
            layout.for_each_crossing(direction, place[0], candidates, [&](Mask members, int shift, Faces crossed) {
                const Sites<T> theirs = sites.read<T>(there, first + shift, layout.width);
                members &= alike ^ theirs.differing(mine, layout.join == Join::bonds ? bond : static_cast<T>(~T{0}));
                uncrossed |= (crossed | wraps) == 0 ? members : 0;
                members &= ~covered;
                const bool is_along_row = shift == -1 && crossed == 0 && (direction.faces & ~layout.row_faces) == 0;
                within_runs |= is_along_row ? members & ~1U : 0;
                stored |= is_along_row ? members & 1U : members;
            });
            if (covers) covering.keep(d, uncrossed);
            forest.plane(layout, d)[word] = stored;
        }
        forest.runs[word] = {set, set & ~within_runs};
    }
};

}  // namespace sumac::detail
