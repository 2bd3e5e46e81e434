// A checked call to `segmented_sums`, as each back end runs it.
//
// A complex value is `parts` reals side by side, and each of those has a sum of its own. The work is shared out evenly
// however uneven the segments are: they are laid along a line, each taking its values and then a fixed overhead, and
// that line is cut into equal pieces.
#pragma once

#include <cstdint>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/ops/table.hpp>

#include "algorithms/dispatch.hpp"
#include "algorithms/indices.hpp"
#include "algorithms/many/run.hpp"

namespace sumac::detail {

using ExactSegmentSum = Sum<double, Accuracy::exact>;

template <Real T>
struct Segments {
    const T* values;
    std::int64_t n;
    int parts;
    IndexReader offsets;
    std::int64_t first;  // the place of the first offset that this launch reads
    std::int64_t count;

    struct Column : TableColumn {
        const T* first;
        int parts;

        SUMAC_HOST_DEVICE T operator()(std::int64_t i) const { return first[i * parts]; }
    };

    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t offset(std::int64_t place) const { return offsets[first + place]; }

    /// An offset forced into range, so that a bad one, which is reported, does no harm first.
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t clamped(std::int64_t offset) const {
        return offset < 0 ? 0 : (offset < n ? offset : n);  // NOLINT(readability-avoid-nested-conditional-operator)
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_valid_offset(std::int64_t place) const {
        const std::int64_t own = offset(place);
        return own == clamped(own) && (place == 0 || offset(place - 1) <= own);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Column between(std::int64_t begin, std::int64_t end, int part) const {
        // An empty array may have a null pointer, which takes no offset.
        return {{end - begin}, values + (n == 0 ? 0 : (begin * parts) + part), parts};
    }
};

/// The line, whose points count values from the first offset.
struct Line {
    std::int64_t origin;
    std::int64_t overhead;
    std::int64_t piece;  // the points in each

    template <class T>
    SUMAC_HOST_DEVICE Line(const Segments<T>& segments, std::int64_t each, std::int64_t pieces)
        : origin{segments.clamped(segments.offset(0))}, overhead{each} {
        const std::int64_t values = segments.clamped(segments.offset(segments.count)) - origin;
        piece = pieces_of((values < 0 ? 0 : values) + (segments.count * overhead), pieces);
    }

    /// Where `value` lies, if it is in segment number `segment`. The overhead follows a segment's last value.
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t point_of(std::int64_t segment, std::int64_t value) const {
        return value - origin + (segment * overhead);
    }

    /// The converse.
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t value_at(std::int64_t segment, std::int64_t point) const {
        return point + origin - (segment * overhead);
    }
};

/// Each is compiled for `float` and `double`.
template <Real T>
FutureHandle sum_segments(CpuContext& context, const Call& call, const ManySums& many, const Segments<T>& segments,
                          const Delivery& delivery);
template <Real T>
FutureHandle sum_segments(CudaContext& context, const Call& call, const ManySums& many, const Segments<T>& segments,
                          const Delivery& delivery);

}  // namespace sumac::detail
