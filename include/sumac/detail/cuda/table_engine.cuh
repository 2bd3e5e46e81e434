// Reduces every column of a table on the GPU, in one launch.
#pragma once

#include <algorithm>
#include <cstdint>

#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/waves.hpp>
#include <sumac/detail/cuda/wide_tile.cuh>
#include <sumac/detail/ops/table.hpp>
#include <sumac/detail/runtime/result_writer.hpp>

namespace sumac::detail {

/// A table cut into tiles of `columns` columns, each taken by `blocks` blocks. Lone blocks take several in turn.
struct TablePlan {
    std::uint32_t width;
    std::uint32_t columns;
    std::uint32_t tiles_in_group;
    std::uint32_t tiles;
    std::uint32_t blocks;
    std::uint32_t fan_in;
};

/// One block's share of a table.
template <class Op, class Table>
__device__ void reduce_tiles(const WideWriter& writer, const TablePlan& plan, const Op& op, const Table& table) {
    // Neighbouring blocks take the same indices of different tiles, so what those share comes from the L2 cache.
    const std::uint32_t first = blockIdx.x % plan.tiles;
    const ReductionTree tree{first * plan.blocks, plan.blocks, blockIdx.x / plan.tiles, plan.fan_in, plan.columns};

#pragma unroll 1
    for (std::uint32_t tile = first; tile < plan.tiles; tile += gridDim.x) {
        const std::uint32_t group = tile / plan.tiles_in_group;
        const std::uint32_t skipped = tile % plan.tiles_in_group * plan.columns;
        const std::uint32_t columns = ::min(plan.columns, plan.width - skipped);
        const std::uint32_t k = skipped + (threadIdx.x % columns);
        const auto column = table.column(group, static_cast<int>(k));
        const ResultRun run{(std::int64_t{group} * plan.width) + skipped, columns, std::size_t{first} * plan.columns};
        if (!WideTile::reduce(op, writer, tree, run, column, tree.block_rank, plan.blocks)) return;
    }
    writer.close(CudaBlock<WideTile::threads>{});
}

template <class Op, class Table>
__global__ void __launch_bounds__(WideTile::threads, sizeof(RestValue<Op>) <= 32 ? WideTile::resident : 1)
    table_kernel(const __grid_constant__ WideWriter writer, const TablePlan plan, const Op op,
                 const __grid_constant__ Table table) {
    reduce_tiles(writer, plan, op, table);
}

/// What a kernel that calls `reduce_tiles` is launched with.
struct TableLaunch {
    TablePlan plan;
    LaunchShape shape;
    LaunchRequest request;
    std::int64_t writers;
};

template <class Op>
TableLaunch plan_table(const CudaContext& context, const char* call, const TableShape& shape,
                       const Delivery& delivery) {
    // Short columns leave threads idle unless there are many side by side.
    const std::int64_t side_by_side = shape.n < WideTile::threads / 2 ? 32 : shape.side_by_side;
    const std::int64_t columns = std::min({shape.width, side_by_side, std::int64_t{WideTile::most_columns<Op>}});
    const std::int64_t tiles_in_group = cuda::ceil_div(shape.width, columns);
    const std::int64_t tiles = shape.groups * tiles_in_group;
    const std::int64_t resident = std::int64_t{context.multiprocessors()} * WideTile::resident;
    const std::int64_t blocks =
        blocks_for_each(tiles, resident, shape.n / (WideTile::threads / columns * WideTile::depth<Op>));
    const std::int64_t writers = blocks > 1 ? tiles : std::min(tiles, resident);
    const std::size_t grid = writers * blocks;
    const std::size_t partials = blocks > 1 ? grid : 0;
    const ScratchSizes scratch{.counters = partials,
                               .partial_bytes = partials * columns * sizeof(RestValue<Op>),
                               .global_column_bytes = grid * WideTile::global_column_bytes<Op>};
    const TablePlan plan{
        static_cast<std::uint32_t>(shape.width),    static_cast<std::uint32_t>(columns),
        static_cast<std::uint32_t>(tiles_in_group), static_cast<std::uint32_t>(tiles),
        static_cast<std::uint32_t>(blocks),         fan_in_for<RestValue<Op>>(blocks, columns, WideTile::threads)};
    return {plan,
            {static_cast<std::int64_t>(grid), WideTile::threads, WideTile::shared_bytes<Op>},
            wide_request<Op>(call, shape.groups * shape.width, shape.results, delivery, scratch, writers * columns),
            writers};
}

template <class Op, class Table>
FutureHandle reduce_table(CudaContext& context, const char* call, const TableShape& shape, const Op& op,
                          const Table& table, const Delivery& delivery) {
    if (shape.results == 0) return context.queue().nothing(call);
    const TableLaunch launch = plan_table<Op>(context, call, shape, delivery);
    return context.queue().launch_wide(launch.request, launch.writers, [&](const WideWriter& writer) {
        context.start(call, &table_kernel<Op, Table>, launch.shape, writer, launch.plan, op, table);
    });
}

}  // namespace sumac::detail
