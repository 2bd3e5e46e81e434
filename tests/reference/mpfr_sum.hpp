// A sum in MPFR, with enough bits for any number of doubles and their products.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <mpfr.h>

class MpfrSum {
public:
    MpfrSum() {
        mpfr_init2(total_, 4400);
        mpfr_init2(term_, 106);
        mpfr_set_zero(total_, 1);
    }
    MpfrSum(const MpfrSum&) = delete;
    MpfrSum& operator=(const MpfrSum&) = delete;

    ~MpfrSum() {
        mpfr_clear(total_);
        mpfr_clear(term_);
    }

    void add(double x) { add_product(x, 1); }

    /// The documented limits: a product is an infinity where a double overflows, and else a multiple of 2^-1074.
    void add_product(double a, double b) {
        magnitude_ += std::abs(a * b);
        mpfr_set_d(term_, std::isinf(a * b) ? a * b : a, MPFR_RNDN);
        if (!std::isinf(a * b)) mpfr_mul_d(term_, term_, b, MPFR_RNDN);
        mpfr_mul_2si(term_, term_, 1074, MPFR_RNDN);
        mpfr_roundeven(term_, term_);
        mpfr_mul_2si(term_, term_, -1074, MPFR_RNDN);
        mpfr_add(total_, total_, term_, MPFR_RNDN);
    }

    /// With +0 for zero, and the positive quiet NaN.
    [[nodiscard]] double rounded() const {
        const double nearest = mpfr_get_d(total_, MPFR_RNDN);
        return std::isnan(nearest) ? std::numeric_limits<double>::quiet_NaN() : nearest + 0.0;
    }

    /// The quotient by `count`, in a type with `precision` bits whose largest number has the exponent `highest`.
    [[nodiscard]] double rounded(int precision, int highest, long count = 1) const {
        MpfrSum quotient;
        mpfr_div_si(quotient.total_, total_, count, MPFR_RNDN);
        if (mpfr_regular_p(quotient.total_) == 0) return quotient.rounded();
        const long last_place = std::max<long>(mpfr_get_exp(quotient.total_), 2 - highest) - precision;
        mpfr_mul_2si(quotient.total_, quotient.total_, -last_place, MPFR_RNDN);
        mpfr_roundeven(quotient.total_, quotient.total_);
        mpfr_mul_2si(quotient.total_, quotient.total_, last_place, MPFR_RNDN);
        const double nearest = quotient.rounded();
        return nearest != 0 && std::ilogb(nearest) > highest ? nearest * HUGE_VAL : nearest;
    }

    /// How far `high + low` is from the sum.
    [[nodiscard]] double distance_to(double high, double low = 0) const {
        MpfrSum rest;
        mpfr_sub_d(rest.total_, total_, high, MPFR_RNDN);
        rest.add(-low);
        return std::abs(rest.rounded());
    }

    /// The sum of the terms' magnitudes, in double.
    [[nodiscard]] double magnitude() const { return magnitude_; }

private:
    mpfr_t total_;
    mpfr_t term_;
    double magnitude_ = 0;
};
