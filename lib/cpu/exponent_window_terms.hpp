// The members of `ExponentWindow`, which need IEEE 754's default modes, and are inlined for each instruction set.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include <sumac/detail/cpu/exponent_window.hpp>
#include <sumac/detail/ops/arithmetic.hpp>

namespace sumac::detail {

struct WindowLimits {
    /// Slice k takes numbers up to 2^(top - drop[k]), in units 2^51 times smaller.
    static constexpr int drop[ExponentWindow::slices] = {0, 51, 52, 103};
    static constexpr int unit_bits = 51;

    /// The least term is 2^(top - 48). Its last place, and that of its error, is then a whole number of units.
    static constexpr int depth = 48;
    static_assert(depth + (2 * 53) <= drop[ExponentWindow::slices - 1] + unit_bits);
    static constexpr int headroom = 6;

    /// Between these, every anchor and unit is a normal number.
    static constexpr int least_top = -800;
    static constexpr int greatest_top = 1000;

    static constexpr int terms_to_repay_a_move = 1024;
    static constexpr int terms_to_back_off = 1 << 15;
};

template <bool Products>
bool ExponentWindow::add(const double* left, const double* right, int count) {
    using Word = std::uint64_t;
    const auto bits = [](double x) { return std::bit_cast<Word>(x); };
    // Adding an anchor rounds a number to the slice's unit, and leaves the count of units in the low bits of the sum.
    const double anchors[] = {anchors_[0], anchors_[1], anchors_[2], anchors_[3]};
    Word sums[slices] = {};
    const auto split = [&](int k, double x) {
        const double high = plus(x, anchors[k]);
        sums[k] += bits(high);
        sums[k + 1] += bits(plus(x, plus(plus(anchors[k], anchors[k + 1]), -high)));
        return bits(high);
    };
    Word changed = 0;
    Word least = ~Word{0};
#pragma GCC unroll 2
    for (int i = 0; i < count; ++i) {
        const double x = Products ? left[i] * right[i] : left[i];
        changed |= split(0, x) ^ bits(anchors[0]);
        if constexpr (Products) split(2, fused(left[i], right[i], -x));
        // Without the sign, and with zero last.
        least = std::min(least, (2 * bits(x)) - 1);
    }
    // A term that is too large, or no number, changes the exponent of its anchor.
    if (changed >> 52U != 0 || least < (2 * bits(floor_)) - 1 || floor_ == 0) return false;
    for (int k = 0; k < (Products ? slices : 2); ++k)
        units_[k] += static_cast<Limb>(sums[k] - (bits(anchors[k]) * count));
    terms_since_move_ += count;
    return true;
}

[[gnu::noinline]] inline void ExponentWindow::move_to(double greatest) {
    const bool repaid = floor_ == 0 || terms_since_move_ >= WindowLimits::terms_to_repay_a_move;
    if (!repaid) terms_to_skip_ = WindowLimits::terms_to_back_off;
    terms_since_move_ = 0;
    const int exponent = static_cast<int>(Encoding<double>::magnitude(greatest) >> 52U) - 1022;
    top_ = std::clamp(exponent + WindowLimits::headroom, WindowLimits::least_top, WindowLimits::greatest_top);
    floor_ = std::ldexp(1.0, top_ - WindowLimits::depth);
    for (int k = 0; k < slices; ++k) anchors_[k] = std::ldexp(3.0, top_ - WindowLimits::drop[k]);
}

[[gnu::noinline]] inline void ExponentWindow::empty_into(ExactSum& total) {
    if (std::ranges::all_of(units_, [](Int128 units) { return units == 0; })) return;
    ExactSum sum;
    const LimbSplitter splitter{[&](int k, Limb amount) { limbs_of(sum)[k] += amount; }};
    for (int k = 0; k < slices; ++k) {
        constexpr int low_bits = 56;
        const int position = top_ - WindowLimits::drop[k] - WindowLimits::unit_bits + 1074;
        splitter.add_integer(static_cast<Limb>(units_[k] & ((Int128{1} << low_bits) - 1)), position);
        splitter.add_integer(static_cast<Limb>(units_[k] >> low_bits), position + low_bits);
        units_[k] = 0;
    }
    total.merge(sum);
}

template <bool Products>
bool ExponentWindow::take(const double* left, const double* right, int count, ExactSum& total) {
    if (add<Products>(left, right, count)) [[likely]]
        return true;
    std::int64_t greatest = 0;
    for (int i = 0; i < count; ++i) {
        greatest = std::max(greatest, Encoding<double>::magnitude(Products ? left[i] * right[i] : left[i]));
    }
    empty_into(total);
    move_to(std::bit_cast<double>(greatest));
    return add<Products>(left, right, count);
}

}  // namespace sumac::detail
