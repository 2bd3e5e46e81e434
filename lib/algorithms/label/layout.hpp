// How labeling sees a batch of lattices: as words of 32 sites, in tiles, with a list of steps to neighbouring rows.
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
    std::uint32_t bond;        // the bit by which the neighbour joins this row
};

/// A word, and where it lies.
struct WordPosition {
    std::uint32_t word;
    std::uint32_t sites;  // in it
    Faces edges;          // those of its lattice that it touches
    Faces tile_edges;     // the same for its tile, which ends where the lattice does
};

struct Layout {
    static constexpr int most_steps = 13;

    Box words;
    Box tiles;
    Place tile_bits;  // a tile's extents are powers of two
    std::uint32_t width;
    std::uint32_t slot_bits;  // a word has room for 2^slot_bits runs
    int rank;
    Join join;
    bool full;
    Faces open = 0;  // those that no step crosses
    int step_count = 0;
    RowStep steps[most_steps]{};

    /// A tile has 2^`bits` words. Its rows have up to 2^`row_bits`, unless it has no other way to grow.
    Layout(const char* call, const Labeling& labeling, const Place& extents, std::uint32_t bits,
           std::uint32_t row_bits);

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t lattices() const { return words.extents[batch_axis]; }
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t lattice_words() const { return words.strides[batch_axis]; }

    /// Unless sites join by being non-zero, a word has a plane of links for its own row, then one or three for each
    /// step.
    [[nodiscard]] SUMAC_HOST_DEVICE int plane_of(int step, int sideways) const {
        return full ? 2 + (3 * step) + sideways : 1 + step;
    }

    [[nodiscard]] int planes() const { return join == Join::nonzero ? 0 : plane_of(step_count, -1); }

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t sites_at(const Place& place) const {
        const std::uint32_t left = width - (place[0] * word_sites);
        return left < word_sites ? left : word_sites;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE WordPosition position_at(const Place& place) const {
        WordPosition position{words.index_of(place), sites_at(place), 0, 0};
        for (int axis = 0; axis < batch_axis; ++axis) {
            const std::uint32_t last = (1U << tile_bits[axis]) - 1;
            if (place[axis] == 0) position.edges |= low_face(axis);
            if (place[axis] == words.extents[axis] - 1) position.edges |= high_face(axis);
            if ((place[axis] & last) == 0) position.tile_edges |= low_face(axis);
            if ((place[axis] & last) == last) position.tile_edges |= high_face(axis);
        }
        position.tile_edges |= position.edges;
        return position;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE WordPosition position_of(std::uint32_t word) const {
        return position_at(words.place_of(word));
    }

    /// Moves `place` from the coordinates of a tile to those of its word `member`. Returns whether the lattices reach
    /// that far. Members are in the order of their words.
    SUMAC_HOST_DEVICE bool enter_tile(Place& place, std::uint32_t member) const {
        bool inside = true;
        for (int axis = 0; axis < box_axes; ++axis) {
            place[axis] = (place[axis] << tile_bits[axis]) + (member & ((1U << tile_bits[axis]) - 1));
            member >>= tile_bits[axis];
            inside = inside && place[axis] < words.extents[axis];
        }
        return inside;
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
    void add_step(const cuda::std::array<int, batch_axis>& way);
};

}  // namespace sumac::detail
