// The superaccumulator, a fixed-point number that holds any sum of doubles exactly, and how terms are added to it.
//
// It is 128 signed integers, its limbs, and limb k counts units of 2^(18 k - 1128). A limb may hold far more than its
// 18-bit digit, so sums merge by plain addition and carries can wait. No term reaches below limb 3, whose unit is the
// smallest subnormal. Limbs 0 and 1 count infinities instead, and a NaN counts as one of each sign.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

using Limb = std::int64_t;
using Int128 = __int128_t;
using Uint128 = __uint128_t;

inline constexpr int limb_count = 128;
inline constexpr int digit_bits = 18;
inline constexpr int first_limb = 3;
inline constexpr int plus_infinity_limb = 0;
inline constexpr int minus_infinity_limb = 1;

/// What `limb` passes to the next one, to be left with a balanced digit: from -2^17 up to 2^17.
SUMAC_HOST_DEVICE constexpr Limb carry_of(Limb limb) {
    return (limb + (Limb{1} << (digit_bits - 1))) >> digit_bits;
}

SUMAC_HOST_DEVICE constexpr Limb digit_of(Limb limb) {
    return limb - (carry_of(limb) << digit_bits);
}

/// Calls `take(k, digit)` for each limb of the one balanced form of the number whose limbs are `limb(k)`.
/// A carry out of the top, at about 2^1175, counts as an infinity. `take` may overwrite the limb that it is given.
template <class Read, class Take>
SUMAC_HOST_DEVICE void balance(const Read& limb, const Take& take) {
    Limb carry = 0;
    SUMAC_ROLLED
    for (int k = first_limb; k < limb_count; ++k) {
        const Limb whole = limb(k) + carry;
        carry = carry_of(whole);
        take(k, digit_of(whole));
    }
    const bool plus = limb(plus_infinity_limb) != 0;
    const bool minus = limb(minus_infinity_limb) != 0;
    take(plus_infinity_limb, Limb{plus || (!minus && carry > 0)});
    take(minus_infinity_limb, Limb{minus || (!plus && carry < 0)});
}

/// `x` is not 0.
SUMAC_HOST_DEVICE inline int leading_zeros(Uint128 x) {
    const auto high = static_cast<std::uint64_t>(x >> 64U);
    const auto word = high != 0 ? high : static_cast<std::uint64_t>(x);
#ifdef __CUDA_ARCH__
    return (high != 0 ? 0 : 64) + __clzll(static_cast<long long>(word));
#else
    return (high != 0 ? 0 : 64) + __builtin_clzll(word);
#endif
}

/// A double as ± significand × 2^(position - 1074).
struct Unpacked {
    std::uint64_t significand;
    int position;
    bool negative;

    SUMAC_HOST_DEVICE explicit Unpacked(double x) : negative{detail::bit_cast<std::int64_t>(x) < 0} {
        const std::int64_t bits = Encoding<double>::magnitude(x);
        position = bits >> 52 == 0 ? 0 : static_cast<int>(bits >> 52) - 1;
        significand = bits - (std::int64_t{position} << 52);
    }
};

/// Calls `take(k, amount)` to add each term to limbs, with amounts below 2^36.
/// It uses integers alone, so no floating-point flag or mode can change a bit.
template <class Take>
class LimbSplitter {
public:
    SUMAC_HOST_DEVICE explicit LimbSplitter(const Take& take) : take_{take} {}

    SUMAC_HOST_DEVICE void add(double x) const {
        const Unpacked term{x};
        if (is_finite(x)) return spread(term.significand, term.position, term.negative);
        count_infinity(term.negative, is_nan(x));
    }

    /// The product counts as the nearest multiple of 2^-1074, or as an infinity where a double would overflow.
    /// That is just what a rounded product and its fused error term add up to.
    SUMAC_HOST_DEVICE void add_product(double a, double b) const {
        const Unpacked left{a};
        const Unpacked right{b};
        const bool negative = left.negative != right.negative;
        const Uint128 magnitude = Uint128{left.significand} * right.significand;
        if (!is_finite(a) || !is_finite(b)) return count_infinity(negative, is_nan(a) || is_nan(b) || magnitude == 0);
        if (magnitude == 0) return;
        const int position = left.position + right.position - 1074;
        if (position < 0) return spread(shifted_to_nearest(magnitude, -position), 0, negative);
        if (overflows(magnitude, position)) return count_infinity(negative, false);
        spread(magnitude, position, negative);
    }

    /// Adds `integer` × 2^(position - 1074), which is a whole multiple of 2^-1074.
    SUMAC_HOST_DEVICE void add_integer(Limb integer, int position) const {
        if (integer == 0) return;
        const auto magnitude = static_cast<std::uint64_t>(integer < 0 ? -integer : integer);
        spread(position < 0 ? magnitude >> -position : magnitude, position < 0 ? 0 : position, integer < 0);
    }

private:
    SUMAC_HOST_DEVICE static Uint128 shifted_to_nearest(Uint128 magnitude, int shift) {
        if (shift > 2 * 53) return 0;
        return (magnitude + (Uint128{1} << (shift - 1)) - 1 + ((magnitude >> shift) & 1U)) >> shift;
    }

    /// Whether it reaches 2^1024 - 2^970, which is 54 ones and rounds up to infinity.
    SUMAC_HOST_DEVICE static bool overflows(Uint128 magnitude, int position) {
        const int zeros = leading_zeros(magnitude);
        const int excess = position + 128 - zeros - (1074 + 1024);
        return excess > 0 || (excess == 0 && ~(magnitude << zeros) >> (128 - 54) == 0);
    }

    SUMAC_HOST_DEVICE void spread(Uint128 magnitude, int position, bool negative) const {
        magnitude <<= position % digit_bits;
        for (int k = first_limb + (position / digit_bits); magnitude != 0; k += 2, magnitude >>= 2 * digit_bits) {
            const Limb amount = static_cast<Limb>(magnitude) & ((Limb{1} << (2 * digit_bits)) - 1);
            take_(k, negative ? -amount : amount);
        }
    }

    SUMAC_HOST_DEVICE void count_infinity(bool negative, bool not_a_number) const {
        if (!negative || not_a_number) take_(plus_infinity_limb, 1);
        if (negative || not_a_number) take_(minus_infinity_limb, 1);
    }

    Take take_;
};

}  // namespace sumac::detail
