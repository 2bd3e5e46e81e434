// The exact sum of a field over each cluster, in 8 bytes for each site.
//
// A superaccumulator takes 128 cells of 8 bytes. A cluster with that many sites gets one. A smaller one gets a cell for
// each site, which stores its values, in any order, for one thread to add.
#pragma once

#include <cmath>
#include <cstdint>

#include <sumac/clusters.hpp>
#include <sumac/detail/ops/double_double.hpp>
#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/runtime/grid_superaccumulator.hpp>

#include "algorithms/clusters/shapes.hpp"
#include "algorithms/clusters/walk.hpp"

namespace sumac::detail {

/// Reads one part of a real or complex field.
struct FieldReader {
    Pitches values;
    std::uint32_t real_bytes;
    std::uint32_t parts;
    std::uint32_t part;

    SUMAC_HOST_DEVICE double operator()(const Place& place) const {
        const std::int64_t i = ((values.before(place) + place[0]) * parts) + part;
        if (real_bytes == sizeof(float)) return widen(static_cast<const float*>(values.data)[i]);
        return static_cast<const double*>(values.data)[i];
    }
};

/// A sum with no rounding error, for as long as two doubles can hold it. With most fields that is to the end.
struct ShortSum {
    double high;
    double low;

    /// Returns the part of the sum that it has no room for.
    SUMAC_HOST_DEVICE double add(double x) {
        // 2^31 terms below this cannot overflow.
        if (is_nan(x) || ::fabs(x) > 0x1p900) return x;
        const DoubleDouble upper = two_sum(high, x);
        const DoubleDouble lower = two_sum(low, upper.low);
        *this = {upper.high, lower.high};
        return lower.low;
    }
};

/// Sum s is part s mod `parts` of cluster s / `parts`.
struct Cells {
    Limb* cells;
    std::uint32_t* places;  // each sum's limbs, or the cell for its next value
    const ShapeSums<0>* sizes;
    std::uint32_t parts;

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t needed_by(std::uint32_t sum) const {
        const std::uint32_t size = sizes[sum >> (parts - 1)].size;
        return size < limb_count ? size : limb_count;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE GridSuperaccumulator limbs_of(std::uint32_t sum) const {
        return GridSuperaccumulator{cells + places[sum]};
    }
};

/// Allots cells to a range of the sums.
struct AllotCells {
    Cells store;
    ClusterStatus* status;

    SUMAC_HOST_DEVICE void operator()(std::uint32_t begin, std::uint32_t end) const {
        std::uint32_t needed = 0;
        for (std::uint32_t sum = begin; sum < end; ++sum) needed += store.needed_by(sum);
        std::uint32_t place =
            DeviceAtomic<std::uint32_t>{status->cells_taken}.fetch_add(needed, cuda::memory_order_relaxed);
        for (std::uint32_t sum = begin; sum < end; ++sum) {
            store.places[sum] = place;
            place += store.needed_by(sum);
        }
    }
};

struct ClearCells {
    Limb* cells;
    const ClusterStatus* status;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const {
        if (i < status->cells_taken) cells[i] = 0;
    }
};

struct GatherValues {
    LabelWalk walk;
    FieldReader field;
    Cells store;

    SUMAC_HOST_DEVICE void operator()(std::uint32_t begin, std::uint32_t end) const {
        const auto flush = [&](std::uint32_t sum, const ShortSum& held) {
            spill(sum, held.high);
            spill(sum, held.low);
        };
        ClusterCache<ShortSum, decltype(flush)> held{flush};
        walk(begin, end, [&](std::uint32_t cluster, const Place& place) {
            const std::uint32_t sum = (cluster * store.parts) + field.part;
            const double value = field(place);
            if (held.holds(sum) || store.needed_by(sum) == limb_count) {
                held.update(sum, [&](ShortSum& short_sum) { spill(sum, short_sum.add(value)); });
            } else {
                const std::uint32_t cell =
                    DeviceAtomic<std::uint32_t>{store.places[sum]}.fetch_add(1, cuda::memory_order_relaxed);
                store.cells[cell] = detail::bit_cast<Limb>(value);
            }
        });
        held.finish();
    }

private:
    SUMAC_HOST_DEVICE void spill(std::uint32_t sum, double x) const {
        if (x != 0)
            LimbSplitter{[limbs = store.limbs_of(sum)](int k, Limb amount) { limbs.add_carrying(k, amount); }}.add(x);
    }
};

struct FinishSum {
    Cells store;

    SUMAC_HOST_DEVICE double operator()(std::int64_t index) const {
        const auto sum = static_cast<std::uint32_t>(index);
        const std::uint32_t count = store.needed_by(sum);
        if (count == limb_count) return round_limbs([limbs = store.limbs_of(sum)](int k) { return limbs.peek(k); });

        const Limb* const values = store.cells + (store.places[sum] - count);
        ShortSum short_sum{};
        bool fits = true;
        for (std::uint32_t i = 0; i < count && fits; ++i)
            fits = short_sum.add(detail::bit_cast<double>(values[i])) == 0;
        if (fits) return canonical(plus(short_sum.high, short_sum.low));
        ExactSum long_sum;
        for (std::uint32_t i = 0; i < count; ++i) long_sum.add(detail::bit_cast<double>(values[i]));
        return long_sum.rounded();
    }
};

}  // namespace sumac::detail
