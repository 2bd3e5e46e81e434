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
    struct Along {
        Span span;
        std::uint64_t sum;
    };

    cuda::std::array<Along, Rank> axes;
    std::uint64_t size;
};

template <int Rank>
struct GatherShapes : Measure {
    using Total = ShapeSums<Rank>;
    using Coordinates = cuda::std::array<std::uint32_t, Rank>;

    Arcs arcs;
    Total* totals;

    [[nodiscard]] SUMAC_HOST_DEVICE Coordinates term(Key key, const SiteCursor& at) const {
        Coordinates site;
        for (int axis = 0; axis < Rank; ++axis) site[axis] = arcs.unrolled(key.cluster, axis, at.place[axis]);
        return site;
    }

    SUMAC_HOST_DEVICE static void add(Key key, Total& total, const Coordinates& site) {
        Total one{{}, 1};
        for (int axis = 0; axis < Rank; ++axis) one.axes[axis] = {Span::of(site[axis]), site[axis]};
        merge(key, total, one);
    }

    SUMAC_HOST_DEVICE static void merge(Key /*key*/, Total& total, const Total& other) {
        total.size += other.size;
        for (int axis = 0; axis < Rank; ++axis) {
            total.axes[axis].span.merge(other.axes[axis].span);
            total.axes[axis].sum += other.axes[axis].sum;
        }
    }

    SUMAC_HOST_DEVICE void flush(Key key, const Total& total) const {
        Total& shared = totals[key.cluster];
        add_atomically(shared.size, total.size);
        for (int axis = 0; axis < Rank; ++axis) {
            const auto& [span, sum] = total.axes[axis];
            raise_atomically(shared.axes[axis].span.begin_inverted, span.begin_inverted);
            raise_atomically(shared.axes[axis].span.end, span.end);
            if (sum != 0) add_atomically(shared.axes[axis].sum, sum);
        }
    }
};

template <int Rank>
struct FinishShape {
    Arcs arcs;
    const ShapeSums<Rank>* totals;

    SUMAC_HOST_DEVICE ClusterShape<Rank> operator()(std::int64_t cluster) const {
        const ShapeSums<Rank>& total = totals[cluster];
        ClusterShape<Rank> shape{static_cast<std::int64_t>(total.size), {}, {}, {}};
        for (int k = 0; k < Rank; ++k) {
            const int axis = Rank - 1 - k;
            const auto& [span, sum] = total.axes[axis];
            const std::uint64_t whole_turn = total.size * arcs.extents[axis];
            const auto centroid = static_cast<double>(sum < whole_turn ? sum : sum - whole_turn) / total.size;
            shape.begin[k] = static_cast<std::int32_t>(span.begin());
            shape.end[k] = static_cast<std::int32_t>(span.end);
            shape.centroid[k] = arcs.has_centroid(cluster, axis) ? one_nan(centroid) : infinite_sum(true, true);
        }
        return shape;
    }
};

}  // namespace sumac::detail
