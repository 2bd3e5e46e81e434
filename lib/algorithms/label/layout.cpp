// Chooses the tiles of a lattice, and lists the steps of its connectivity.
#include "algorithms/label/layout.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include <cuda/cmath>

#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::detail {
namespace {

std::uint32_t bits_to_count(std::uint32_t things) {
    return things <= 1 ? 0 : std::bit_width(things - 1);
}

Place in_words(Place extents) {
    extents[0] = cuda::ceil_div(extents[0], word_sites);
    return extents;
}

/// The outer axes grow in turn, which keeps the surface small. Small lattices share a tile.
Place shape_tile(const Place& words, std::uint32_t bits, std::uint32_t row_bits) {
    Place shape{};
    const auto grow = [&](int axis, std::uint32_t most) {
        const std::uint32_t more = std::min({most, bits, bits_to_count(words[axis]) - shape[axis]});
        shape[axis] += more;
        bits -= more;
    };
    grow(0, row_bits);
    for (std::uint32_t rounds = bits; rounds > 0; --rounds) {
        for (int axis = 1; axis < batch_axis; ++axis) grow(axis, 1);
    }
    grow(0, bits);
    shape[batch_axis] = bits;
    return shape;
}

template <class Enum>
void require_named(const char* call, Enum value, Enum last, const char* type) {
    if (value > last) throw InvalidArgument{call, text(static_cast<int>(value), " is not a ", type)};
}

}  // namespace

Layout::Layout(const char* call, const Labeling& labeling, const Place& extents, std::uint32_t bits,
               std::uint32_t row_bits)
    : words{in_words(extents)},
      tiles{words},
      tile_bits{shape_tile(words.extents, bits, row_bits)},
      width{extents[0]},
      rank{static_cast<int>(labeling.rank())},
      join{labeling.how.join},
      full{labeling.how.connectivity == Connectivity::full} {
    require_named(call, join, Join::bonds, "Join");
    require_named(call, labeling.how.connectivity, Connectivity::full, "Connectivity");
    require_named(call, labeling.how.numbering, Numbering::sparse, "Numbering");
    if (full && join == Join::bonds) {
        throw InvalidArgument{call, "bonds run along the axes, so their connectivity is faces, not full"};
    }

    // Runs of non-zero sites have a gap between them. Four slots are the least that the GPU moves at once.
    const std::uint32_t sites = std::min(width, word_sites);
    slot_bits = std::max(bits_to_count(join == Join::nonzero ? cuda::ceil_div(sites, 2U) : sites), 2U);

    Place counts{};
    for (int axis = 0; axis < box_axes; ++axis) {
        counts[axis] = cuda::ceil_div(words.extents[axis], 1U << tile_bits[axis]);
    }
    tiles = Box{counts};

    for (int axis = 0; axis < batch_axis; ++axis) {
        if (axis >= rank || !labeling.how.periodic.along[rank - 1 - axis]) open |= both_faces(axis);
    }
    // The first half of the 27 ways through the outer axes lead to earlier rows.
    for (int code = 0; code < most_steps; ++code) add_step({0, (code % 3) - 1, (code / 3 % 3) - 1, (code / 9) - 1});
}

void Layout::add_step(const cuda::std::array<int, batch_axis>& way) {
    RowStep step{};
    int moves = 0;
    std::uint32_t shift = 0;
    for (int axis = 0; axis < batch_axis; shift += tile_bits[axis++]) {
        if (way[axis] == 0) continue;
        if (axis >= rank) return;
        step.exits |= way[axis] < 0 ? low_face(axis) : high_face(axis);
        step.between[0] = step.words;
        step.between[1] = way[axis] * words.strides[axis];
        step.words += step.between[1];
        step.tile_words += way[axis] * (1U << shift);
        step.bond = 1U << (rank - 1 - axis);
        ++moves;
    }
    if (moves == 1) step.between[1] = 0;
    if (moves == 1 || full) steps[step_count++] = step;
}

}  // namespace sumac::detail
