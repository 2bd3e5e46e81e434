// Checks a call to `segmented_sums`, and runs it on the CPU, where each segment is a group of a table.
#include <sumac/reduce.hpp>

#include "algorithms/segments/segments.hpp"

namespace sumac::detail {

template <Real T>
FutureHandle sum_segments(CpuContext& context, const Call& call, const Segments<T>& segments,
                          const Delivery& delivery) {
    for (std::int64_t place = 0; place <= segments.count; ++place) {
        if (!segments.is_valid_offset(place))
            throw InvalidArgument{call.name, bad_offset(reported_place(place), segments.n)};
    }
    const std::int64_t summed = segments.offsets[segments.count] - segments.offsets[0];
    const TableShape shape{
        .groups = segments.count, .width = segments.parts, .n = summed / segments.count, .side_by_side = 2};
    return with_accuracy(call.accuracy, [&](auto chosen) {
        return reduce_table(context, call.name, shape, Sum<double, decltype(chosen)::value>{}, segments, delivery);
    });
}

FutureHandle entry::segmented_sums(const Call& call, const VectorView& values, const VectorView& offsets) {
    return with_parts(call, values, [&]<class T>(Tag<T>, int parts) {
        const IndexReader reader{call.name, offsets};
        require_within(call.name, "the number of offsets", offsets.size, 1, (most_results / parts) + 1);
        const Segments<T> segments{static_cast<const T*>(values.data), values.size, parts, reader, offsets.size - 1};
        const auto start = [&](const Delivery& delivery) {
            require_inputs(call, values, offsets, delivery);
            if (segments.count == 0) return call.context.queue().nothing(call.name);
            return with_backend(call, [&](auto& context) { return sum_segments(context, call, segments, delivery); });
        };
        return with_accuracy(call.accuracy, [&](auto accuracy) {
            return run_reduction(call, Sum<double, decltype(accuracy)::value>{}, start,
                                 InOrder{segments.count * parts, 0, parts});
        });
    });
}

}  // namespace sumac::detail
