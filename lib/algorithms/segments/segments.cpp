// Checks a call to `segmented_sums`.
#include "algorithms/segments/segments.hpp"

namespace sumac::detail {

FutureHandle entry::segmented_sums(const Call& call, const VectorView& values, const VectorView& offsets) {
    return with_parts(call, values, [&]<class T>(Tag<T>, int parts) {
        const IndexReader reader{call.name, offsets};
        require_within(call.name, "the number of offsets", offsets.size, 1, most_terms);
        const ManySums many{
            .sums = (offsets.size - 1) * parts, .parts = parts, .input_error = {bad_offset, values.size}};
        const auto start = [&](const Piece& piece, const Delivery& delivery) {
            if (piece.sums == 0) return call.context.queue().nothing(call.name);
            const Segments<T> segments{static_cast<const T*>(values.data),
                                       values.size,
                                       parts,
                                       reader,
                                       piece.first / parts,
                                       piece.sums / parts};
            return with_backend(call,
                                [&](auto& context) { return sum_segments(context, call, many, segments, delivery); });
        };
        return run_many_sums(
            call, many,
            {[&](const Delivery& delivery) { require_inputs(call, values, offsets, delivery); },
             [&](std::int64_t first, std::int64_t most) { return next_piece(many, first, most); }, start});
    });
}

}  // namespace sumac::detail
