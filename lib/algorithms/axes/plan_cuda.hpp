// How the threads of a GPU share out a nest of loops.
//
// A thread adds the terms of one result, a **batch** at a time. The loads of a batch are all in flight at once, at
// offsets that the whole grid shares. Neighbouring lanes take the next batches or the next results, whichever lie next
// in memory. A block's results make a tile.
#pragma once

#include <cstdint>

#include "algorithms/axes/loops.hpp"

namespace sumac::detail {

/// The lists of loops in a plan, each of which a kernel takes as one index.
enum class Role : std::uint8_t {
    /// A batch may lie along a loop that it does not divide. Its `result` is then its place on that loop, as is each
    /// step's, and a step counts if their total is below `cut_extent`.
    batches,
    kept,
    /// If the arrays lie in different orders, these are the loops that are fastest in the results, or in one input.
    across,
    /// It then takes patches of both, with the index of `kept` as its `x` and that of `across` as its `y`.
    patches
};

inline constexpr int role_count = 4;

struct TileShape {
    static constexpr unsigned threads = 256;
    static constexpr int most_steps = 8;

    int steps = 1;           // of a batch
    unsigned lane_bits = 0;  // of the lanes of a warp that share a result
    unsigned row_bits = 0;   // of the warps of a block that do
    unsigned shares = 1;     // the blocks that do
    unsigned fan_in = 2;

    /// The results of a tile.
    [[nodiscard]] SUMAC_HOST_DEVICE unsigned width() const { return threads >> (lane_bits + row_bits); }
};

class TilePlan {
public:
    /// For a kernel with up to `steps_in_batch`, of which the GPU holds `resident` blocks.
    TilePlan(const LoopNest& nest, int steps_in_batch, std::int64_t resident);

    [[nodiscard]] const Loops& loops(Role role) const { return lists_[static_cast<int>(role)]; }

    TileShape shape;
    Offsets steps[TileShape::most_steps];
    std::int64_t cut_extent = 1;
    std::int64_t batches = 0;
    std::int64_t places = 0;  // the indices of `patches`, or of `kept` if there are none
    std::int64_t tiles = 0;

private:
    Loops& list(Role role) { return lists_[static_cast<int>(role)]; }

    /// The steps take the fastest summed loops, as far as those fit whole. It returns the others.
    Loops take_steps(const LoopNest& nest, int steps_in_batch);
    void choose_batches(const LoopNest& nest, int steps_in_batch, std::int64_t resident);
    void choose_order(const LoopNest& nest);
    void add_steps(std::int64_t count, const Offsets& stride);

    Loops lists_[role_count];
};

}  // namespace sumac::detail
