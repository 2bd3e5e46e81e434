// Splits a term into two integers with three floating-point steps and no branch, under IEEE 754's default modes.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// `low` units, and `high` times 2^36 units. Neither passes ±2^35.
/// Each is in two's complement in the low 51 bits of its word, below bits that are no part of it.
struct Halves {
    static constexpr int width = 51;
    static constexpr int spacing = 36;
    /// This bit of `low` is set for an infinity or NaN, whose integers mean nothing.
    static constexpr int not_finite_bit = 62;

    std::uint64_t low;
    std::uint64_t high;
};

/// The unit of a product's rounding error is this many bits below the product's.
inline constexpr int error_bits = 54;

/// Counts in a unit that lies up to 17 bits below the term's last place, or further for a subnormal.
struct FloatSplit {
    double x;
    double scale;  // the power of two that takes the unit to 2^-52, which is the last place of 1.5

    [[nodiscard]] SUMAC_HOST_DEVICE Halves term() const { return halves(x, 0x1.8p0); }

    /// The rounding error of the term `a` × `b`. Its `high` is at most 2^34.
    [[nodiscard]] SUMAC_HOST_DEVICE Halves error(double a, double b) const {
        return halves(fused(a, b, -x), 0x1.8p-54);
    }

private:
    /// Adding a large constant, the anchor, to a much smaller number rounds that number to the anchor's last place, and
    /// leaves it as an integer in the low bits of the sum.
    [[nodiscard]] SUMAC_HOST_DEVICE Halves halves(double number, double anchor) const {
        const double high_anchor = anchor * 0x1p36;
        const double high = fused(number, scale, high_anchor);
        const double low = fused(number, scale, plus(high_anchor + anchor, -high));
        return {detail::bit_cast<std::uint64_t>(low), detail::bit_cast<std::uint64_t>(high)};
    }
};

}  // namespace sumac::detail
