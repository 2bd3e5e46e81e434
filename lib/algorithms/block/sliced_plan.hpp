// How an exact block dot is divided among the launches, blocks and warps of the integer tensor cores' kernel.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/table.hpp>

#include "algorithms/block/dot.hpp"

namespace sumac::detail {

/// A warp slices so many consecutive terms of a vector together.
inline constexpr int run_terms = 128;

/// A rectangle of the dots, whose superaccumulators are in memory together. They lie in the order of their records.
struct DotPiece {
    int first_x;
    int xs;
    int first_y;
    int ys;

    /// The number of dot (`first_x + i`, `first_y + j`) within it.
    [[nodiscard]] SUMAC_HOST_DEVICE int place(const DotPairs& pairs, int i, int j) const {
        return pairs.hermitian ? (j * xs) + i : (i * ys) + j;
    }
};

/// A block's panel of up to 32 by 32 real vectors. Each part of a complex vector counts as one.
/// Its warps form ways, which have a warp for each tile. In a stage the block slices `depth` runs of each vector, and
/// the ways share their steps.
struct PanelLayout {
    static constexpr int side = 32;
    static constexpr int warps = 8;
    static constexpr int threads = 32 * warps;
    static constexpr int most_runs = 2 * side;

    int rows;
    int columns;
    int across = columns > 16 ? 4 : (columns + 7) / 8;
    int tiles = rows > 16 ? 2 * across : across;
    int ways = warps / tiles;
    int depth = ways;

    SUMAC_HOST_DEVICE PanelLayout(int rows_left, int columns_left)
        : rows{rows_left < side ? rows_left : side}, columns{columns_left < side ? columns_left : side} {
        while (depth * vectors() > most_runs) depth /= 2;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE int vectors() const { return rows + columns; }
};

/// The grid is panels across, by panels down, by ranges of the indices.
struct SlicedPlan {
    DotPiece piece;
    int parts;
    bool rows_are_ys;
    int rows;  // of real vectors
    int columns;
    std::int64_t range;  // the indices of a block
    float budget;        // the rounds of atomics that cost a warp about as much as the fallback would

    [[nodiscard]] SUMAC_HOST_DEVICE PanelLayout panel(int top, int left) const { return {rows - top, columns - left}; }

    /// A Gram matrix has its xs in the rows, and no use for a panel below its diagonal.
    [[nodiscard]] SUMAC_HOST_DEVICE bool is_mirrored(const DotPairs& pairs, int top, int left) const {
        return pairs.hermitian && (piece.first_x * parts) + top > (piece.first_y * parts) + left;
    }
};

/// Whether a call in `accuracy` is likely to be faster on the integer tensor cores than as a table of sums.
bool is_worth_slicing(const DotProblem& problem, Type type, Accuracy accuracy, int multiprocessors);

/// The first piece. The others have its size, or are cut short.
DotPiece first_piece(const DotPairs& pairs, int parts);

SlicedPlan plan_piece(const DotProblem& problem, const DotPiece& piece, Type type, Accuracy accuracy,
                      int multiprocessors);

}  // namespace sumac::detail
