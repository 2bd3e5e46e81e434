// Numbers of 16 bits by their definition, in the arithmetic of doubles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace reference {

struct Narrow {
    int exponent_bits;
    int fraction_bits = 15 - exponent_bits;
    int bias = (1 << (exponent_bits - 1)) - 1;

    [[nodiscard]] double value(std::uint16_t bits) const {
        const int exponent = (bits & 0x7fff) >> fraction_bits;
        const double fraction = std::ldexp(bits % (1 << fraction_bits), -fraction_bits);
        double magnitude = exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
        if (exponent == (2 * bias) + 1) magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
        return bits >= 0x8000 ? -magnitude : magnitude;
    }

    /// The bits of the nearest number, with ties to even.
    [[nodiscard]] std::uint16_t bits(double x) const {
        const int infinity = ((2 * bias) + 1) << fraction_bits;
        if (std::isnan(x)) return 0x7fff;
        const int exponent = std::clamp(x == 0 ? -bias : std::ilogb(x), 1 - bias, bias + 1);
        const double units = std::nearbyint(std::ldexp(std::abs(x), fraction_bits - exponent));
        const double count = std::min<double>(std::ldexp(exponent + bias - 1, fraction_bits) + units, infinity);
        return static_cast<std::uint16_t>(static_cast<int>(count) + (std::signbit(x) ? 0x8000 : 0));
    }
};

inline constexpr Narrow half{5};
inline constexpr Narrow bfloat16{8};

}  // namespace reference
