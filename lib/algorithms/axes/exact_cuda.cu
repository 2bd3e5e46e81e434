// Sums a nest of loops in superaccumulators on the GPU: all its results, or those that are marked.
#include "algorithms/axes/exact_cuda.cuh"

#include <algorithm>
#include <bit>

#include <sumac/detail/cuda/pack.cuh>

namespace sumac::detail {
namespace {

using Op = CountedExactSum;

/// Each of these takes a superaccumulator and a stage, so that either kind fits 8 MiB.
constexpr std::int64_t most_places = 7936;

template <Terms Kind>
__global__ void __launch_bounds__(WideTile::threads, 2)
    exact_kernel(const __grid_constant__ WideWriter writer, const Undecided undecided, const ExactLaunch::Tiles tiles,
                 const __grid_constant__ ExactTable table) {
    wait_for_dependencies();
    const bool takes_all = undecided.marks == nullptr;
    if (!takes_all && !undecided.exist(writer.params.tag)) return;

    const std::uint32_t writers = gridDim.x / tiles.blocks;
    const std::uint32_t own = blockIdx.x % writers;
    const ReductionTree tree{own * tiles.blocks, tiles.blocks, blockIdx.x / writers, tiles.fan_in, tiles.columns};
    const auto width_of = [&](std::int64_t tile) {
        return static_cast<std::uint32_t>(
            ::min(std::int64_t{tiles.columns}, table.kept.count - (tile * tiles.columns)));
    };
    bool closes = tree.block_rank == 0;
    // Each lane looks at one of the block's next tiles. A tile's marks stay until all its blocks have done their part.
    for (std::int64_t first = own; first < tiles.count; first += std::int64_t{32} * writers) {
        const std::int64_t seen = first + (std::int64_t{threadIdx.x % 32} * writers);
        std::uint32_t marks = 0;
        if (seen < tiles.count) marks = takes_all ? ~0U : undecided.among(seen * tiles.columns, width_of(seen));
        for (unsigned left = __ballot_sync(~0U, marks != 0); left != 0; left &= left - 1) {
            const int lane = __ffs(static_cast<int>(left)) - 1;
            const std::int64_t tile = first + (std::int64_t{lane} * writers);
            const std::uint32_t wanted = __shfl_sync(~0U, marks, lane);
            const ResultRun run{tile * tiles.columns, width_of(tile), std::size_t{own} * tiles.columns};
            const unsigned e = threadIdx.x % run.width;
            const ExactColumn<Kind> column{{table.terms}, &table, run.first + e, (wanted >> e & 1U) != 0};
            closes = WideTile::reduce(Op{{}, {table.summands.format}}, writer, tree, run, column, tree.block_rank,
                                      tiles.blocks);
            if (closes && !takes_all && threadIdx.x == 0) undecided.clear(run.first, wanted);
        }
    }
    if (closes) writer.close(CudaBlock<WideTile::threads>{});
}

}  // namespace

ExactLaunch::ExactLaunch(const CudaContext& context, const LoopNest& nest) : table_{nest} {
    // Results share a tile if they are neighbours in memory, or if they are too short to fill a block alone.
    const Loop* const fastest = nest.loops.begin();
    const bool are_near =
        nest.terms < std::int64_t{4} * WideTile::threads || (!fastest->is_summed && fastest->extent > 2);
    const std::int64_t columns = std::min<std::int64_t>(nest.results, are_near ? 32 : 2);
    const std::int64_t count = pieces_of(nest.results, columns);
    const std::int64_t resident = std::min(std::int64_t{2} * context.multiprocessors(), most_places / columns);
    const std::int64_t turns = nest.terms / (WideTile::threads / columns * WideTile::depth<Op>);
    const std::int64_t blocks = count < resident ? blocks_for_each(count, resident, turns) : 1;
    writers_ = std::min(count, resident);
    tiles_ = {count, static_cast<std::uint32_t>(columns), static_cast<std::uint32_t>(blocks),
              fan_in_for<RestValue<Op>>(blocks, columns, WideTile::threads)};
}

ScratchSizes ExactLaunch::scratch() const {
    const std::size_t partials = tiles_.blocks > 1 ? writers_ * tiles_.blocks : 0;
    const std::size_t places = writers_ * tiles_.columns;
    return {.counters = partials,
            .partial_bytes = partials * tiles_.columns * sizeof(RestValue<Op>),
            .exact_sums = places,
            .stage_bytes = places * sizeof(StageOf<Op>)};
}

void ExactLaunch::start(CudaContext& context, const char* call, const WideWriter& writer,
                        const Undecided& undecided) const {
    static_assert(WideTile::most_columns<Op> == 32);
    with_terms(table_.summands.terms, [&](auto kind) {
        context.start(call, &exact_kernel<decltype(kind)::value>,
                      {writers_ * tiles_.blocks, WideTile::threads, WideTile::shared_bytes<Op>, true}, writer,
                      undecided, tiles_, table_);
    });
}

}  // namespace sumac::detail
