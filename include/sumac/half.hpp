// The two floating-point types of 16 bits, which store a vector and need no CUDA header.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sumac/host_device.hpp>

namespace sumac {

/// A sign, `ExponentBits` of exponent and the rest of fraction, laid out as in IEEE 754. It has no arithmetic of its
/// own. Its conversions do not depend on the compiler's floating-point flags.
template <int ExponentBits>
struct Float16 {
    static_assert(ExponentBits == 5 || ExponentBits == 8, "sumac: a Float16 is a Half or a BFloat16");

    std::uint16_t bits;

    Float16() = default;

    /// The nearest number, with ties to even. One that is too large becomes an infinity.
    template <class Number>
        requires std::is_arithmetic_v<Number> && (sizeof(Number) <= sizeof(double))
    SUMAC_HOST_DEVICE explicit Float16(Number number) : bits{nearest(number)} {}

    /// It is exact.
    SUMAC_HOST_DEVICE operator float() const {  // NOLINT(google-explicit-constructor)
        if constexpr (ExponentBits == 8) return __builtin_bit_cast(float, std::uint32_t{bits} << 16U);
#ifdef __CUDA_ARCH__
        float wide = 0;
        asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
        return wide;
#else
        const std::int32_t magnitude = bits & 0x7fff;
        const std::int32_t normal = (magnitude << 13) + ((magnitude >= infinity ? 255 - 31 : 127 - 15) << 23);
        const auto subnormal = __builtin_bit_cast(std::int32_t, static_cast<float>(magnitude) * 0x1p-24F);
        // A mask, since the compiler would not vectorise a choice that skips the multiplication.
        const std::int32_t is_subnormal = -static_cast<std::int32_t>(magnitude >> fraction_bits == 0);
        return __builtin_bit_cast(float,
                                  ((bits & 0x8000U) << 16U) | (subnormal & is_subnormal) | (normal & ~is_subnormal));
#endif
    }

private:
    static constexpr int fraction_bits = 15 - ExponentBits;
    static constexpr int infinity = ((1 << ExponentBits) - 1) << fraction_bits;

    template <class Number>
    SUMAC_HOST_DEVICE static std::uint16_t nearest(Number number) {
        if constexpr (!std::is_floating_point_v<Number>) {
            return nearest(static_cast<double>(number));
        } else {
#if __CUDA_ARCH__ >= 900
            std::uint16_t narrow = 0;
            constexpr bool single = sizeof(Number) == sizeof(float);
            if constexpr (ExponentBits == 5 && single) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow) : "f"(number));
            if constexpr (ExponentBits == 5 && !single) asm("cvt.rn.f16.f64 %0, %1;" : "=h"(narrow) : "d"(number));
            if constexpr (ExponentBits == 8 && single) asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(narrow) : "f"(number));
            if constexpr (ExponentBits == 8 && !single) asm("cvt.rn.bf16.f64 %0, %1;" : "=h"(narrow) : "d"(number));
            return narrow;
#else
            return round_bits(number);
#endif
        }
    }

    /// It has no branch, so that a loop of it is vectorised.
    template <class Number>
    SUMAC_HOST_DEVICE static std::uint16_t round_bits(Number number) {
        using Bits = std::conditional_t<sizeof(Number) == sizeof(float), std::int32_t, std::int64_t>;
        constexpr int width = 8 * sizeof(Bits);
        constexpr int fraction = width == 32 ? 23 : 52;
        constexpr Bits one = 1;
        constexpr Bits top_exponent = (one << (width - 1 - fraction)) - 1;
        constexpr Bits rebias = (top_exponent / 2) - ((1 << (ExponentBits - 1)) - 1);

        const auto whole = __builtin_bit_cast(Bits, number);
        const Bits exponent = (whole >> fraction) & top_exponent;
        const Bits low = whole & ((one << fraction) - 1);
        const Bits significand = low | (exponent != 0 ? one << fraction : 0);
        const Bits binades = (exponent != 0 ? exponent : 1) - rebias - 1;  // above the least normal number
        const Bits lost = fraction - fraction_bits - (binades < 0 ? binades : 0);
        const Bits shift = lost < width - 2 ? lost : width - 2;
        const Bits rounded = (significand + (one << (shift - 1)) - 1 + ((significand >> shift) & 1)) >> shift;
        const Bits finite = ((binades > 0 ? binades : 0) << fraction_bits) + rounded;
        const Bits quiet = exponent == top_exponent && low != 0 ? one << (fraction_bits - 1) : 0;
        return static_cast<std::uint16_t>((whole < 0 ? 0x8000 : 0) | (finite < infinity ? finite : infinity) | quiet);
    }
};

/// IEEE 754's binary16: 11 significant bits, and normal numbers from 2^-14 to 65504.
using Half = Float16<5>;

/// The upper half of a float: 8 significant bits, and the same range.
using BFloat16 = Float16<8>;

}  // namespace sumac
