// Sums by segment on the CPU, where each segment is a group of a table.
#include <sumac/reduce.hpp>

#include "algorithms/segments/segments.hpp"

namespace sumac::detail {

template <Real T>
FutureHandle sum_segments(CpuContext& context, const Segments<T>& segments, Accuracy accuracy,
                          const Destination& destination) {
    for (std::int64_t place = 0; place <= segments.count; ++place) {
        if (!segments.is_sound(place))
            throw InvalidArgument{segments.call, bad_offset(reported_place(place), segments.n)};
    }
    const std::int64_t summed = segments.offsets[segments.count] - segments.offsets[0];
    const TableShape shape{
        .groups = segments.count, .width = segments.parts, .n = summed / segments.count, .side_by_side = 2};
    return with_accuracy(accuracy, [&](auto chosen) {
        return reduce_table(context, segments.call, shape, Sum<double, decltype(chosen)::value>{}, segments,
                            destination);
    });
}

template FutureHandle sum_segments(CpuContext&, const Segments<float>&, Accuracy, const Destination&);
template FutureHandle sum_segments(CpuContext&, const Segments<double>&, Accuracy, const Destination&);

}  // namespace sumac::detail
