// How the CPU cuts a nest of loops up. It depends on the shape alone, so threads and instruction sets change no bit.
//
// A **strip** is the elements of the fastest loops, each of which has a lane with a total of its own. The other summed
// loops are the steps that add one strip after another to those lanes, and the other kept loops are the tiles.
#pragma once

#include <cstdint>

#include "algorithms/axes/loops.hpp"

namespace sumac::detail {

inline constexpr int most_lanes = 512;
inline constexpr int most_rows_together = 64;

/// Where the lanes of a strip lie in one array: in runs of contiguous elements.
struct LaneMap {
    int run = 1;
    bool is_contiguous = true;
    std::uint64_t starts[most_lanes];  // of each run

    LaneMap() {}  // NOLINT(modernize-use-equals-default): that would fill the array.

    [[nodiscard]] std::uint64_t offset_of(int lane, std::uint64_t size) const {
        return run <= 2 ? starts[lane >> (run - 1)] + ((lane & (run - 1)) * size)
                        : starts[lane / run] + (lane % run * size);
    }

    /// For the array that is `member` of the loops' strides, and has elements of `size`.
    void fill(const Loops& lanes, std::uint64_t Offsets::* member, std::uint64_t size);
};

class StripPlan {
public:
    StripPlan(const LoopNest& nest, bool is_plain);

    /// A strip is `rows` runs of `row` lanes, and each run has terms of the same `width` results.
    int width = 1;
    int row = 1;
    int rows = 1;
    std::int16_t owners[most_lanes];  // if `row` is not `width`, the result of each lane of a run
    LaneMap x;
    LaneMap y;
    LaneMap mask;
    LaneMap results;

    /// Unless its extent is 0, each step adds all of this loop. That is for plain sums of one `Real` type with no mask.
    Loop short_row{0, {}, true};
    int dense_parts = 0;    // if that row has no gaps, the neighbouring lanes that take turns in it: 1 or 2
    int rows_together = 1;  // the steps that a lane takes at one visit, which are several if they lie side by side

    /// A piece of work is one of the chunks into which the steps of a tile are cut.
    std::int64_t chunks = 1;

    [[nodiscard]] std::int64_t tiles() const { return tiles_.count; }
    [[nodiscard]] std::int64_t steps() const { return steps_.count; }
    [[nodiscard]] Offsets tile_start(std::int64_t tile) const { return origin_ + tiles_.locate(digits_.list, tile); }
    [[nodiscard]] Offsets step_start(std::int64_t step) const { return steps_.locate(digits_.list, step); }

    /// The slowest loop of a strip may be part of a longer one, whose last strip then has only its first lanes.
    [[nodiscard]] int width_of(std::int64_t tile) const { return !cuts_sums_ && is_last(tile) ? last_width_ : width; }

    [[nodiscard]] int lanes_of(std::int64_t tile, std::int64_t step) const {
        return is_last(cuts_sums_ ? step : tile) ? last_lanes_ : row * rows;
    }

private:
    [[nodiscard]] bool is_last(std::int64_t index) const {
        return last_lanes_ != 0 && (index / cut_period_) % cut_pieces_ == cut_pieces_ - 1;
    }

    void choose_short_row(const LoopNest& nest);
    void map_lanes(const Loops& lanes, const Summands& of);

    Offsets origin_;
    FlatIndex tiles_;
    FlatIndex steps_;
    std::int64_t cut_period_ = 1;  // the indices from one strip of the loop that is cut to the next
    std::int64_t cut_pieces_ = 1;
    bool cuts_sums_ = false;
    int last_lanes_ = 0;  // of the last of those, if it has fewer
    int last_width_ = 0;
    Digits digits_;
};

}  // namespace sumac::detail
