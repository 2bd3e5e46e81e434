// Lattices for the tests and benchmarks of labeling, row after row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "common/random.hpp"

using Bytes = std::vector<std::uint8_t>;

inline bool is_drawn(std::uint64_t index, double p) {
    return static_cast<double>(program::splitmix64(index) >> 32U) < p * 0x1p32;
}

/// Each site is set with probability `p`.
inline Bytes generated(std::int64_t sites, double p, std::uint64_t first = 0) {
    Bytes values(sites);
    for (std::int64_t i = 0; i < sites; ++i) values[i] = is_drawn(first + i, p) ? 1 : 0;
    return values;
}

/// The image that is set where `is_set(row, column)`.
template <class Rule>
Bytes drawn_by(std::int64_t height, std::int64_t width, const Rule& is_set) {
    Bytes values(height * width);
    for (std::int64_t row = 0; row < height; ++row) {
        for (std::int64_t column = 0; column < width; ++column)
            values[(row * width) + column] = is_set(row, column) ? 1 : 0;
    }
    return values;
}

/// One path along every second row, or with `upright` every second column.
inline Bytes serpentine(std::int64_t side, bool upright) {
    return drawn_by(side, side, [&](std::int64_t across, std::int64_t along) {
        if (upright) std::swap(across, along);
        return across % 2 == 0 || along == (across % 4 == 1 ? side - 1 : 0);
    });
}

/// Rings round the centre, each cut beside its top left corner and led on to the next.
inline Bytes spiral(std::int64_t side) {
    return drawn_by(side, side, [&](std::int64_t row, std::int64_t column) {
        const std::int64_t ring = std::min({row, column, side - 1 - row, side - 1 - column});
        return (ring % 2 == 0) != (row == ring + 1 && column == ring);
    });
}

/// Upright teeth that meet only in the last row.
inline Bytes comb(std::int64_t side) {
    return drawn_by(side, side,
                    [&](std::int64_t row, std::int64_t column) { return column % 2 == 0 || row == side - 1; });
}
