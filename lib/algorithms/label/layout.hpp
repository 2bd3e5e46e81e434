// How labeling sees a batch of lattices: as rows of words of 32 sites, in tiles, with lists of the ways to neighbours.
//
// A row that would leave its words mostly empty takes in the next axes too, which then have one word each.
#pragma once

#include <cstdint>

#include <sumac/host_device.hpp>
#include <sumac/label.hpp>

#include "algorithms/label/bits.hpp"
#include "algorithms/label/box.hpp"

namespace sumac::detail {

/// A set of the faces of a lattice or a tile.
using Faces = std::uint32_t;

SUMAC_HOST_DEVICE constexpr Faces low_face(int axis) {
    return 1U << (2 * axis);
}

SUMAC_HOST_DEVICE constexpr Faces high_face(int axis) {
    return 2U << (2 * axis);
}

SUMAC_HOST_DEVICE constexpr Faces both_faces(int axis) {
    return low_face(axis) | high_face(axis);
}

/// -1, 0 or 1: the way in which a step through `faces` moves along `axis`.
SUMAC_HOST_DEVICE constexpr int heading(Faces faces, int axis) {
    return int{(faces & high_face(axis)) != 0} - int{(faces & low_face(axis)) != 0};
}

/// The way from a row to a neighbour that comes earlier. Offsets count modulo 2^32.
struct RowStep {
    Faces exits;  // those that it leaves through, if it starts on them
    std::uint32_t words;
    std::uint32_t tile_words;
    std::uint32_t between[2];  // if it is diagonal, the words to two rows that neighbour both ends; else 0
};

/// The way from a site to one neighbour, where links are stored.
struct Direction {
    std::int64_t rows_on;      // the elements to the neighbour's row, if it crosses no face
    std::uint32_t covered_by;  // the earlier directions to a site that neighbours this one's
    std::int32_t shift;        // the sites along the row, if it crosses no face
    Faces faces;               // those that it heads for
    RowStep step;
};

/// One of the axes that make up a row.
struct RowAxis {
    std::uint32_t stride;
    std::uint32_t period;  // the stride times the extent
    Divisor by_period;
    Mask on_low_face;  // among the first sites of the row
};

/// A word, and where it lies.
struct WordPosition {
    std::uint32_t word;
    std::uint32_t sites;   // in it
    Faces edges;           // those of its lattice that it touches
    Faces tile_edges;      // the same for its tile, which ends where the lattice does
    std::uint32_t in_row;  // the words before it
    std::uint32_t in_tile_row;
};

/// A back end's tiles have up to `words`. Their rows have `row_words`, or more if they have no other way to grow.
struct TileSize {
    std::uint32_t words;
    std::uint32_t flat_row_words;  // with one axis outside the row
    std::uint32_t row_words;
    std::uint32_t least_words;
    std::uint32_t wanted_tiles;  // to make so many, they shrink as far as `least_words`
};

struct Layout {
    static constexpr int most_steps = 13;
    static constexpr int most_directions = 40;
    static constexpr int covering_directions = 12;  // more would leave out few more links

    Box words;
    Box tile;
    Box tiles;
    std::uint32_t width;
    std::uint32_t slot_bits;  // a word has room for 2^slot_bits runs
    int rank;
    Join join;
    bool reverses_bonds;
    bool full;

    /// If not, sites join by being non-zero, through faces or in full, along rows of one axis. Bits alone then show
    /// links.
    bool stores_links;

    Faces open = 0;       // those that no step crosses
    Faces row_faces = 0;  // those of the axes that make up a row
    RowAxis row_axes[batch_axis]{};

    int step_count = 0;
    RowStep steps[most_steps]{};

    /// Each direction to an earlier site has a plane of links.
    int direction_count = 0;
    std::uint64_t covering = 0;  // those that cover another
    Direction directions[most_directions]{};

    Layout(const char* call, const Labeling& labeling, const Lattices& sites, const Lattices& labels, TileSize size);

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t lattices() const { return words.extents[batch_axis]; }
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t lattice_words() const { return words.strides[batch_axis]; }

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t sites_at(const Place& place) const {
        const std::uint32_t left = width - (place[0] * word_sites);
        return left < word_sites ? left : word_sites;
    }

    /// `local` is the place within its tile.
    [[nodiscard]] SUMAC_HOST_DEVICE WordPosition position_at(const Place& place, const Place& local) const {
        WordPosition position{words.index_of(place), sites_at(place), 0, 0, place[0], local[0]};
        for (int axis = 0; axis < batch_axis; ++axis) {
            if (place[axis] == 0) position.edges |= low_face(axis);
            if (place[axis] == words.extents[axis] - 1) position.edges |= high_face(axis);
            if (local[axis] == 0) position.tile_edges |= low_face(axis);
            if (local[axis] == tile.extents[axis] - 1) position.tile_edges |= high_face(axis);
        }
        position.tile_edges |= position.edges;
        return position;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE WordPosition position_of(std::uint32_t word) const {
        const Place place = words.place_of(word);
        return position_at(place, tile.wrapped(place));
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Place corner_of(std::uint32_t tile_number) const {
        Place place = tiles.place_of(tile_number);
        for (int axis = 0; axis < box_axes; ++axis) place[axis] *= tile.extents[axis];
        return place;
    }

    /// Finds word `member` of a tile, and returns whether there is one. Members are in the order of their words.
    SUMAC_HOST_DEVICE bool find_member(std::uint32_t tile_number, std::uint32_t member, WordPosition& position) const {
        Place place = corner_of(tile_number);
        const Place local = tile.place_of(member);
        bool inside = member < tile.size;
        for (int axis = 0; axis < box_axes; ++axis) {
            place[axis] += local[axis];
            inside = inside && place[axis] < words.extents[axis];
        }
        position = position_at(place, local);
        return inside;
    }

    /// The sites of word `in_row` of a row that lie on the first of `faces`, which are among the `row_faces`.
    [[nodiscard]] SUMAC_HOST_DEVICE Mask sites_on(Faces faces, std::uint32_t in_row) const {
        const RowAxis& axis = row_axes[lowest_one(faces) / 2];
        if (axis.period == axis.stride) return ~Mask{0};
        // One stride on from the high face is the low one.
        const std::uint32_t first = (in_row * word_sites) + (lowest_one(faces) % 2 * axis.stride);
        const std::uint32_t phase = first - (axis.by_period.into_word(first) * axis.period);
        const std::uint32_t left = phase < axis.stride ? axis.stride - phase : 0;
        const Mask now = left >= word_sites ? ~Mask{0} : (1U << left) - 1;
        return axis.period - phase < word_sites ? now | (axis.on_low_face << (axis.period - phase)) : now;
    }

    /// Sorts `sites` by the periodic faces of the row that they cross in `direction`, and calls
    /// `visit(members, shift, crossed)` for each kind.
    template <class Visit>
    SUMAC_HOST_DEVICE void for_each_crossing(const Direction& direction, std::uint32_t in_row, Mask sites,
                                             const Visit& visit) const {
        const Faces periodic = direction.faces & row_faces & ~open;
        SUMAC_ROLLED
        for (Faces crossed = 0; sites != 0; crossed = (crossed - periodic) & periodic) {
            Mask members = sites;
            auto shift = static_cast<std::uint32_t>(direction.shift);
            for (Faces left = periodic; left != 0; left &= left - 1) {
                const bool crosses = (crossed >> lowest_one(left) & 1U) != 0;
                members &= sites_on(left, in_row) ^ (crosses ? 0 : ~Mask{0});
                const std::uint32_t period = crosses ? row_axes[lowest_one(left) / 2].period : 0;
                shift += lowest_one(left) % 2 == 0 ? period : 0 - period;
            }
            if (members != 0) visit(members, static_cast<std::int32_t>(shift), crossed);
            sites &= ~members;
        }
    }

    /// What to add to a word that has stepped out through the periodic faces `crossed`.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t wrap(Faces crossed) const {
        std::uint32_t offset = 0;
        if (crossed != 0) [[unlikely]] {
            for (int axis = 0; axis < batch_axis; ++axis) offset -= heading(crossed, axis) * words.strides[axis + 1];
        }
        return offset;
    }

private:
    using Way = cuda::std::array<int, batch_axis>;
    class Neighbours;

    void shape_rows(const Lattices& sites, const Lattices& labels);
    void shape_tiles(TileSize size);
    [[nodiscard]] RowStep step_along(const Way& way) const;
    void list_steps(const Neighbours& neighbours);
    void list_directions(const Neighbours& neighbours, const Pitches& sites);
};

}  // namespace sumac::detail
