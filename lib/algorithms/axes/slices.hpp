// Slice sums, and the checks ahead of sums by segment and by key, written once for both back ends.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/ops/table.hpp>
#include <sumac/slices.hpp>

#include "algorithms/dispatch.hpp"
#include "algorithms/elements.hpp"
#include "algorithms/segments/segments.hpp"

namespace sumac::detail {

/// A group is a slice, whose sites lie in runs of `run`. Between two of its runs are those of the other slices.
template <Real T>
struct SliceTable {
    const T* field;
    std::int64_t sites;
    std::int64_t run;
    Divisor by_run;
    std::int64_t gap;
    std::int64_t width;

    struct Column : TableColumn {
        const T* first;
        Divisor by_run;
        std::int64_t gap;
        std::int64_t width;

        SUMAC_HOST_DEVICE T operator()(std::int64_t i) const {
            // A slice has at most 2^32 sites, and a site at most 2^24 reals.
            const std::uint64_t along =
                std::uint64_t{static_cast<std::uint32_t>(i)} * static_cast<std::uint32_t>(width);
            return first[along + (static_cast<std::uint32_t>(by_run.into(static_cast<std::uint32_t>(i))) * gap)];
        }
    };

    [[nodiscard]] SUMAC_HOST_DEVICE Column column(std::int64_t slice, int k) const {
        return {{sites}, sites == 0 ? field : field + (slice * run * width) + k, by_run, gap, width};
    }
};

/// This rank's part of a call whose destination has room for `all_results`.
template <class T, Accuracy A, class Context>
FutureHandle sum_slices(Context& context, const char* call, const VectorView& origin, std::span<const Axis> axes,
                        std::int64_t axis, std::int64_t all_results, const Destination& destination) {
    const VectorView field = spanning_dense(call, origin, axes);
    std::int64_t slices = axes[axis].extent;
    const std::int64_t sites = field.size == 0 ? 0 : field.size / (slices * axes.back().extent);
    require_within(call, "the number of sites in a slice", sites, 0, std::int64_t{1} << 32);
    context.require_accessible(call, field);
    const Destination parts = destination.in_parts<T>(context, call, all_results);
    parts.require_apart_from(call, field);

    std::int64_t width = axes.back().extent * parts_in<T>;
    std::int64_t run = 1;
    for (std::size_t k = axis + 1; k + 1 < axes.size() && sites != 0; ++k) run *= axes[k].extent;
    if (run == 1) {
        // The slices are neighbours in memory, and read best as the components of one.
        width *= std::exchange(slices, 1);
        run = std::max<std::int64_t>(sites, 2);
    }
    const SliceTable<RealOf<T>> table{reals<T>(field), sites, run, Divisor{run}, (slices - 1) * run * width, width};
    const TableShape shape{.groups = slices, .width = width, .n = sites, .side_by_side = 32};
    return reduce_table(context, call, shape, Sum<double, A>{}, table, parts);
}

template <Backend B, class T>
FutureHandle CompiledSlices<B, T>::slice_sums(Reducer<B>& reducer, const VectorView& origin, std::span<const Axis> axes,
                                              std::int64_t axis, Slab slab, const Request& request) {
    const char* const call = "slice_sums";
    const std::int64_t slices = axes[axis].extent;
    const std::int64_t components = axes.back().extent;
    require_within(call, "the number of slices", slab.whole, 0, most_results);
    require_within(call, "the number of components", components, 0, most_results);
    require_within(call, "the number of sums", slab.whole * components, 0, most_results / parts_in<T>);
    const std::int64_t width = components * parts_in<T>;
    const bool fits = slab.first >= 0 && slices >= 0 && slab.first <= slab.whole - slices;
    const InOrder layout{slab.whole * width, fits ? slab.first * width : 0};
    return with_accuracy(request.accuracy, [&](auto accuracy) {
        constexpr Accuracy chosen = decltype(accuracy)::value;
        const auto here = [&](const Destination& to) {
            if (!fits || (reducer.ranks() == 1 && slices != slab.whole)) {
                throw InvalidArgument{call,
                                      text("a slab of ", slices, " slices from number ", slab.first,
                                           fits ? " on the only rank is not all of " : " does not fit ", slab.whole)};
            }
            return sum_slices<T, chosen>(reducer.context(), call, origin, axes, axis, slab.whole * components, to);
        };
        return over_ranks(reducer, call, Sum<double, chosen>{}, request.destination, here, layout);
    });
}

/// Checks the arrays of a call with `count` results, and returns its destination as an array of doubles.
template <class T, class Context>
Destination require_arrays(const Context& context, const char* call, const VectorView& values, const Indices& indices,
                           std::int64_t count, const Destination& destination) {
    const Destination parts = destination.in_parts<T>(context, call, count);
    for (const VectorView& array : {values, indices.array}) {
        context.require_accessible(call, array);
        parts.require_apart_from(call, array);
    }
    return parts;
}

template <Backend B, class T>
FutureHandle CompiledSlices<B, T>::segmented_sums(Reducer<B>& reducer, const VectorView& values, const Indices& offsets,
                                                  const Request& request) {
    using Problem = Segments<RealOf<T>>;
    require_within(Problem::call, "the number of offsets", offsets.array.size, 1, (most_results / parts_in<T>)+1);
    const Problem segments{reals<T>(values), values.size, parts_in<T>, IndexReader{offsets}, offsets.array.size - 1};
    const auto here = [&](const Destination& to) {
        const Destination parts =
            require_arrays<T>(reducer.context(), Problem::call, values, offsets, segments.count, to);
        if (segments.count == 0) return reducer.context().queue().nothing(Problem::call);
        return sum_segments(reducer.context(), segments, request.accuracy, parts);
    };
    return with_accuracy(request.accuracy, [&](auto accuracy) {
        return over_ranks(reducer, Problem::call, Sum<double, decltype(accuracy)::value>{}, request.destination, here,
                          InOrder{segments.count * parts_in<T>});
    });
}

template <Backend B, class T>
FutureHandle CompiledSlices<B, T>::keyed_sums(Reducer<B>& reducer, const VectorView& values, const Indices& keys,
                                              std::int64_t count, const Request& request) {
    using Problem = Keyed<RealOf<T>>;
    require_within(Problem::call, "count", count, 0, Problem::most_sums / parts_in<T>);
    const auto here = [&](const Destination& to) {
        require_same_size(Problem::call, values, keys.array);
        const Destination parts = require_arrays<T>(reducer.context(), Problem::call, values, keys, count, to);
        if (count == 0 && values.size != 0) throw InvalidArgument{Problem::call, bad_key(0, count)};
        if (count == 0) return reducer.context().queue().nothing(Problem::call);
        return sum_by_key(reducer.context(),
                          Problem{reals<T>(values), values.size, parts_in<T>, IndexReader{keys}, count}, parts);
    };
    return over_ranks(reducer, Problem::call, KeyedSum{}, request.destination, here, InOrder{count * parts_in<T>});
}

}  // namespace sumac::detail
