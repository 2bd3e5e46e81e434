// Sums the clusters again that brackets have left undecided. Its stages usually find none, and end at once.
//
// A superaccumulator for every such sum could take more memory than there is. So a cluster's sites are linked into a
// list, which one thread adds, and only a cluster with many gets superaccumulators.
#pragma once

#include <cmath>
#include <cstdint>

#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/runtime/grid_superaccumulator.hpp>

#include "algorithms/clusters/sums.hpp"

namespace sumac::detail {

struct Fallback : FieldSums {
    static constexpr std::uint32_t longest_list = 512;

    LabeledSites sites;
    std::uint32_t* links;  // for each site, as `last`
    Limb* limbs;

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_long(std::uint32_t cluster) const {
        return is_undecided(cluster) && list_of(cluster).length > longest_list;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Limb* limbs_in(std::uint32_t slot, std::uint32_t part) const {
        return limbs + (((std::size_t{slot} * parts) + part) * limb_count);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE GridSuperaccumulator total_of(Measure::Key key) const {
        return GridSuperaccumulator{limbs_in(list_of(key.cluster).slot, key.part)};
    }

    /// After all the stages.
    [[nodiscard]] SUMAC_HOST_DEVICE double result(Measure::Key key) const {
        if (!is_undecided(key.cluster)) [[likely]]
            return heads[number_of(key)];
        if (is_long(key.cluster)) return round_limbs([total = total_of(key)](int k) { return total.peek(k); });
        return round_list(key);
    }

private:
    /// It holds half the limbs at a time. All would outgrow a thread's default stack of 1 KiB, and the driver enlarges
    /// that only after it has waited for every stream.
    [[nodiscard]] SUMAC_HOST_DEVICE double round_list(Measure::Key key) const {
        constexpr int held = limb_count / 2;
        Limb window[held] = {};
        return round_limbs([&](int wanted) {
            if (wanted % held != 0) return window[wanted % held];
            for (Limb& limb : window) limb = 0;
            const LimbSplitter splitter{[&](int k, Limb amount) {
                if (k / held == wanted / held) window[k % held] += amount;
            }};
            for (std::uint32_t link = list_of(key.cluster).last; link != 0; link = links[link - 1])
                feed(splitter, exact_term(key, {sites, link - 1}));
            return window[0];
        });
    }
};

struct LinkSites : Fallback {
    SUMAC_HOST_DEVICE void operator()(std::int64_t stretch) const {
        if (sites.status->undecided == 0) return;
        walk_stretch(sites, stretch, [&](std::uint32_t cluster, const SiteCursor& at) {
            constexpr auto relaxed = cuda::memory_order_relaxed;
            SumCells::List& list = list_of(cluster);
            if (!is_undecided(cluster) || DeviceAtomic<std::uint32_t>{list.length}.load(relaxed) > longest_list) return;
            const std::uint32_t before = add_atomically(list.length, 1U);
            if (before < longest_list)
                links[at.index] = DeviceAtomic<std::uint32_t>{list.last}.exchange(at.index + 1, relaxed);
            if (before != longest_list) return;
            list.slot = add_atomically(sites.status->slots_taken, 1U);
            Limb* const own = limbs_in(list.slot, 0);
            for (std::uint32_t k = 0; k < parts * limb_count; ++k) own[k] = 0;
        });
    }
};

struct GatherLongSums : Measure, Fallback {
    /// It has no rounding error, for what two doubles cannot hold goes straight to the superaccumulator.
    struct Total {
        double high;
        double low;
        double not_finite;
    };

    [[nodiscard]] SUMAC_HOST_DEVICE bool has_work() const { return sites.status->slots_taken != 0; }
    [[nodiscard]] SUMAC_HOST_DEVICE bool takes(std::uint32_t cluster) const { return is_long(cluster); }
    [[nodiscard]] SUMAC_HOST_DEVICE DoubleDouble term(Key key, const SiteCursor& at) const {
        return exact_term(key, at);
    }

    SUMAC_HOST_DEVICE void add(Key key, Total& sum, const DoubleDouble& x) const {
        merge(key, sum, is_finite(x.high) ? Total{x.high, x.low, 0} : Total{0, 0, x.high});
    }

    SUMAC_HOST_DEVICE void merge(Key key, Total& sum, const Total& other) const {
        sum.not_finite += other.not_finite;
        SUMAC_ROLLED
        for (int k = 0; k < 2; ++k) {
            double left = k == 0 ? other.high : other.low;
            // No 2^32 terms below this can overflow.
            if (::fabs(left) < 0x1p900) {
                const DoubleDouble upper = two_sum(sum.high, left);
                const DoubleDouble lower = two_sum(sum.low, upper.low);
                sum.high = upper.high;
                sum.low = lower.high;
                left = lower.low;
            }
            if (left != 0) spill(total_of(key), left);
        }
    }

    SUMAC_HOST_DEVICE void flush(Key key, const Total& sum) const {
        for (const double x : {sum.high, sum.low, sum.not_finite}) {
            if (x != 0) spill(total_of(key), x);
        }
    }

private:
    [[gnu::noinline]] SUMAC_HOST_DEVICE static void spill(GridSuperaccumulator total, double x) {
        LimbSplitter{[&](int k, Limb amount) { total.add_carrying(k, amount); }}.add(x);
    }
};

/// The sums, or with `moments` the centroids, of one cluster after another.
struct FinishSums : Fallback {
    SUMAC_HOST_DEVICE double operator()(std::int64_t index) const {
        const std::uint32_t each = moments ? parts - 1 : parts;
        const auto cluster = static_cast<std::uint32_t>(each == 1 ? index : index / each);
        const auto k = static_cast<std::uint32_t>(index - (std::int64_t{cluster} * each));
        const int axis = static_cast<int>(each - 1 - k);
        const std::uint32_t first_part = moments ? 0 : k;
        double found = 0;
        SUMAC_ROLLED
        for (int turn = 0; turn <= int{moments}; ++turn) {
            const double sum = result({cluster, turn == 1 ? axis + 1 : first_part});
            if (moments && !is_finite(sum)) return infinite_sum(true, true);
            found = turn == 0 ? sum : sum / found;
        }
        if (!moments) return found;
        if (!arcs.has_centroid(cluster, axis)) return infinite_sum(true, true);
        if (arcs.begins[axis] == nullptr) return canonical(found);
        const double extent = arcs.extents[axis];
        const double within = ::fmod(found, extent);
        return canonical(within < 0 ? ::fmod(within + extent, extent) : within);
    }
};

}  // namespace sumac::detail
