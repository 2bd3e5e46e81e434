// The members of `Band`. They need IEEE 754's default modes, and are inlined into a loop for each instruction set.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include <sumac/accumulate/arithmetic.hpp>
#include <sumac/cpu/band.hpp>

namespace sumac::detail {

struct BandLimits {
    /// Slice k takes numbers up to 2^(top - drop[k]), in units 2^51 times smaller.
    static constexpr int drop[Band::slices] = {0, 52, 54, 106};
    static constexpr int unit_bits = 51;

    /// The least term is 2^(top - 48). Its last place, and that of its error, is then a whole number of units.
    static constexpr int depth = 48;
    static constexpr int headroom = 6;

    /// Between these, every anchor and unit is a normal number.
    static constexpr int least_top = -800;
    static constexpr int greatest_top = 1000;

    /// A row adds up to 2^51 to a lane.
    static constexpr int most_rows = 1 << 11;

    /// A move costs as much as a few rows, so a band that lasts for fewer rests for a while.
    static constexpr int rows_to_repay = 8;
    static constexpr int rows_of_rest = 256;
};

template <bool Products>
bool Band::holds(const double* left, const double* right) const {
    // Magnitudes are in the order of their bits, with NaN above them all. A sign shows a difference below zero.
    const auto floor = std::bit_cast<std::int64_t>(floor_);
    const auto ceiling = std::bit_cast<std::int64_t>(ceiling_);
    std::int64_t outside = 0;
#pragma GCC unroll 1
    for (int lane = 0; lane < lane_count; ++lane) {
        const std::int64_t bits = Encoding<double>::magnitude(Products ? left[lane] * right[lane] : left[lane]);
        outside |= (ceiling - 1 - bits) | ((bits - floor) & -bits);
    }
    return outside >= 0;
}

[[gnu::noinline]] inline void Band::move_to(double greatest) {
    const int exponent = static_cast<int>(Encoding<double>::magnitude(greatest) >> 52U) - 1022;
    top_ = std::clamp(exponent + BandLimits::headroom, BandLimits::least_top, BandLimits::greatest_top);
    ceiling_ = std::ldexp(1.0, top_);
    floor_ = std::ldexp(1.0, top_ - BandLimits::depth);
    for (int k = 0; k < slices; ++k) anchors_[k] = std::ldexp(3.0, top_ - BandLimits::drop[k]);
    rows_since_move_ = 0;
}

[[gnu::noinline]] inline void Band::empty_into(ExactSum& total) {
    if (rows_ == 0) return;
    ExactSum sum;
    const Spreader spreader{[&](int k, Limb amount) { limbs_of(sum)[k] += amount; }};
    for (int k = 0; k < slices; ++k) {
        const std::uint64_t anchors = std::bit_cast<std::uint64_t>(anchors_[k]) * (k < 2 ? rows_ : product_rows_);
        Limb low = 0;
        Limb high = 0;
        for (std::uint64_t& lane : sums_[k]) {
            const auto units = static_cast<Limb>(lane - anchors);
            low += units & 0xffff'ffff;
            high += units >> 32;
            lane = 0;
        }
        const int position = top_ - BandLimits::drop[k] - BandLimits::unit_bits + 1074;
        spreader.add_integer(low, position);
        spreader.add_integer(high, position + 32);
    }
    total.merge(sum);
    rows_ = product_rows_ = 0;
}

template <bool Products>
bool Band::take(const double* __restrict__ left, const double* __restrict__ right, ExactSum& total) {
    if (rows_to_skip_ > 0) {
        --rows_to_skip_;
        return false;
    }
    if (!holds<Products>(left, right)) [[unlikely]] {
        const bool repaid = ceiling_ == 0 || rows_since_move_ >= BandLimits::rows_to_repay;
        double greatest = 0;
        for (int lane = 0; lane < lane_count; ++lane) {
            greatest = std::max(greatest, std::fabs(Products ? left[lane] * right[lane] : left[lane]));
        }
        empty_into(total);
        move_to(greatest);
        if (!repaid) rows_to_skip_ = BandLimits::rows_of_rest;
        if (!holds<Products>(left, right)) return false;
    }

    // Adding an anchor rounds a number to the slice's unit, and leaves the count of units in the low bits of the sum.
    const double anchors[] = {anchors_[0], anchors_[1], anchors_[2], anchors_[3]};
    const auto add = [&](int k, int lane, double x) {
        const double high = plus(x, anchors[k]);
        sums_[k][lane] += std::bit_cast<std::uint64_t>(high);
        sums_[k + 1][lane] += std::bit_cast<std::uint64_t>(plus(plus(x, plus(anchors[k], -high)), anchors[k + 1]));
    };
#pragma GCC unroll 1
    for (int lane = 0; lane < lane_count; ++lane) {
        const double x = Products ? left[lane] * right[lane] : left[lane];
        add(0, lane, x);
        if constexpr (Products) add(2, lane, fused(left[lane], right[lane], -x));
    }
    product_rows_ += Products ? 1 : 0;
    if (rows_since_move_ < BandLimits::rows_to_repay) ++rows_since_move_;
    if (++rows_ == BandLimits::most_rows) [[unlikely]]
        empty_into(total);
    return true;
}

}  // namespace sumac::detail
