// The type of a call's results, which is known at run time, and the one rounding that takes a total or a mean there.
#pragma once

#include <cstdint>

#include <sumac/detail/base/array_view.hpp>
#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/ops/running_sum.hpp>
#include <sumac/detail/ops/signed_total.hpp>
#include <sumac/half.hpp>

#include "algorithms/many/bracket.hpp"

namespace sumac::detail {

/// The most terms of one sum, so that their count is a double.
inline constexpr std::int64_t most_terms = std::int64_t{1} << 53;

/// A real result, in the low bytes of `bits`.
struct Outcome {
    // NOLINTNEXTLINE(performance-enum-size): a shorter one would keep a loop from being vectorised.
    enum State : std::uint64_t { decided, undecided, overflow };

    std::uint64_t bits;
    State state = decided;
};

/// ± `bits` × 2^`exponent`, and a little more if it is `inexact`, which it can be only with over 108 bits.
struct LeadingBits {
    Uint128 bits = 0;
    int exponent = 0;
    bool negative = false;
    bool inexact = false;

    /// Those of a finite sum.
    SUMAC_HOST_DEVICE static LeadingBits of(const ExactSum& sum) {
        constexpr int window_digits = 7;
        const Limb* const limbs = limbs_of(sum);
        Limb carry = 0;
        SUMAC_ROLLED
        for (int k = first_limb; k < limb_count; ++k) carry = (limbs[k] + carry) >> digit_bits;
        LeadingBits window{.negative = carry < 0};
        LeadingBits leading = window;
        carry = 0;
        SUMAC_ROLLED
        for (int k = first_limb; k < limb_count; ++k) {
            const Limb whole = (window.negative ? -limbs[k] : limbs[k]) + carry;
            const Limb digit = whole & ((1 << digit_bits) - 1);
            carry = whole >> digit_bits;
            window.inexact = window.inexact || window.bits % (1U << digit_bits) != 0;
            window.bits =
                (window.bits >> digit_bits) | (static_cast<Uint128>(digit) << ((window_digits - 1) * digit_bits));
            window.exponent = ((k - (window_digits - 1) - first_limb) * digit_bits) - 1074;
            if (digit != 0) leading = window;
        }
        return leading;
    }

    /// The quotient by `count`, rounded to the nearest double, or if `to_odd` to the neighbour whose last bit is 1.
    [[nodiscard]] SUMAC_HOST_DEVICE double divided_by(std::uint64_t count, bool to_odd) const {
        if (bits == 0) return 0;
        const int zeros = leading_zeros(bits);
        const Uint128 quotient = (bits << zeros) / count;
        // Counted from the last place of a subnormal.
        const int unit = exponent - zeros + 1074;
        const int normal_place = unit + 128 - leading_zeros(quotient) - 53;
        const int last_place = normal_place < 0 ? 0 : normal_place;
        const int below_half = last_place - unit - 1;
        const Uint128 halves = below_half < 128 ? quotient >> below_half : 0;
        const bool sticky = inexact || halves == 0 || (halves << below_half) * count != bits << zeros;
        const auto kept = static_cast<std::uint64_t>(halves >> 1U);
        const bool half = halves % 2 != 0;
        const bool up = to_odd ? (half || sticky) && kept % 2 == 0 : half && (sticky || kept % 2 != 0);
        const std::uint64_t infinity = Encoding<double>::infinity;
        const std::uint64_t size = (static_cast<std::uint64_t>(last_place) << 52U) + kept + std::uint64_t{up};
        return detail::bit_cast<double>((size < infinity ? size : infinity) | (std::uint64_t{negative} << 63U));
    }
};

struct ResultFormat {
    Type type = Type::float64;  // a real floating-point type, or an integer of 64 bits
    std::uint32_t bytes = sizeof(double);
    bool is_mean = false;

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_plain_double() const { return type == Type::float64 && !is_mean; }

    /// The nearest result, with +0 for zero and one NaN.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t nearest(double x) const {
        if (type == Type::float64) return detail::bit_cast<std::uint64_t>(canonical(x));
        if (type == Type::float32) {
            const float narrow = one_nan(static_cast<float>(x));
            return narrow == 0 ? 0 : detail::bit_cast<std::uint32_t>(narrow);
        }
        if (is_nan(x)) return type == Type::half ? 0x7e00 : 0x7fc0;
        const std::uint16_t narrow = type == Type::half ? Half{x}.bits : BFloat16{x}.bits;
        return narrow == 0x8000 ? 0 : narrow;
    }

    /// Each of these finishes a sum of `count` terms.
    [[nodiscard]] SUMAC_HOST_DEVICE Outcome finish(const RunningSum<Accuracy::double_precision>& sum,
                                                   std::int64_t count) const {
        return {nearest(is_mean ? sum.total / static_cast<double>(count) : sum.total)};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Outcome finish(const RunningSum<Accuracy::double_double>& sum,
                                                   std::int64_t count) const {
        const DoubleDouble pair = sum.unrounded();
        const Estimate value = mean_or_sum({pair.high, pair.low}, count);
        return {nearest(value.head, value.tail)};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Outcome finish(const Bracket& sum, std::int64_t count) const {
        return finish(sum.estimate(), count);
    }

    /// Rounding is monotonic, so if both ends round to one result, that is the true sum's.
    [[nodiscard]] SUMAC_HOST_DEVICE Outcome finish(Estimate sum, std::int64_t count) const {
        sum = mean_or_sum(sum, count);
        const double margin = sum.margin();
        const std::uint64_t low = nearest(sum.head, sum.tail - margin);
        const std::uint64_t high = nearest(sum.head, sum.tail + margin);
        const std::uint64_t doubt = (low ^ high) | std::uint64_t{!is_finite(margin)};
        return {low, doubt == 0 ? Outcome::decided : Outcome::undecided};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Outcome finish(const ExactSum& sum, std::int64_t count) const {
        const Limb* const limbs = limbs_of(sum);
        if (is_plain_double() || limbs[plus_infinity_limb] != 0 || limbs[minus_infinity_limb] != 0)
            return {nearest(sum.rounded())};
        return finish(LeadingBits::of(sum), count);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Outcome finish(const SignedTotal& sum, std::int64_t count) const {
        if (type == Type::uint64) return {sum.low};
        if (type == Type::int64) return {sum.low, sum.fits() ? Outcome::decided : Outcome::overflow};
        // Only a dot can reach 2^126.
        SignedTotal carried = sum;
        carried.merge({});
        if (carried.high >= 4 || carried.high < -4) return {0, Outcome::overflow};
        const Int128 total = (Int128{carried.high} << 124) + (Int128{carried.middle} << 64) + carried.low;
        return finish(LeadingBits{.bits = static_cast<Uint128>(total < 0 ? -total : total), .negative = total < 0},
                      count);
    }

    /// Gives `writer` result number `index`.
    template <class Writer>
    SUMAC_HOST_DEVICE void write(const Writer& writer, std::int64_t index, Outcome outcome) const {
        const auto write_as = [&]<class Bits>(Bits bits) {
            if (outcome.state == Outcome::overflow) [[unlikely]]
                return writer.template overflow<Bits>(index);
            writer.write(index, bits);
        };
        if (bytes == sizeof(std::uint64_t)) return write_as(outcome.bits);
        if (bytes == sizeof(std::uint32_t)) return write_as(static_cast<std::uint32_t>(outcome.bits));
        write_as(static_cast<std::uint16_t>(outcome.bits));
    }

private:
    [[nodiscard]] SUMAC_HOST_DEVICE Estimate mean_or_sum(const Estimate& sum, std::int64_t count) const {
        if (!is_mean || !is_finite(sum.head)) return sum;
        return count == 0 ? Estimate{infinite_sum(true, true)} : sum.divided_by(static_cast<double>(count));
    }

    /// The result nearest to `a + b`. A double that was rounded to odd rounds to a shorter type as the true sum would.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t nearest(double a, double b) const {
        if (type == Type::float64) return nearest(a + b);
        const DoubleDouble sum = two_sum(a, b);
        auto bits = detail::bit_cast<std::int64_t>(sum.high);
        if (is_finite(sum.high) && sum.low != 0 && bits % 2 == 0) bits += (sum.low < 0) == (sum.high < 0) ? 1 : -1;
        return nearest(detail::bit_cast<double>(bits));
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Outcome finish(const LeadingBits& sum, std::int64_t count) const {
        if (is_mean && count == 0) return {nearest(infinite_sum(true, true))};
        return {nearest(sum.divided_by(is_mean ? count : 1, type != Type::float64))};
    }
};

}  // namespace sumac::detail
