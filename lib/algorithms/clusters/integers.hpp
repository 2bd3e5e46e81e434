// The sum of an integer field over each cluster.
#pragma once

#include <cstdint>

#include "algorithms/clusters/walk.hpp"

namespace sumac::detail {

/// Both members add modulo 2^64 with no carry between them, so that each takes one atomic.
struct IntegerSum {
    std::uint64_t total;
    std::uint64_t upper_halves;  // of the terms, if they are signed and have 64 bits

    /// With fewer than 2^31 terms, neither the upper nor the lower halves wrap.
    [[nodiscard]] SUMAC_HOST_DEVICE bool fits_signed() const {
        const std::uint64_t lower_halves = total - (upper_halves << 32U);
        const auto upper = static_cast<std::int64_t>(upper_halves + (lower_halves >> 32U));
        return upper >= INT32_MIN && upper <= INT32_MAX;
    }
};

struct GatherIntegers : Measure {
    using Total = IntegerSum;

    FieldReader field;
    IntegerSum* totals;

    [[nodiscard]] SUMAC_HOST_DEVICE bool can_overflow() const {
        return field.is_signed && field.real_bytes == sizeof(std::int64_t);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t term(Key /*key*/, const SiteCursor& at) const {
        return field.integer(at.element);
    }

    SUMAC_HOST_DEVICE static void add(Key key, Total& sum, std::uint64_t x) {
        merge(key, sum, {x, static_cast<std::uint64_t>(static_cast<std::int64_t>(x) >> 32U)});
    }

    SUMAC_HOST_DEVICE static void merge(Key /*key*/, Total& sum, const Total& other) {
        sum = {sum.total + other.total, sum.upper_halves + other.upper_halves};
    }

    SUMAC_HOST_DEVICE void flush(Key key, const Total& sum) const {
        add_atomically(totals[key.cluster].total, sum.total);
        if (can_overflow() && sum.upper_halves != 0) add_atomically(totals[key.cluster].upper_halves, sum.upper_halves);
    }
};

struct FindOverflow {
    const IntegerSum* totals;
    ClusterStatus* status;

    SUMAC_HOST_DEVICE void operator()(std::int64_t cluster) const {
        if (!totals[cluster].fits_signed()) raise_if_below(status->overflowed, 1);
    }
};

struct FinishInteger {
    const IntegerSum* totals;

    SUMAC_HOST_DEVICE std::uint64_t operator()(std::int64_t cluster) const { return totals[cluster].total; }
};

}  // namespace sumac::detail
