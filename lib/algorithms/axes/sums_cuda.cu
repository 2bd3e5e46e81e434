// Launches a sum over axes on the GPU: one kernel, and behind brackets a second for what they leave undecided.
#include <algorithm>
#include <cstdint>
#include <optional>

#include "algorithms/axes/exact_cuda.cuh"
#include "algorithms/axes/tile_kernel.cuh"

namespace sumac::detail {
namespace {

struct Launch {
    CudaContext& context;
    const char* call;
    const LoopNest& nest;
    const Delivery& delivery;
    std::size_t bytes_each;

    [[nodiscard]] LaunchRequest request(const ScratchSizes& scratch) const {
        return wide_request(call, nest.results, bytes_each, delivery, scratch);
    }

    [[nodiscard]] FutureHandle in_superaccumulators() const {
        const ExactLaunch exact{context, nest};
        return context.queue().launch_wide(request(exact.scratch()), exact.writers(),
                                           [&](const WideWriter& writer) { exact.start(context, call, writer, {}); });
    }

    /// `start(writer, undecided, blocks)` queues the first kernel, whose partials have `value_bytes` for each result.
    [[nodiscard]] FutureHandle in_tiles(
        const TilePlan& plan, std::int64_t resident, std::size_t value_bytes, bool may_be_undecided,
        FunctionRef<void(const WideWriter&, const Undecided&, std::int64_t)> start) const {
        const TileShape& shape = plan.shape;
        const std::int64_t writers = shape.shares > 1 ? plan.tiles : std::min(plan.tiles, resident);
        const std::size_t partials = shape.shares > 1 ? writers * shape.shares : 0;
        std::optional<ExactLaunch> exact;
        if (may_be_undecided) exact.emplace(context, nest);
        ScratchSizes scratch = exact ? exact->scratch() : ScratchSizes{};
        const std::size_t places = scratch.exact_sums;
        scratch.partial_bytes = std::max(scratch.partial_bytes, partials * shape.width() * value_bytes);
        // The second kernel has the same tag, so its counters follow the first's, and the one for `Undecided`.
        scratch.counters += partials + 1 + writer_counters;
        scratch.exact_sums += exact ? Undecided::room_for(nest.results) : 0;
        return context.queue().launch_wide(request(scratch), writers, [&](const WideWriter& writer) {
            Word* const spare = writer.params.counters + writer_counters + partials;
            Undecided undecided;
            if (exact)
                undecided = {reinterpret_cast<std::uint32_t*>(writer.params.sums + (places * limb_count)), spare};
            start(writer, undecided, writers * shape.shares);
            if (!exact) return;
            WideWriter second = writer;
            second.params.counters = spare + 1;
            if (writer.shares_entry()) second.sharing_blocks = static_cast<std::uint32_t>(exact->writers());
            exact->start(context, call, second, undecided);
        });
    }

    template <class Stored, class Total, Terms Kind, bool IsShort = false>
    [[nodiscard]] FutureHandle with_kernel() const {
        using Kernel = TileKernel<Stored, Total, Kind, IsShort>;
        if constexpr (!IsShort && Real<Stored>) {
            if (nest.terms != 0 && nest.terms <= TileKernel<Stored, Total, Kind, true>::steps)
                return with_kernel<Stored, Total, Kind, true>();
        }
        const std::int64_t resident = std::int64_t{context.multiprocessors()} * Kernel::resident;
        using Sum = Counted<typename Kernel::Total>;
        constexpr bool is_complex = Kind == Terms::complex_products;
        TilePlan plan = is_complex ? TilePlan{nest.without_parts(), Kernel::steps, resident}
                                   : TilePlan{nest, Kernel::steps, resident};
        plan.shape.fan_in = fan_in_for<Sum>(plan.shape.shares, plan.shape.width(), TileShape::threads);
        TileArguments<Stored> arguments{plan, nest};
        const bool is_aligned =
            !is_complex || reinterpret_cast<std::uintptr_t>(delivery.address) % sizeof(double2) == 0;
        if (!delivery.to_host && !delivery.records && nest.summands.format.is_plain_double() && is_aligned)
            arguments.doubles = static_cast<std::uint64_t*>(delivery.address);
        return in_tiles(plan, resident, sizeof(Sum), std::is_same_v<Total, Bracket> && !delivery.records,
                        [&](const WideWriter& writer, const Undecided& undecided, std::int64_t blocks) {
                            context.start(call, &axes_kernel<Kernel, TileArguments<Stored>>,
                                          {blocks, TileShape::threads, 0, true}, writer, undecided, arguments);
                        });
    }
};

}  // namespace

FutureHandle sum_loops(CudaContext& context, const Call& call, const ManySums& many, const LoopNest& nest,
                       const Delivery& delivery) {
    const Launch launch{context, call.name, nest, delivery, many.bytes_each(call.accuracy, delivery)};
    const Totals totals = many.totals(call.accuracy, delivery);
    if (totals == Totals::superaccumulators) return launch.in_superaccumulators();
    return with_total_and_terms(totals, nest.summands.terms, [&]<class Total>(Total, auto kind) {
        constexpr Terms terms = decltype(kind)::value;
        if constexpr (!std::is_same_v<Total, SignedTotal>) {
            if (CompactIndexing<double>::suits(nest)) return launch.with_kernel<double, Total, terms>();
            if (CompactIndexing<float>::suits(nest)) return launch.with_kernel<float, Total, terms>();
        }
        return launch.with_kernel<AnyStored, Total, terms>();
    });
}

}  // namespace sumac::detail
