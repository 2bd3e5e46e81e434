// The messages that swap the edge rows of a rank's slab with its two neighbours.
#pragma once

#include <array>
#include <span>

#include "common/ranks.hpp"
#include "common/shift.hpp"

namespace program {

/// The first row of `own` goes to the previous rank and the last to the next, whose rows come to `before` and `after`.
/// The first rank's `before` and the last rank's `after` are left alone.
inline std::array<Shift, 2> row_halo(const Ranks& ranks, std::span<double> before, std::span<const double> own,
                                     std::span<double> after) {
    const int previous = ranks.is_first() ? nobody : ranks.rank() - 1;
    const int next = ranks.rank() + 1 == ranks.count() ? nobody : ranks.rank() + 1;
    return {shift(own.last(before.size()), next, before, previous),
            shift(own.first(after.size()), previous, after, next)};
}

}  // namespace program
