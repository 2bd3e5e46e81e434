// Sums by segment on the GPU, with the work shared out evenly however uneven the segments are.
//
// The segments are laid along a line, each taking its values and then a fixed overhead, and each block takes an equal
// piece of the line. It finishes the segments inside its piece alone, several at a time. One that crosses into the next
// piece has a reduction tree of the blocks that it touches.
#include <algorithm>
#include <cstdint>

#include <sumac/detail/cuda/table_engine.cuh>
#include <sumac/detail/ops/sum.hpp>

#include "algorithms/segments/segments.hpp"

namespace sumac::detail {
namespace {

using Block = CudaBlock<WideTile::threads>;

constexpr std::int64_t segment_overhead = 64;
constexpr std::int64_t least_piece = 2048;
constexpr std::int64_t tile_terms = 16384;  // columns × the longest, beyond which a tile of one column is no slower
constexpr unsigned own_places = 32;         // superaccumulators for each block, and two more for a tree that it starts
constexpr std::uint32_t tree_fan_in = 64;
constexpr unsigned bad_offsets = ~0U;

/// Its offsets are forced into range, so that bad ones, which are reported, do no harm first.
struct Segment {
    std::int64_t begin;
    std::int64_t end;
    std::int64_t start;  // on the line
    std::int64_t last;   // where its last value is on the line, or `start` if it has none

    template <class T>
    __device__ Segment(const Segments<T>& segments, std::int64_t index)
        : begin{::min(::max(segments.offsets[index], std::int64_t{0}), segments.n)},
          end{::min(::max(segments.offsets[index + 1], begin), segments.n)},
          start{begin + (index * segment_overhead)},
          last{start + ::max(end - begin - 1, std::int64_t{0})} {}
};

/// The first segment that reaches `point`. All threads call it.
template <class T>
__device__ std::int64_t first_reaching(const Segments<T>& segments, std::int64_t point) {
    std::int64_t found = 0;
    for (std::int64_t left = segments.count; left > 0;) {
        const std::int64_t step = cuda::ceil_div(left, std::int64_t{WideTile::threads});
        const std::int64_t mine = found + ((threadIdx.x + 1) * step) - 1;
        found += step * Block::count(mine < segments.count && Segment{segments, mine}.last < point);
        left = step - 1;
    }
    return found;
}

/// How many segments from `first` on make the next tile: 0 if that one is not wholly between `low` and `high`. It is
/// `bad_offsets` if the offsets there are bad, since going on could then take quadratic time.
template <class T>
__device__ unsigned count_together(const Segments<T>& segments, std::int64_t first, std::int64_t low,
                                   std::int64_t high) {
    const std::int64_t mine = first + (threadIdx.x % 32);
    const Segment segment{segments, ::min(mine, segments.count - 1)};
    if (__any_sync(~0U, !segments.is_valid_offset(::min(mine + 1, segments.count))) != 0) return bad_offsets;
    const unsigned outside = __ballot_sync(~0U, mine >= segments.count || segment.start < low || segment.last >= high);
    unsigned together = ::min(outside == 0 ? 32 : __ffs(static_cast<int>(outside)) - 1, 32 / segments.parts);
    const auto too_long = [&] {
        return threadIdx.x % 32 < together && (segment.end - segment.begin) * together * segments.parts > tile_terms;
    };
    while (together > 1 && __any_sync(~0U, too_long()) != 0) together /= 2;
    return together;
}

/// The terms of a segment. Results with mailbox entries of their own have no flag to hold them back, so they wait in
/// scratch memory until every block has checked its offsets.
template <class T>
struct StagedColumn : Segments<T>::Column {
    __device__ static void deliver(const WideWriter& writer, std::int64_t index, double sum) {
        if (writer.shares_entry()) {
            writer.write(index, sum);
        } else {
            reinterpret_cast<double*>(writer.params.stages)[index] = sum;
        }
    }
};

template <class Op, class T>
__global__ void __launch_bounds__(WideTile::threads, WideTile::resident)
    segment_kernel(const __grid_constant__ WideWriter writer, const Segments<T> segments, const std::int64_t piece) {
    // Two counters follow those of the trees: one for all the blocks, and one that bad offsets mark.
    const ExactLaunchParams& params = writer.params;
    Word* const spare = params.counters + writer_counters + (std::size_t{2} * gridDim.x);
    for (std::int64_t place = (std::int64_t{blockIdx.x} * WideTile::threads) + threadIdx.x; place <= segments.count;
         place += std::int64_t{gridDim.x} * WideTile::threads) {
        if (segments.is_valid_offset(place)) continue;
        raise_to(spare[1], tagged(params.tag, 0));
        report(params, Fault::bad_input, reported_place(place));
        break;
    }

    const std::int64_t low = blockIdx.x * piece;
    const std::int64_t high = low + piece;
    const auto parts = static_cast<unsigned>(segments.parts);
    for (std::int64_t first = first_reaching(segments, low); first < segments.count;) {
        const unsigned together = count_together(segments, first, low, high);
        if (together == bad_offsets) break;
        const unsigned columns = ::max(together, 1U) * parts;
        const std::int64_t index = (first * parts) + (threadIdx.x % columns);
        const Segment segment{segments, index / parts};
        ReductionTree tree{0, 1, 0, tree_fan_in, parts};
        std::size_t place = std::size_t{blockIdx.x} * (own_places + 2);
        if (together == 0) {
            if (segment.start >= high || segment.last < low) break;
            const auto first_block = static_cast<std::uint32_t>(segment.start / piece);
            // A piece is in at most two trees, so the partials from twice its number on are this tree's alone.
            tree = {2 * first_block, static_cast<std::uint32_t>(segment.last / piece) - first_block + 1,
                    blockIdx.x - first_block, tree_fan_in, parts};
            place = (std::size_t{first_block} * (own_places + 2)) + own_places;
        }
        const StagedColumn<T> column{segments.between(segment.begin + ::max(low - segment.start, std::int64_t{0}),
                                                      ::min(segment.end, segment.begin + (high - segment.start)),
                                                      static_cast<int>(index % parts))};
        WideTile::reduce(Op{}, writer, tree, {first * parts, columns, place}, column, 0, 1);
        first += columns / parts;
    }

    if (!is_last_block(Block{}, spare[0], params.tag, gridDim.x)) return;
    // Bad offsets can leave trees unfinished, and their superaccumulators not zero.
    const bool is_bad = spare[1] == tagged(params.tag, 0);
    if (is_bad) GridSuperaccumulator{params.sums}.discard(Block{}, gridDim.x * (own_places + 2) * Split<Op>::sums);
    // The host waits for the results even then, and must not see them without the report.
    if (is_bad) cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_system);
    if (!writer.shares_entry() && threadIdx.x < segments.count * parts)
        is_bad ? writer.skip<double>(threadIdx.x)
               : writer.write(threadIdx.x, reinterpret_cast<const double*>(params.stages)[threadIdx.x]);
    writer.close(Block{});
}

template <class T>
FutureHandle launch_segments(CudaContext& context, const Call& call, const Segments<T>& segments,
                             const Delivery& delivery) {
    const std::int64_t line = segments.n + (segments.count * segment_overhead);
    const std::int64_t resident = std::int64_t{context.multiprocessors()} * WideTile::resident;
    const std::int64_t piece = std::max(cuda::ceil_div(line, resident), least_piece);
    const std::int64_t blocks = cuda::ceil_div(line, piece);
    const std::int64_t results = segments.count * segments.parts;
    const std::size_t partials = 2 * blocks;

    return with_accuracy(call.accuracy, [&](auto accuracy) {
        using Op = Sum<double, decltype(accuracy)::value>;
        const ScratchSizes scratch{.counters = partials + 2,
                                   .partial_bytes = partials * segments.parts * sizeof(RestValue<Op>),
                                   .stage_bytes = most_unshared_bytes};
        LaunchRequest request =
            wide_request<Op>(call.name, results, results, delivery, scratch, blocks * (own_places + 2));
        request.input_error = {bad_offset, segments.n};
        return context.queue().launch_wide(request, 1, [&](const WideWriter& writer) {
            context.start(call.name, &segment_kernel<Op, T>, {blocks, WideTile::threads, WideTile::shared_bytes<Op>},
                          writer, segments, piece);
        });
    });
}

}  // namespace

FutureHandle sum_segments(CudaContext& context, const Call& call, const Segments<float>& segments,
                          const Delivery& delivery) {
    return launch_segments(context, call, segments, delivery);
}

FutureHandle sum_segments(CudaContext& context, const Call& call, const Segments<double>& segments,
                          const Delivery& delivery) {
    return launch_segments(context, call, segments, delivery);
}

}  // namespace sumac::detail
