// The kernel that sums segments in superaccumulators. Each block takes one piece of the line.
//
// It finishes the segments inside its piece alone, several at a time. One that crosses into the next piece has a
// reduction tree of the blocks that it touches.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/cuda/wide_tile.cuh>

#include "algorithms/many/undecided.cuh"
#include "algorithms/segments/segments.hpp"

namespace sumac::detail {

struct ExactPieces {
    static constexpr int resident = 3;
    static constexpr std::int64_t overhead = 64;
    static constexpr std::int64_t least_piece = 2048;
    static constexpr std::int64_t tile_terms = 16384;  // columns × the longest, beyond which one column is no slower
    static constexpr unsigned own_places =
        32;  // superaccumulators for each block, and two more for a tree that it starts
    static constexpr std::uint32_t fan_in = 64;
    static constexpr unsigned bad_offsets = ~0U;

    SUMAC_HOST_DEVICE static std::size_t places(std::size_t blocks) { return blocks * (own_places + 2); }

    /// Two counters follow those of the trees: one for all the blocks, and one that bad offsets mark.
    SUMAC_HOST_DEVICE static std::size_t counters(std::size_t blocks) { return writer_counters + (2 * blocks) + 2; }
};

template <Real T>
class BlockPiece : ExactPieces {
    using Block = CudaBlock<WideTile::threads>;

public:
    __device__ explicit BlockPiece(const Segments<T>& segments) : segments_{segments} {}

    __device__ void sum(const WideWriter& writer) const {
        const auto parts = static_cast<unsigned>(segments_.parts);
        for (std::int64_t first = first_reaching(); first < segments_.count;) {
            const unsigned together = count_together(first);
            if (together == bad_offsets) break;
            const unsigned columns = ::max(together, 1U) * parts;
            const std::int64_t index = (first * parts) + (threadIdx.x % columns);
            const Segment segment = segment_at(index / parts);
            ReductionTree tree{0, 1, 0, fan_in, parts};
            std::size_t place = places(blockIdx.x);
            if (together == 0) {
                if (segment.start >= high_ || segment.last < low_) break;
                const auto first_block =
                    static_cast<std::uint32_t>(::max(segment.start, std::int64_t{0}) / line_.piece);
                const auto last_block =
                    static_cast<std::uint32_t>(::min(segment.last / line_.piece, std::int64_t{gridDim.x} - 1));
                // A piece is in at most two trees, so the partials from twice its number on are this tree's alone.
                tree = {2 * first_block, last_block - first_block + 1, blockIdx.x - first_block, fan_in, parts};
                place = places(first_block) + own_places;
            }
            const auto column = segments_.between(segment.begin + ::max(low_ - segment.start, std::int64_t{0}),
                                                  ::min(segment.end, segment.begin + (high_ - segment.start)),
                                                  static_cast<int>(index % parts));
            WideTile::reduce(ExactSegmentSum{}, writer, tree, {first * parts, columns, place}, column, 0, 1);
            first += columns / parts;
        }
    }

private:
    struct Segment {
        std::int64_t begin;
        std::int64_t end;
        std::int64_t start;  // on the line
        std::int64_t last;   // where its last value is on the line, or `start` if it has none
    };

    [[nodiscard]] __device__ Segment segment_at(std::int64_t index) const {
        const std::int64_t begin = segments_.clamped(segments_.offset(index));
        const std::int64_t end = ::max(segments_.clamped(segments_.offset(index + 1)), begin);
        return {begin, end, line_.point_of(index, begin), line_.point_of(index, ::max(end - 1, begin))};
    }

    /// The first segment that reaches the piece. All threads call it.
    [[nodiscard]] __device__ std::int64_t first_reaching() const {
        std::int64_t found = 0;
        for (std::int64_t left = segments_.count; left > 0;) {
            const std::int64_t step = cuda::ceil_div(left, std::int64_t{WideTile::threads});
            const std::int64_t mine = found + ((threadIdx.x + 1) * step) - 1;
            found += step * Block::count(mine < segments_.count && segment_at(mine).last < low_);
            left = step - 1;
        }
        return found;
    }

    /// How many segments from `first` on make the next tile: 0 if that one is not wholly within the piece. It is
    /// `bad_offsets` if the offsets there are bad, since going on could then take quadratic time.
    [[nodiscard]] __device__ unsigned count_together(std::int64_t first) const {
        const std::int64_t count = segments_.count;
        const std::int64_t mine = first + (threadIdx.x % 32);
        const Segment segment = segment_at(::min(mine, count - 1));
        if (__any_sync(~0U, !segments_.is_valid_offset(::min(mine + 1, count))) != 0) return bad_offsets;
        const unsigned outside = __ballot_sync(~0U, mine >= count || segment.start < low_ || segment.last >= high_);
        unsigned together = ::min(outside == 0 ? 32 : __ffs(static_cast<int>(outside)) - 1, 32 / segments_.parts);
        const auto too_long = [&] {
            return threadIdx.x % 32 < together &&
                   (segment.end - segment.begin) * together * segments_.parts > tile_terms;
        };
        while (together > 1 && __any_sync(~0U, too_long()) != 0) together /= 2;
        return together;
    }

    const Segments<T>& segments_;
    Line line_{segments_, overhead, gridDim.x};
    std::int64_t low_ = blockIdx.x * line_.piece;
    std::int64_t high_ = low_ + line_.piece;
};

/// It takes all the sums, unless it follows a kernel that has decided them.
template <Real T>
__global__ void __launch_bounds__(WideTile::threads, ExactPieces::resident)
    exact_segment_kernel(const __grid_constant__ WideWriter writer, const Undecided undecided,
                         const __grid_constant__ Segments<T> segments) {
    using Block = CudaBlock<WideTile::threads>;
    const ExactLaunchParams& params = writer.params;
    wait_for_dependencies();
    if (undecided.any != nullptr && !undecided.exist(params.tag)) return;

    Word* const spare = params.counters + ExactPieces::counters(gridDim.x) - 2;
    for (std::int64_t place = (std::int64_t{blockIdx.x} * WideTile::threads) + threadIdx.x; place <= segments.count;
         place += std::int64_t{gridDim.x} * WideTile::threads) {
        if (segments.is_valid_offset(place)) continue;
        raise_to(spare[1], tagged(params.tag, 0));
        report(params, Fault::bad_input, reported_place(segments.first + place));
        break;
    }
    BlockPiece<T>{segments}.sum(writer);

    if (!is_last_block(Block{}, spare[0], params.tag, gridDim.x)) return;
    // Bad offsets can leave trees unfinished, and their superaccumulators not zero.
    if (spare[1] == tagged(params.tag, 0))
        GridSuperaccumulator{params.sums}.discard(Block{}, ExactPieces::places(gridDim.x));
    writer.close(Block{});
}

}  // namespace sumac::detail
