// The sum of an integer field over each cluster.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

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

struct GatherIntegers {
    LabelWalk walk;
    Pitches field;
    std::size_t bytes;
    bool is_signed;
    IntegerSum* totals;

    [[nodiscard]] SUMAC_HOST_DEVICE bool can_overflow() const { return is_signed && bytes == sizeof(std::int64_t); }

    SUMAC_HOST_DEVICE void operator()(std::uint32_t begin, std::uint32_t end) const {
        const auto flush = [&](std::uint32_t cluster, const IntegerSum& held) {
            IntegerSum& shared = totals[cluster];
            DeviceAtomic<std::uint64_t>{shared.total}.fetch_add(held.total, cuda::memory_order_relaxed);
            if (!can_overflow() || held.upper_halves == 0) return;
            DeviceAtomic<std::uint64_t>{shared.upper_halves}.fetch_add(held.upper_halves, cuda::memory_order_relaxed);
        };
        ClusterCache<IntegerSum, decltype(flush)> held{flush};
        walk(begin, end, [&](std::uint32_t cluster, const Place& place) {
            const std::uint64_t term = value(place);
            held.update(cluster, [&](IntegerSum& total) {
                total.total += term;
                total.upper_halves += static_cast<std::uint64_t>(static_cast<std::int64_t>(term) >> 32U);
            });
        });
        held.finish();
    }

private:
    template <class T>
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t widened(const Place& place) const {
        const T stored = field.row<T>(place)[place[0]];
        return is_signed ? static_cast<std::uint64_t>(static_cast<std::make_signed_t<T>>(stored)) : stored;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t value(const Place& place) const {
        if (bytes == 1) return widened<std::uint8_t>(place);
        if (bytes == 2) return widened<std::uint16_t>(place);
        return bytes == 4 ? widened<std::uint32_t>(place) : widened<std::uint64_t>(place);
    }
};

struct FindOverflow {
    const IntegerSum* totals;
    ClusterStatus* status;

    SUMAC_HOST_DEVICE void operator()(std::int64_t cluster) const {
        if (totals[cluster].fits_signed()) return;
        DeviceAtomic<std::uint32_t>{status->overflowed}.store(1, cuda::memory_order_relaxed);
    }
};

struct FinishInteger {
    const IntegerSum* totals;

    SUMAC_HOST_DEVICE std::uint64_t operator()(std::int64_t cluster) const { return totals[cluster].total; }
};

}  // namespace sumac::detail
