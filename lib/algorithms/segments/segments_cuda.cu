// Launches a sum by segment on the GPU: one kernel, and behind brackets a second in case they leave a sum undecided.
#include <algorithm>
#include <cstdint>

#include "algorithms/segments/exact_kernel.cuh"
#include "algorithms/segments/warp_kernel.cuh"

namespace sumac::detail {

template <Real T>
FutureHandle sum_segments(CudaContext& context, const Call& call, const ManySums& many, const Segments<T>& segments,
                          const Delivery& delivery) {
    const auto blocks_for = [&](std::int64_t overhead, std::int64_t least, int resident) {
        return std::min(pieces_of(segments.n + (segments.count * overhead), least),
                        std::int64_t{resident} * context.multiprocessors());
    };
    const Totals totals = many.totals(call.accuracy, delivery);
    const bool has_first = totals != Totals::superaccumulators;
    const bool has_second = !has_first || (totals == Totals::brackets && !delivery.records);
    const std::int64_t blocks =
        has_first ? blocks_for(WarpPieces::overhead, WarpPieces::least_piece * WarpPieces::warps, WarpPieces::resident)
                  : 0;
    const std::int64_t exact_blocks =
        has_second ? blocks_for(ExactPieces::overhead, ExactPieces::least_piece, ExactPieces::resident) : 0;

    // Both kernels have one tag, so the second's counters follow the first's, and the one for `Undecided`.
    const std::size_t first_counters = writer_counters + 1;
    const ScratchSizes scratch{.counters = first_counters + 1 + ExactPieces::counters(exact_blocks),
                               .partial_bytes = 2 * blocks * 2 * sizeof(OpenSum<Bracket>),
                               .exact_sums = ExactPieces::places(exact_blocks)};
    // The host must see no result before every block has checked its offsets.
    LaunchRequest request = flagged_request(
        call.name, segments.count * segments.parts * many.bytes_each(call.accuracy, delivery), delivery, scratch);
    request.input_error = many.input_error;
    return context.queue().launch_wide(request, 1, [&](const WideWriter& writer) {
        const Undecided undecided{.any = has_first && has_second ? writer.params.counters + first_counters : nullptr};
        if (has_first) {
            context.start(call.name, totals == Totals::plain ? &warp_kernel<PlainSum, T> : &warp_kernel<Bracket, T>,
                          {blocks, WarpPieces::threads, 0, true}, writer, undecided, segments);
        }
        if (!has_second) return;
        WideWriter second = writer;
        second.params.counters += first_counters + 1;
        context.start(call.name, &exact_segment_kernel<T>,
                      {exact_blocks, WideTile::threads, WideTile::shared_bytes<ExactSegmentSum>, true}, second,
                      undecided, segments);
    });
}

template FutureHandle sum_segments(CudaContext&, const Call&, const ManySums&, const Segments<float>&, const Delivery&);
template FutureHandle sum_segments(CudaContext&, const Call&, const ManySums&, const Segments<double>&,
                                   const Delivery&);

}  // namespace sumac::detail
