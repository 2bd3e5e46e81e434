// Chooses the tile and the grid of a `double_precision` block dot, and compiles its kernels.
#include <algorithm>
#include <complex>
#include <cstdint>

#include <sumac/detail/cuda/table_engine.cuh>

#include "algorithms/block/tile_kernel.cuh"

namespace sumac::detail {
namespace {

/// Short vectors leave most of the time to the last-block step, in which each panel has its own blocks. So they get
/// many panels of one small tile, and are read once for each. This says whether that loads at most `mebibytes`.
template <class Tile>
bool is_short_for(const TilePlan& plan, std::int64_t reals, std::int64_t mebibytes) {
    constexpr int most_panels = 128;
    const std::int64_t panels =
        std::int64_t{cuda::ceil_div(plan.rows.count, Tile::rows)} * cuda::ceil_div(plan.columns.count, Tile::columns);
    const std::int64_t doubles = (mebibytes << 20) / std::int64_t{sizeof(double)};
    return panels <= most_panels && reals <= doubles / (panels * (Tile::rows + Tile::columns));
}

/// `plan` with as many tiles in a panel as a block can take.
template <class Tile>
TilePlan with_full_panels(TilePlan plan) {
    plan.columns.shift = plan.columns.count > Tile::columns ? 1 : 0;
    const int most_rows = std::min(plan.rows.count, Tile::rows * (TilePlan::most_tiles >> plan.columns.shift));
    while (Tile::rows << plan.rows.shift < most_rows) ++plan.rows.shift;
    return plan;
}

template <class T, class Tile>
FutureHandle launch_tiles(CudaContext& context, const char* call, const DotProblem& problem, TilePlan plan,
                          const Delivery& delivery) {
    using Step = BundleOf<T, Tile>;
    constexpr int parts = parts_in<T>;
    const int height = std::min(Tile::rows << plan.rows.shift, plan.rows.count);
    const int width = std::min(Tile::columns << plan.columns.shift, plan.columns.count);
    // A Gram matrix has no work for the panels below its diagonal.
    std::int64_t writers = 0;
    for (int left = 0; left < plan.columns.count; left += width) {
        writers +=
            cuda::ceil_div(problem.hermitian ? std::min(left + width, plan.rows.count) : plan.rows.count, height);
    }

    const int ways = TilePlan::warps >> (plan.rows.shift + plan.columns.shift);
    const std::int64_t batch_bytes = std::int64_t{ways} * Tile::lanes_along * Tile::depth * sizeof(uint4);
    const std::int64_t batches = std::max<std::int64_t>(problem.n * static_cast<int>(sizeof(T)) / batch_bytes, 1);
    // Each block lengthens the last-block step, and only long vectors are worth a second on each multiprocessor.
    const std::int64_t multiprocessors = context.multiprocessors();
    const std::int64_t most_blocks = blocks_for_each(
        writers, multiprocessors * (writers * batches > 8 * multiprocessors ? Tile::resident : 1), batches);
    // The fewest blocks that need no more batches each.
    const std::int64_t blocks = cuda::ceil_div(batches, cuda::ceil_div(batches, most_blocks));
    const dim3 grid(cuda::ceil_div(plan.columns.count, width), cuda::ceil_div(plan.rows.count, height), blocks);
    plan.pitch = cuda::ceil_div(height * width * parts, int{Step::size});
    plan.fan_in = fan_in_for<ValueOf<Step>, Step::flight_bytes>(blocks, plan.pitch, TilePlan::threads);

    const std::size_t partials = blocks > 1 ? std::size_t{grid.x} * grid.y * grid.z : 0;
    const ScratchSizes scratch{.counters = partials, .partial_bytes = partials * plan.pitch * sizeof(ValueOf<Step>)};
    const LaunchRequest request =
        wide_request<Sum<double>>(call, problem.count() * parts, problem.all() * parts, delivery, scratch, 0);
    return context.queue().launch_wide(request, writers, [&](const WideWriter& writer) {
        const LaunchShape shape{.blocks = grid.x,
                                .threads = TilePlan::threads,
                                .shared_bytes = is_staged<Tile> ? StagedTile::shared_bytes : 0,
                                .dependent_launch = true,
                                .rows = grid.y,
                                .layers = grid.z};
        context.start(call, &tile_kernel<T, Tile>, shape, writer, plan, problem);
    });
}

template <class T>
FutureHandle choose_tiles(CudaContext& context, const char* call, const DotProblem& problem, const Delivery& delivery) {
    constexpr int each = parts_in<T>;
    using Thin = RegisterTile<each, 8, 1>;
    using Square = RegisterTile<each, 4, 4>;
    using Small = TensorTile<each, 16, 16>;
    using Large = TensorTile<each, 32, 32 / each>;

    TilePlan plan{{problem.xs, 0, 0}, {problem.ys, problem.first_y(), 0}, 0, 0};
    if (problem.ys > problem.xs) std::swap(plan.rows, plan.columns);
    const auto launch = [&]<class Tile>(Tile /*kind*/, bool keeps_panels = false) {
        return launch_tiles<T, Tile>(context, call, problem, keeps_panels ? plan : with_full_panels<Tile>(plan),
                                     delivery);
    };
    if (plan.columns.count == 1) return launch(Thin{});
    if (is_short_for<Square>(plan, problem.n * each, 16)) return launch(Square{}, true);
    if (plan.rows.count <= 4 ||
        context.architecture_of(call, reinterpret_cast<const void*>(&tile_kernel<T, Small>)) < 80) {
        return launch(Square{});
    }
    if (is_short_for<Small>(plan, problem.n * each, 256)) return launch(Small{}, true);
    if constexpr (Complex<T>) {
        const auto* const staged = reinterpret_cast<const void*>(&tile_kernel<T, StagedTile>);
        if (plan.columns.count > StagedTile::side / 2 &&
            context.allow_most_shared(call, staged) >= StagedTile::shared_bytes) {
            plan.rows.shift = 1;
            plan.columns.shift = 2;
            return launch(StagedTile{}, true);
        }
    }
    return plan.columns.count <= 16 ? launch(Small{}) : launch(Large{});
}

}  // namespace

FutureHandle multiply_tiles(CudaContext& context, const char* call, Type type, const DotProblem& problem,
                            const Delivery& delivery) {
    if (type == Type::complex64) return choose_tiles<std::complex<float>>(context, call, problem, delivery);
    if (type == Type::complex128) return choose_tiles<std::complex<double>>(context, call, problem, delivery);
    return (type == Type::float32 ? choose_tiles<float> : choose_tiles<double>)(context, call, problem, delivery);
}

}  // namespace sumac::detail
