// Rounds uncarried limbs to the nearest double, with no chain of carries, so that a warp can share the work.
//
// Four limbs make a group. Each group passes one carry up, which leaves it a digit of at most about 2^71 in a base
// of 2^72. A nonzero digit then outweighs all those below it. So the leading digit, the one after it, and the sign of
// the next nonzero one decide the result.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/ops/limbs.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

inline constexpr int group_limbs = 4;
inline constexpr int group_count = limb_count / group_limbs;
inline constexpr int group_bits = group_limbs * digit_bits;

/// One group's value, as `carry` × 2^72 + `kept`. Its limbs are below 2^62.
struct Group {
    Int128 kept = 0;
    Limb carry = 0;

    SUMAC_HOST_DEVICE Group(const Limb (&limbs)[group_limbs], int index) {
        for (int k = 0; k < group_limbs; ++k) kept += Int128{limbs[k]} << (k * digit_bits);
        if (index == group_count - 1) return;
        carry = static_cast<Limb>((kept + (Int128{1} << (group_bits - 1))) >> group_bits);
        kept -= Int128{carry} << group_bits;
    }
};

/// All that decides the rounding.
struct Leading {
    int group = 0;
    Int128 digit = 0;
    Int128 next = 0;
    int tail = 0;  // the sign of everything below `next`

    [[nodiscard]] SUMAC_HOST_DEVICE double rounded() const {
        if (digit == 0) return 0;
        const bool negative = digit < 0;
        const Leading positive = negative ? Leading{group, -digit, -next, -tail} : *this;
        return detail::bit_cast<double>(positive.magnitude() | (std::uint64_t{negative} << 63U));
    }

private:
    /// The encoding of the nearest double, for a positive `digit`.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t magnitude() const {
        constexpr std::uint64_t infinity = Encoding<double>::infinity;
        if (group == group_count - 1) return infinity;
        // Without these bits two digits fit 127, and the least of them still has 53 and one to round by.
        constexpr int dropped = 17;
        const Int128 floor = next - int{tail < 0};
        Uint128 window = (static_cast<Uint128>(digit) << (group_bits - dropped)) + (floor >> dropped);
        const int zeros = leading_zeros(window);
        window <<= zeros;
        const bool inexact = tail != 0 || static_cast<std::uint32_t>(floor) % (1U << dropped) != 0 ||
                             static_cast<std::uint64_t>(window) != 0;

        // Counted from the last place of a subnormal, which therefore never needs rounding.
        const int last_place = (group_bits * (group - 1)) - (first_limb * digit_bits) + dropped + 128 - zeros - 53;
        const std::uint64_t head = static_cast<std::uint64_t>(window >> 64U) | std::uint64_t{inexact};
        if (last_place < 0) return head >> (11 - last_place);
        const std::uint64_t significand = head >> 11U;
        const bool up = (head & 0x7ffU) + (significand & 1U) > 0x400U;
        const std::uint64_t bits = (static_cast<std::uint64_t>(last_place) << 52U) + significand + std::uint64_t{up};
        return bits < infinity ? bits : infinity;
    }
};

/// The value of a sum with an infinite term of either sign, or of both.
SUMAC_HOST_DEVICE inline double infinite_sum(bool plus, bool minus) {
    using Double = Encoding<double>;
    if (plus && minus) return Double::value(Double::quiet_nan);
    return Double::value(plus ? Double::infinity : Double::infinity | INT64_MIN);
}

/// The double nearest to the number whose limbs are `limb(k)`, by one thread. It reads each limb once.
template <class Read>
SUMAC_HOST_DEVICE double round_limbs(const Read& limb) {
    Leading leading;
    Int128 previous = 0;
    Limb carry = 0;
    int tail = 0;
    bool plus = false;
    bool minus = false;
    SUMAC_ROLLED
    for (int index = 0; index < group_count; ++index) {
        Limb limbs[group_limbs];
        for (int k = 0; k < group_limbs; ++k) limbs[k] = limb((index * group_limbs) + k);
        plus = plus || (index == 0 && limbs[plus_infinity_limb] != 0);
        minus = minus || (index == 0 && limbs[minus_infinity_limb] != 0);
        const Group group{limbs, index};
        const Int128 digit = group.kept + carry;
        if (digit != 0) leading = {index, digit, previous, tail};
        if (previous != 0) tail = previous < 0 ? -1 : 1;
        previous = digit;
        carry = group.carry;
    }
    return plus || minus ? infinite_sum(plus, minus) : leading.rounded();
}

}  // namespace sumac::detail
