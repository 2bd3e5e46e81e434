// Reduces every column of a table on the GPU, in one launch.
#pragma once

#include <algorithm>
#include <cstdint>

#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/wide_tile.cuh>
#include <sumac/detail/ops/table.hpp>
#include <sumac/detail/runtime/result_writer.hpp>

namespace sumac::detail {

/// The blocks, up to `most`, for each of `tiles` tiles, so that they fill whole waves of `resident` fairly well.
inline std::int64_t blocks_for_each(std::int64_t tiles, std::int64_t resident, std::int64_t most) {
    std::int64_t waves = 1;
    for (; waves < 4; ++waves) {
        if (waves * resident % tiles * 10 <= waves * resident) break;
    }
    return std::clamp<std::int64_t>(waves * resident / tiles, 1, std::max<std::int64_t>(most, 1));
}

/// A table cut into tiles of `columns` columns, each taken by `blocks` blocks. Lone blocks take several in turn.
struct TablePlan {
    std::uint32_t width;
    std::uint32_t columns;
    std::uint32_t tiles_in_group;
    std::uint32_t tiles;
    std::uint32_t blocks;
    std::uint32_t group;
};

template <class Op, class Table>
__global__ void __launch_bounds__(WideTile::threads, sizeof(RestValue<Op>) <= 32 ? WideTile::resident : 1)
    table_kernel(const __grid_constant__ ResultWriter<ResultOf<Op>> writer, const TablePlan plan, const Op op,
                 const __grid_constant__ Table table) {
    // Neighbouring blocks take the same indices of different tiles, so what those share comes from the L2 cache.
    const std::uint32_t first = blockIdx.x % plan.tiles;
    const ReductionTree tree{first * plan.blocks, plan.blocks, blockIdx.x / plan.tiles, plan.group, plan.columns};
    const GridSuperaccumulator rows =
        GridSuperaccumulator{writer.params.rows}.skip(std::size_t{first} * plan.columns * Split<Op>::sums);
#pragma unroll 1
    for (std::uint32_t tile = first; tile < plan.tiles; tile += gridDim.x) {
        const std::uint32_t group = tile / plan.tiles_in_group;
        const std::uint32_t skipped = tile % plan.tiles_in_group * plan.columns;
        const std::uint32_t columns = ::min(plan.columns, plan.width - skipped);
        const std::uint32_t k = skipped + (threadIdx.x % columns);
        const auto column = table.column(group, static_cast<int>(k));
        const auto deliver = [&](const ResultOf<Op>& result) {
            column.deliver(writer, (std::int64_t{group} * plan.width) + k, result);
        };
        const auto records = [&] {
            return writer.records(record_of<Op>(), (std::int64_t{group} * plan.width) + skipped);
        };
        if (!WideTile::reduce(op, writer.params, tree, rows, columns, column, tree.position, plan.blocks, deliver,
                              records))
            return;
    }
    writer.close(CudaBlock<WideTile::threads>{});
}

template <class Op, class Table>
FutureHandle reduce_table(CudaContext& context, const char* call, const TableShape& shape, Op op, Table table,
                          const Destination& destination) {
    using Exit = ResultWriter<ResultOf<Op>>;
    void* const address = destination.address(context, call, shape.results);
    if (shape.results == 0) return context.queue().nothing(call);

    // Short columns leave threads idle unless there are many side by side.
    const std::int64_t side_by_side = shape.n < WideTile::threads / 2 ? 32 : shape.side_by_side;
    const std::int64_t columns = std::min({shape.width, side_by_side, std::int64_t{WideTile::most_columns<Op>}});
    const std::int64_t tiles_in_group = ((shape.width - 1) / columns) + 1;
    const std::int64_t tiles = shape.groups * tiles_in_group;
    const std::int64_t resident = std::int64_t{context.multiprocessors()} * WideTile::resident;
    const std::int64_t blocks =
        blocks_for_each(tiles, resident, shape.n / (WideTile::threads / columns * WideTile::depth<Op>));
    const std::int64_t writers = blocks > 1 ? tiles : std::min(tiles, resident);
    const std::size_t grid = writers * blocks;
    const std::size_t partials = blocks > 1 ? grid : 0;
    const ScratchSizes storage{.counters = partials,
                               .partial_bytes = partials * columns * sizeof(RestValue<Op>),
                               .rows = writers * columns * Split<Op>::sums,
                               .global_column_bytes = grid * WideTile::global_column_bytes<Op>};
    TablePlan plan{
        static_cast<std::uint32_t>(shape.width),    static_cast<std::uint32_t>(columns),
        static_cast<std::uint32_t>(tiles_in_group), static_cast<std::uint32_t>(tiles),
        static_cast<std::uint32_t>(blocks),         group_for<RestValue<Op>>(blocks, columns, WideTile::threads)};
    const std::int64_t results = shape.delivered(destination.takes_records);
    const LaunchRequest needs = Exit::request_for(call, results, address, storage, destination.record_bytes<Op>());
    return context.launch(needs, [&](const ExactLaunchParams& params) {
        Exit writer{params, results, writers};
        void* arguments[] = {&writer, &plan, &op, &table};
        context.start(call,
                      {.function = reinterpret_cast<const void*>(&table_kernel<Op, Table>),
                       .blocks = static_cast<std::int64_t>(grid),
                       .threads = WideTile::threads,
                       .shared_bytes = WideTile::shared_bytes<Op>},
                      arguments);
    });
}

}  // namespace sumac::detail
