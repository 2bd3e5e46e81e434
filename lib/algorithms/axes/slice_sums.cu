// Sums over the slices of a lattice, as a table with a group for each slice.
#include <algorithm>
#include <cstdint>
#include <utility>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/ops/table.hpp>
#include <sumac/slices.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/vectors.hpp"
#include "base/grid.hpp"
#include "base/text.hpp"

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

/// Starts this rank's part.
template <class Op>
FutureHandle sum_slices(const Call& call, const ArrayView& field, std::size_t axis, const Op& op,
                        const Delivery& delivery) {
    const VectorView values = spanning_dense(call.name, field);
    const std::int64_t components = field.extent(field.rank - 1);
    std::int64_t slices = field.extent(axis);
    const std::int64_t sites = values.size == 0 ? 0 : values.size / (slices * components);
    require_within(call.name, "the number of sites in a slice", sites, 0, std::int64_t{1} << 32);
    call.context.require_readable(call.name, values);
    delivery.require_apart_from(call.name, values);

    return with_parts(call, values, [&]<class T>(Tag<T>, int parts) {
        std::int64_t width = components * parts;
        std::int64_t run = 1;
        for (std::size_t k = axis + 1; k + 1 < field.rank && sites != 0; ++k) run *= field.extent(k);
        if (run == 1) {
            // The slices are neighbours in memory, and read best as the components of one.
            width *= std::exchange(slices, 1);
            run = std::max<std::int64_t>(sites, 2);
        }
        const SliceTable<T> table{elements<T>(values), sites, run, Divisor{run}, (slices - 1) * run * width, width};
        const TableShape shape{.groups = slices, .width = width, .n = sites, .side_by_side = 32};
        return with_backend(
            call, [&](auto& context) { return reduce_table(context, call.name, shape, op, table, delivery); });
    });
}

FutureHandle entry::slice_sums(const Call& call, const ArrayView& field, std::int64_t axis, std::optional<Slab> slab) {
    require_rank(call.name, field, 2, ArrayView::most_axes);
    const int parts = require_type(call.name, field.origin, scalar_types).parts;
    if (axis < 0 || axis >= static_cast<std::int64_t>(field.rank) - 1) {
        throw InvalidArgument{call.name,
                              text("axis is ", axis, "; it must lie from 0 to ", field.rank - 2,
                                   ", since the last axis holds the components of a site, even if there is only one")};
    }
    const std::int64_t slices = field.extent(axis);
    const std::int64_t components = field.extent(field.rank - 1);
    const Slab mine = slab.value_or(Slab{0, slices});
    require_within(call.name, "the number of slices", mine.whole, 0, most_results);
    require_within(call.name, "the number of components", components, 0, most_results);
    require_within(call.name, "the number of sums", mine.whole * components, 0, most_results / parts);
    const std::int64_t width = components * parts;
    const bool fits = mine.first >= 0 && slices >= 0 && mine.first <= mine.whole - slices;

    return with_accuracy(call.accuracy, [&](auto accuracy) {
        const Sum<double, decltype(accuracy)::value> op;
        const auto start = [&](const Delivery& delivery) {
            if (!fits || (call.exchange == nullptr && slices != mine.whole)) {
                throw InvalidArgument{call.name,
                                      text("a slab of ", slices, " slices from number ", mine.first,
                                           fits ? " on the only rank is not all of " : " does not fit ", mine.whole)};
            }
            return sum_slices(call, field, axis, op, delivery);
        };
        return run_reduction(call, op, start,
                             InOrder{mine.whole * width, fits ? mine.first * width : 0, parts, components});
    });
}

}  // namespace sumac::detail
