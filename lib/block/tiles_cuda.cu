// Chooses the tile and the grid of a plain block dot, and compiles its kernels.
#include <algorithm>
#include <complex>
#include <cstdint>

#include <sumac/cuda/table_engine.cuh>

#include "block/tile_kernel.cuh"

namespace sumac::detail {
namespace {

int pieces(int whole, int piece) {
    return ((whole - 1) / piece) + 1;
}

template <class T, class Tile>
Ticket launch_tiles(CudaContext& context, const char* call, DotProblem problem, TilePlan plan,
                    const Destination& destination) {
    using Step = BundleOf<T, Tile>;
    constexpr int parts = parts_in<T>;
    plan.columns.shift = plan.columns.count > Tile::columns ? 1 : 0;
    const int most_rows = std::min(plan.rows.count, Tile::rows * (TilePlan::most_tiles >> plan.columns.shift));
    while (Tile::rows << plan.rows.shift < most_rows) ++plan.rows.shift;
    const int height = std::min(Tile::rows << plan.rows.shift, plan.rows.count);
    const int width = std::min(Tile::columns << plan.columns.shift, plan.columns.count);
    // A Gram matrix has no work for the panels below its diagonal.
    std::int64_t writers = 0;
    for (int left = 0; left < plan.columns.count; left += width) {
        writers += pieces(problem.hermitian ? std::min(left + width, plan.rows.count) : plan.rows.count, height);
    }

    const int ways = TilePlan::warps >> (plan.rows.shift + plan.columns.shift);
    const std::int64_t batch_bytes = std::int64_t{ways} * Tile::lanes_along * Tile::depth * sizeof(uint4);
    const std::int64_t batches = problem.n * static_cast<int>(sizeof(T)) / batch_bytes;
    // Each block adds to the last-block step, and only long vectors repay a second on each multiprocessor.
    const std::int64_t multiprocessors = context.multiprocessors();
    const std::int64_t blocks = blocks_for_each(
        writers, multiprocessors * (writers * batches > 8 * multiprocessors ? Tile::resident : 1), batches);
    const dim3 grid(pieces(plan.columns.count, width), pieces(plan.rows.count, height), blocks);
    plan.pitch = pieces(height * width * parts, Step::size);
    plan.group = group_for<ValueOf<Step>, Step::flight_bytes>(blocks, plan.pitch, TilePlan::threads);

    const std::int64_t results = (destination.takes_records ? problem.count() : problem.all()) * parts;
    const std::size_t seats = blocks > 1 ? std::size_t{grid.x} * grid.y * grid.z : 0;
    const Storage storage{.counters = seats, .partial_bytes = seats * plan.pitch * sizeof(ValueOf<Step>)};
    const Demand needs = Outlet<double>::demand(call, results, destination.address(context, call, results), storage,
                                                destination.record_bytes<Sum<double>>());
    return context.launch(needs, [&](const ExactRoute& route) {
        Outlet<double> outlet{route, results, writers};
        void* arguments[] = {&outlet, &plan, &problem};
        context.start(call,
                      {.function = reinterpret_cast<const void*>(&tile_kernel<T, Tile>),
                       .blocks = grid.x,
                       .threads = TilePlan::threads,
                       .waits_itself = true,
                       .rows = grid.y,
                       .layers = grid.z},
                      arguments);
    });
}

}  // namespace

template <class T>
Ticket multiply_tiles(CudaContext& context, const char* call, const DotProblem& problem, const Destination& parts) {
    constexpr int each = parts_in<T>;
    using Thin = RegisterTile<each, 8, 1>;
    using Square = RegisterTile<each, 4, 4>;
    using Small = TensorTile<each, 16, 16>;
    using Large = TensorTile<each, 32, 32 / each>;

    TilePlan plan{{problem.xs, 0, 0}, {problem.ys, problem.first_y(), 0}, 0, 0};
    if (problem.ys > problem.xs) std::swap(plan.rows, plan.columns);
    if (plan.columns.count == 1) return launch_tiles<T, Thin>(context, call, problem, plan, parts);
    if (plan.rows.count <= 4 ||
        context.architecture_of(call, reinterpret_cast<const void*>(&tile_kernel<T, Small>)) < 80) {
        return launch_tiles<T, Square>(context, call, problem, plan, parts);
    }
    if (plan.columns.count <= 16) return launch_tiles<T, Small>(context, call, problem, plan, parts);
    return launch_tiles<T, Large>(context, call, problem, plan, parts);
}

template Ticket multiply_tiles<float>(CudaContext&, const char*, const DotProblem&, const Destination&);
template Ticket multiply_tiles<double>(CudaContext&, const char*, const DotProblem&, const Destination&);
template Ticket multiply_tiles<std::complex<float>>(CudaContext&, const char*, const DotProblem&, const Destination&);
template Ticket multiply_tiles<std::complex<double>>(CudaContext&, const char*, const DotProblem&, const Destination&);

}  // namespace sumac::detail
