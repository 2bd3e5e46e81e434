// The size, box and centroid of each cluster, from integers, which give the same result in any order.
#pragma once

#include <cstdint>

#include <cuda/std/array>

#include <sumac/clusters.hpp>
#include <sumac/detail/ops/rounding.hpp>

#include "algorithms/clusters/arcs.hpp"

namespace sumac::detail {

/// It starts as zeros.
template <int Rank>
struct ShapeSums {
    cuda::std::array<Span, Rank> spans;
    cuda::std::array<std::uint64_t, Rank + 1> sums;  // of the coordinates, and then the size
};

template <int Rank>
struct GatherShapes : Measure {
    using Total = ShapeSums<Rank>;
    using Coordinates = cuda::std::array<std::uint32_t, Rank>;

    static constexpr int fields = 2 * Rank;

    Arcs arcs;
    Total* totals;

    [[nodiscard]] SUMAC_HOST_DEVICE Coordinates term(Key key, const SiteCursor& at) const {
        Coordinates site;
        for (int axis = 0; axis < Rank; ++axis) site[axis] = arcs.unrolled(key.cluster, axis, at.place[axis]);
        return site;
    }

    SUMAC_HOST_DEVICE static void add(Key /*key*/, Total& total, const Coordinates& site) {
        ++total.sums[Rank];
        for (int axis = 0; axis < Rank; ++axis) {
            total.spans[axis].merge(Span::of(site[axis]));
            total.sums[axis] += site[axis];
        }
    }

    SUMAC_HOST_DEVICE static void merge(Key /*key*/, Total& total, const Total& other) {
        for (int axis = 0; axis < Rank; ++axis) total.spans[axis].merge(other.spans[axis]);
        for (int k = 0; k <= Rank; ++k) total.sums[k] += other.sums[k];
    }

#if __CUDA_ARCH__ >= 800
    /// Gives every lane the total of a warp's stretches.
    __device__ static void join_warp(Total& total) {
        for (int axis = 0; axis < Rank; ++axis) {
            Span& span = total.spans[axis];
            span = {__reduce_max_sync(~0U, span.begin_inverted), __reduce_max_sync(~0U, span.end)};
            const auto low = static_cast<std::uint32_t>(total.sums[axis] % (1U << 24U));
            const auto high = static_cast<std::uint32_t>(total.sums[axis] >> 24U);
            total.sums[axis] = __reduce_add_sync(~0U, low) + (std::uint64_t{__reduce_add_sync(~0U, high)} << 24U);
        }
        total.sums[Rank] = __reduce_add_sync(~0U, static_cast<std::uint32_t>(total.sums[Rank]));
    }
#endif

    /// Flushes one end of a span and one sum. Atomics of neighbouring lanes on neighbouring words cost little more than
    /// one.
    SUMAC_HOST_DEVICE void flush_field(Key key, const Total& total, int field) const {
        Total& shared = totals[key.cluster];
        const Span& own = total.spans[field / 2];
        Span& span = shared.spans[field / 2];
        raise_atomically(field % 2 == 0 ? span.begin_inverted : span.end,
                         field % 2 == 0 ? own.begin_inverted : own.end);
        if (field <= Rank) add_atomically(shared.sums[field], total.sums[field]);
    }

    SUMAC_HOST_DEVICE void flush(Key key, const Total& total) const {
        for (int field = 0; field < fields; ++field) flush_field(key, total, field);
    }
};

template <int Rank>
struct FinishShape {
    Arcs arcs;
    const ShapeSums<Rank>* totals;

    SUMAC_HOST_DEVICE ClusterShape<Rank> operator()(std::int64_t cluster) const {
        const ShapeSums<Rank>& total = totals[cluster];
        const std::uint64_t size = total.sums[Rank];
        ClusterShape<Rank> shape{static_cast<std::int64_t>(size), {}, {}, {}};
        for (int k = 0; k < Rank; ++k) {
            const int axis = Rank - 1 - k;
            const Span span = total.spans[axis];
            const std::uint64_t sum = total.sums[axis];
            const std::uint64_t whole_turn = size * arcs.extents[axis];
            const auto mean = static_cast<double>(sum < whole_turn ? sum : sum - whole_turn) / size;
            const double centroid = mean == arcs.extents[axis] ? 0 : mean;  // which only a rounding can reach
            shape.begin[k] = static_cast<std::int32_t>(span.begin());
            shape.end[k] = static_cast<std::int32_t>(span.end);
            shape.centroid[k] = arcs.has_centroid(cluster, axis) ? one_nan(centroid) : infinite_sum(true, true);
        }
        return shape;
    }
};

}  // namespace sumac::detail
