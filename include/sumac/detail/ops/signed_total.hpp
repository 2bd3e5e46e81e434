// A sum of integers that never wraps, so that only the total decides whether it fits 64 bits.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sumac/host_device.hpp>
#include <sumac/scalar.hpp>

namespace sumac::detail {

template <Integer T>
SUMAC_HOST_DEVICE bool is_negative([[maybe_unused]] T x) {
    if constexpr (std::is_signed_v<T>) {
        return x < 0;
    } else {
        return false;
    }
}

template <Integer T>
SUMAC_HOST_DEVICE std::uint64_t absolute(T x) {
    const auto bits = static_cast<std::uint64_t>(x);
    return is_negative(x) ? 0 - bits : bits;
}

/// The number `low` + 2^64 `middle` + 2^124 `high`. A plain term changes `middle` by at most 1, and all else leaves it
/// below 2^60, so plain terms need no carry into `high`.
struct SignedTotal {
    std::uint64_t low = 0;
    std::int64_t middle = 0;
    std::int64_t high = 0;

    template <Integer T>
    SUMAC_HOST_DEVICE void add(T x) {
        const auto bits = static_cast<std::uint64_t>(x);
        low += bits;
        middle += std::int64_t{low < bits} - std::int64_t{is_negative(x)};
    }

    template <Integer Left, Integer Right>
    SUMAC_HOST_DEVICE void add_product(Left a, Right b) {
        if constexpr (sizeof(Left) + sizeof(Right) <= sizeof(std::int64_t)) {
            using Fits =
                std::conditional_t<std::is_signed_v<Left> || std::is_signed_v<Right>, std::int64_t, std::uint64_t>;
            add(static_cast<Fits>(a) * static_cast<Fits>(b));
        } else {
            const __uint128_t product = __uint128_t{absolute(a)} * absolute(b);
            const auto upper = static_cast<std::uint64_t>(product >> 64U);
            SignedTotal term{static_cast<std::uint64_t>(product), static_cast<std::int64_t>(upper & middle_mask),
                             static_cast<std::int64_t>(upper >> middle_bits)};
            if (is_negative(a) != is_negative(b))
                term = {0 - term.low, -term.middle - std::int64_t{term.low != 0}, -term.high};
            merge(term);
        }
    }

    SUMAC_HOST_DEVICE void merge(const SignedTotal& other) {
        add(other.low);
        middle += other.middle;
        high += other.high + (middle >> middle_bits);
        middle &= middle_mask;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool fits() const {
        // Adding 2^63 takes the signed range to that of `low`.
        SignedTotal shifted = *this;
        shifted.merge({std::uint64_t{1} << 63U});
        return shifted.middle == 0 && shifted.high == 0;
    }

private:
    static constexpr int middle_bits = 60;
    static constexpr std::int64_t middle_mask = (std::int64_t{1} << middle_bits) - 1;
};

}  // namespace sumac::detail
