// Finds where the shortest arc that holds a cluster begins, along a periodic axis. That is just after its longest gap.
//
// Only a cluster that reaches over half the axis can have that gap inside its plain box. Its sites go to as many equal
// buckets as there are of them. Some gap is at least a bucket long, so the longest lies between two buckets.
#pragma once

#include <cstdint>

#include "algorithms/clusters/walk.hpp"

namespace sumac::detail {

/// The least and greatest of some coordinates. It starts as zeros.
struct Span {
    std::uint32_t begin_inverted;
    std::uint32_t end;

    SUMAC_HOST_DEVICE static Span of(std::uint32_t x) { return {~x, x + 1}; }
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t begin() const { return end == 0 ? 0 : ~begin_inverted; }

    SUMAC_HOST_DEVICE void merge(const Span& other) {
        begin_inverted = other.begin_inverted > begin_inverted ? other.begin_inverted : begin_inverted;
        end = other.end > end ? other.end : end;
    }
};

/// Where each cluster's arc begins along each axis. A coordinate before that counts as one extent more.
struct Arcs {
    static constexpr std::uint32_t no_gap = no_index;

    cuda::std::array<std::uint32_t*, batch_axis> begins;  // null for an open axis
    Place extents;

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t unrolled(std::uint32_t cluster, int axis, std::uint32_t x) const {
        if (begins[axis] == nullptr) return x;
        const std::uint32_t begin = begins[axis][cluster];
        return x < begin && begin != no_gap ? x + extents[axis] : x;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool has_centroid(std::uint32_t cluster, int axis) const {
        return begins[axis] == nullptr || begins[axis][cluster] != no_gap;
    }
};

/// A cluster's sites along one axis, which start as zeros.
struct Projection {
    std::uint32_t size;
    Span span;
    std::uint32_t first_bucket;
};

/// The stages for one axis, in order.
struct ArcSearch {
    int axis;
    std::uint32_t extent;
    Projection* projections;
    Span* buckets;
    std::uint32_t* buckets_taken;

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t buckets_of(const Projection& projection) const {
        if (projection.size == 0 || projection.span.end - 1 - projection.span.begin() <= extent / 2) return 0;
        return projection.size < extent ? projection.size : extent;
    }
};

struct GatherProjections : Measure, ArcSearch {
    using Total = Projection;

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t term(Key /*key*/, const SiteCursor& at) const {
        return at.along(axis);
    }
    SUMAC_HOST_DEVICE static void add(Key key, Total& total, std::uint32_t x) {
        merge(key, total, {1, Span::of(x), 0});
    }

    SUMAC_HOST_DEVICE static void merge(Key /*key*/, Total& total, const Total& other) {
        total.size += other.size;
        total.span.merge(other.span);
    }

    SUMAC_HOST_DEVICE void flush(Key key, const Total& total) const {
        Projection& shared = projections[key.cluster];
        add_atomically(shared.size, total.size);
        raise_atomically(shared.span.begin_inverted, total.span.begin_inverted);
        raise_atomically(shared.span.end, total.span.end);
    }
};

struct AllotBuckets : ArcSearch {
    SUMAC_HOST_DEVICE void operator()(std::int64_t cluster) const {
        Projection& projection = projections[cluster];
        const std::uint32_t count = buckets_of(projection);
        if (count == 0) return;
        projection.first_bucket = add_atomically(*buckets_taken, count);
        for (std::uint32_t k = 0; k < count; ++k) buckets[projection.first_bucket + k] = {};
    }
};

struct FillBuckets : ArcSearch {
    LabeledSites sites;

    SUMAC_HOST_DEVICE void operator()(std::int64_t stretch) const {
        if (*buckets_taken == 0) return;
        walk_stretch(sites, stretch, [&](std::uint32_t cluster, const SiteCursor& at) {
            const Projection& projection = projections[cluster];
            const std::uint64_t count = buckets_of(projection);
            if (count == 0) return;
            const std::uint32_t x = at.along(axis);
            Span& bucket = buckets[projection.first_bucket + (count == extent ? x : x * count / extent)];
            raise_if_below(bucket.begin_inverted, ~x);
            raise_if_below(bucket.end, x + 1);
        });
    }
};

/// Of gaps that are equally long, the arc with the least begin wins.
struct FindLongestGap : ArcSearch {
    std::uint32_t* begins;

    SUMAC_HOST_DEVICE void operator()(std::int64_t cluster) const {
        const Projection projection = projections[cluster];
        std::uint32_t begin = projection.span.begin();
        std::uint32_t longest = extent - projection.span.end + begin;
        for (std::uint32_t k = 0, count = buckets_of(projection), end = begin; k < count; ++k) {
            const Span bucket = buckets[projection.first_bucket + k];
            if (bucket.end == 0) continue;
            if (bucket.begin() - end > longest) {
                longest = bucket.begin() - end;
                begin = bucket.begin();
            }
            end = bucket.end;
        }
        begins[cluster] = longest == 0 ? Arcs::no_gap : begin;
    }
};

}  // namespace sumac::detail
