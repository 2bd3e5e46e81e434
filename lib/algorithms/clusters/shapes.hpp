// The size, box and centroid of each cluster, from integers, which give the same result in any order.
#pragma once

#include <cstdint>

#include <cuda/std/array>

#include <sumac/clusters.hpp>
#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/runtime/atomics.hpp>

#include "algorithms/clusters/walk.hpp"

namespace sumac::detail {

/// It starts as zeros. With a `Rank` of 0 it is just a size.
template <int Rank>
struct ShapeSums {
    struct Along {
        std::uint32_t begin_inverted;
        std::uint32_t end;
        std::uint64_t sum;
    };

    std::uint32_t size;
    cuda::std::array<Along, Rank> axes;

    SUMAC_HOST_DEVICE void add(const Place& place) {
        ++size;
        for (int axis = 0; axis != Rank; ++axis) {
            Along& along = axes[axis];
            if (~place[axis] > along.begin_inverted) along.begin_inverted = ~place[axis];
            if (place[axis] >= along.end) along.end = place[axis] + 1;
            along.sum += place[axis];
        }
    }

    SUMAC_HOST_DEVICE void merge_into(ShapeSums& shared) const {
        constexpr auto relaxed = cuda::memory_order_relaxed;
        DeviceAtomic<std::uint32_t>{shared.size}.fetch_add(size, relaxed);
        for (int axis = 0; axis != Rank; ++axis) {
            DeviceAtomic<std::uint32_t>{shared.axes[axis].begin_inverted}.fetch_max(axes[axis].begin_inverted, relaxed);
            DeviceAtomic<std::uint32_t>{shared.axes[axis].end}.fetch_max(axes[axis].end, relaxed);
            DeviceAtomic<std::uint64_t>{shared.axes[axis].sum}.fetch_add(axes[axis].sum, relaxed);
        }
    }
};

template <int Rank>
struct GatherShapes {
    LabelWalk walk;
    ShapeSums<Rank>* totals;

    SUMAC_HOST_DEVICE void operator()(std::uint32_t begin, std::uint32_t end) const {
        const auto flush = [&](std::uint32_t cluster, const ShapeSums<Rank>& total) {
            total.merge_into(totals[cluster]);
        };
        ClusterCache<ShapeSums<Rank>, decltype(flush)> held{flush};
        walk(begin, end, [&](std::uint32_t cluster, const Place& place) {
            held.update(cluster, [&](ShapeSums<Rank>& total) { total.add(place); });
        });
        held.finish();
    }
};

template <int Rank>
struct FinishShape {
    const ShapeSums<Rank>* totals;

    SUMAC_HOST_DEVICE ClusterShape<Rank> operator()(std::int64_t cluster) const {
        const ShapeSums<Rank>& total = totals[cluster];
        ClusterShape<Rank> shape{total.size, {}, {}, {}};
        for (int k = 0; k < Rank; ++k) {
            const auto& along = total.axes[Rank - 1 - k];
            shape.begin[k] = total.size == 0 ? 0 : static_cast<std::int32_t>(~along.begin_inverted);
            shape.end[k] = static_cast<std::int32_t>(along.end);
            shape.centroid[k] = one_nan(static_cast<double>(along.sum) / total.size);
        }
        return shape;
    }
};

}  // namespace sumac::detail
