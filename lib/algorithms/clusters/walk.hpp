// A thread's walk over a range of labeled sites, and its private cache of two clusters' totals.
#pragma once

#include <cstdint>

#include <cuda/std/utility>

#include <sumac/detail/runtime/atomics.hpp>
#include <sumac/host_device.hpp>

#include "algorithms/label/box.hpp"

namespace sumac::detail {

inline constexpr std::uint32_t no_index = UINT32_MAX;

/// What the stages of one call share.
struct ClusterStatus {
    std::uint32_t bad_site;  // the first whose label is out of range, or `no_index`
    std::uint32_t cells_taken;
    std::uint32_t overflowed;  // whether a signed total does not fit
};

/// It has one index more than there are clusters, for the status.
template <class Total>
struct ClearTotals {
    Total* totals;
    ClusterStatus* status;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const {
        if (i == 0) {
            *status = {no_index, 0, 0};
        } else {
            totals[i - 1] = {};
        }
    }
};

/// The clusters of a whole batch are numbered from 0.
struct LabelWalk {
    Box sites;
    Pitches labels;
    std::uint32_t count;
    const std::uint32_t* firsts;  // the first cluster of each lattice, and then `count`; null for a lone lattice
    ClusterStatus* status;

    /// Calls `visit(cluster, place)` for the sites from `begin` up to `end` that are not background.
    template <class Visit>
    SUMAC_HOST_DEVICE void operator()(std::uint32_t begin, std::uint32_t end, const Visit& visit) const {
        for (bool reported = false; begin < end;) {
            Place place = sites.place_of(begin);
            const auto* const row = labels.row<std::uint32_t>(place);
            const std::uint32_t first = firsts == nullptr ? 0 : firsts[place[batch_axis]];
            const std::uint32_t most = (firsts == nullptr ? count : firsts[place[batch_axis] + 1]) - first;
            for (; place[0] < sites.extents[0] && begin < end; ++place[0], ++begin) {
                const std::uint32_t label = row[place[0]];
                if (label > most) [[unlikely]] {
                    // It goes on, so that every walk visits the same sites however the ranges are cut.
                    if (!cuda::std::exchange(reported, true))
                        DeviceAtomic<std::uint32_t>{status->bad_site}.fetch_min(begin, cuda::memory_order_relaxed);
                    continue;
                }
                if (label != 0) visit(first + label - 1, place);
            }
        }
    }
};

/// All threads would contend for the shared total of a giant cluster. So each keeps a private `Total` for the cluster
/// that it saw last, and for the one that it sees most. `flush(cluster, total)` adds one to the shared total.
template <class Total, class Flush>
class ClusterCache {
public:
    SUMAC_HOST_DEVICE explicit ClusterCache(const Flush& flush) : flush_{flush} {}

    [[nodiscard]] SUMAC_HOST_DEVICE bool holds(std::uint32_t cluster) const {
        return cluster == recent_.cluster || cluster == common_.cluster;
    }

    /// Calls `add(total)` on that of `cluster`.
    template <class Add>
    SUMAC_HOST_DEVICE void update(std::uint32_t cluster, const Add& add) {
        if (cluster == common_.cluster) return common_.update(add);
        if (cluster != recent_.cluster) {
            if (recent_.votes >= common_.votes) cuda::std::swap(recent_, common_);
            if (common_.votes > 0) --common_.votes;
            release(recent_);
            recent_ = {cluster, 0, {}};
        }
        recent_.update(add);
    }

    /// After the last `update`.
    SUMAC_HOST_DEVICE void finish() const {
        release(recent_);
        release(common_);
    }

private:
    struct Held {
        std::uint32_t cluster = no_index;
        std::uint32_t votes = 0;
        Total total{};

        template <class Add>
        SUMAC_HOST_DEVICE void update(const Add& add) {
            constexpr std::uint32_t most_votes = 256;
            if (votes < most_votes) ++votes;
            add(total);
        }
    };

    SUMAC_HOST_DEVICE void release(const Held& held) const {
        if (held.cluster != no_index) flush_(held.cluster, held.total);
    }

    const Flush& flush_;
    Held recent_;
    Held common_;
};

}  // namespace sumac::detail
