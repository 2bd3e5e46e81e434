// Chooses the tiles and the grid of a fusion, and compiles its kernels.
#include <algorithm>
#include <cstdint>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/cuda/finish.cuh>
#include <sumac/detail/cuda/table_engine.cuh>

#include "algorithms/fuse/kernel.cuh"

namespace sumac::detail {
namespace {

/// Its choices depend on the plan's shape and the kind of GPU alone, which fixes the order of a sum.
template <Real T, Accuracy A>
class Tiler {
    using Value = RestValue<Sum<double, A>>;
    static constexpr bool exact = A == Accuracy::exact;
    static constexpr std::int64_t block_warps = fuse_threads<A> / 32;

public:
    /// A block may have `room` bytes of dynamic shared memory.
    Tiler(const CudaContext& context, const Plan& plan, std::int64_t room)
        : context_{context}, plan_{plan}, room_{room} {
        choose_group();
        choose_tile();
        choose_blocks();
    }

    FusionTiling tiling{};
    std::int64_t groups = 0;

    [[nodiscard]] std::size_t shared_bytes() const {
        return tiling.warps_offset + (std::size_t{tiling.warps} * tiling.warp_bytes);
    }

private:
    void choose_group() {
        // Four sums with a column for each lane.
        constexpr auto most_column_bytes = static_cast<std::int64_t>(shared_column_bytes(4, 32));
        tiling.columns = exact ? columns_within(sums_, std::min(room_ / 3, most_column_bytes)) : 0;
        tiling.group = 1;
        if (plan_.is_interleaved) {
            const std::uint32_t most = std::min(exact ? tiling.columns : 32, Plan::most_width / std::max(sums_, 1U));
            tiling.group = cuda::ceil_div(plan_.members, cuda::ceil_div(plan_.members, most));
        }
        groups = cuda::ceil_div(plan_.members, tiling.group);
        tiling.rows = 32 / tiling.group;
        tiling.coefficients_offset = exact ? column_bytes(sums_, tiling.columns) : 0;
        tiling.warps_offset =
            tiling.coefficients_offset +
            (cuda::ceil_div(sizeof(Parts<T>) * plan_.coefficient_count * tiling.group, sizeof(uint4)) * sizeof(uint4));
    }

    /// Long vectors get longer tiles, which keep more loads in flight. Short ones are spread over the multiprocessors.
    void choose_tile() {
        constexpr std::int64_t enough_bytes = 4096;
        constexpr std::int64_t fewest_warps = 4;
        const std::int64_t round_reals = WarpTile<T>::round_reals * 32;
        const std::int64_t round_bytes = plan_.staged_bytes * round_reals;
        const std::int64_t round_elements = WarpTile<T>::round_reals / plan_.parts * std::int64_t{tiling.rows};
        const std::int64_t room = room_ - tiling.warps_offset;
        const std::int64_t rounds = pieces_of(plan_.n, round_elements);
        tiling.rounds = std::max<std::int64_t>(
            std::min({rounds * groups / (multiprocessors_ * fuse_resident_threads / 32), pieces_of(rounds, block_warps),
                      std::min(enough_bytes, room / block_warps) / round_bytes}),
            1);
        tiling.tile_elements = tiling.rounds * round_elements;
        tiling.tile_reals = tiling.rounds * round_reals;
        tiling.warp_bytes = (tiling.rounds * round_bytes) + (exact ? 0 : sizeof(Value) * sums_ * 32);
        const std::int64_t tiles_each = pieces_of(pieces_of(rounds, tiling.rounds) * groups, multiprocessors_);
        tiling.warps = std::min({block_warps, std::max(tiles_each, fewest_warps), room / tiling.warp_bytes});
    }

    /// Each block lengthens the last-block step, most of all with exact sums. But long vectors are written faster by
    /// many short-lived blocks.
    void choose_blocks() {
        constexpr std::int64_t most_waves = exact ? 1 : 16;
        constexpr std::int64_t driver_bytes = 1024;  // of each block's shared memory
        const std::int64_t limit = context_.shared_limit() + driver_bytes;
        const std::int64_t block_bytes = static_cast<std::int64_t>(shared_bytes()) + limit - room_;
        const std::int64_t resident =
            multiprocessors_ * std::min<std::int64_t>(limit / block_bytes, fuse_resident_threads / fuse_threads<A>);
        const std::int64_t block_elements = std::int64_t{tiling.tile_elements} * tiling.warps;
        const std::int64_t most = pieces_of(plan_.n, block_elements);
        const std::int64_t waves = std::clamp<std::int64_t>(most * groups / (2 * resident), 1, most_waves);
        const std::int64_t blocks = std::min<std::int64_t>(blocks_for_each(groups, resident * waves, most), UINT16_MAX);
        // The fewest that need no more tiles each.
        tiling.blocks = cuda::ceil_div(most, cuda::ceil_div(most, blocks));
        tiling.step = tiling.blocks * block_elements;
        tiling.fan_in = fan_in_for<Value>(tiling.blocks, std::max(tiling.group * sums_, 1U), fuse_threads<A>);
    }

    const CudaContext& context_;
    const Plan& plan_;
    std::int64_t room_;
    std::int64_t multiprocessors_ = context_.multiprocessors();
    std::uint32_t sums_ = plan_.sum_count;
};

template <Real T, Accuracy A>
FutureHandle launch(CudaContext& context, const char* call, const Plan& plan, const Summing& summing) {
    const auto kernel = &fuse_kernel<T, A>;
    const Tiler<T, A> tiler{context, plan, context.allow_most_shared(call, reinterpret_cast<const void*>(kernel))};
    FusionTiling tiling = tiler.tiling;
    tiling.unrounded = summing.unrounded;
    tiling.layout = summing.layout;
    const std::int64_t groups = tiler.groups;
    const auto start = [&](const WideWriter& writer) {
        context.start(call, kernel,
                      {.blocks = groups,
                       .threads = fuse_threads<A>,
                       .shared_bytes = tiler.shared_bytes(),
                       .dependent_launch = true,
                       .rows = tiling.blocks},
                      writer, tiling, plan);
    };
    if (plan.sum_count == 0) {
        start({});
        return {};
    }
    const std::size_t partials = tiling.blocks > 1 ? groups * tiling.blocks : 0;
    const ScratchSizes scratch{
        .counters = partials,
        .partial_bytes = partials * tiling.group * plan.sum_count * sizeof(RestValue<Sum<double, A>>)};
    const std::int64_t records = summing.layout.records;
    LaunchRequest request = with_rounding<A>(summing.unrounded, [&]<class Op>(Op /*op*/) {
        return wide_request<Op>(call, records, summing.layout.results(), summing.delivery, scratch, records);
    });
    request.has_side_effects = request.has_side_effects || plan.stores != 0;
    // Several blocks release their writes to the device as they arrive at the counter, and a lone one would not.
    request.fences = plan.stores != 0 && tiling.blocks == 1;
    return context.queue().launch_wide(request, groups, start);
}

}  // namespace

FutureHandle run_plan(CudaContext& context, const char* call, const Plan& plan, const Summing& summing) {
    const Accuracy accuracy = plan.sum_count == 0 ? Accuracy::double_precision : summing.accuracy;
    return with_accuracy(accuracy, [&](auto chosen) {
        constexpr Accuracy kind = decltype(chosen)::value;
        return (plan.in_double ? launch<double, kind> : launch<float, kind>)(context, call, plan, summing);
    });
}

#define SUMAC_GLOBAL_KERNEL(Op, accuracy)                                                               \
    template void start_global_kernel(CudaContext&, const char*, const Op<double, Accuracy::accuracy>&, \
                                      const FusionLayout&, const GlobalStep&, std::int64_t)
SUMAC_GLOBAL_KERNEL(Sum, double_precision);
SUMAC_GLOBAL_KERNEL(Sum, double_double);
SUMAC_GLOBAL_KERNEL(Sum, exact);
SUMAC_GLOBAL_KERNEL(UnroundedSum, double_double);
SUMAC_GLOBAL_KERNEL(UnroundedSum, exact);

}  // namespace sumac::detail
