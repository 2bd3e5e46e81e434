// Sums in two doubles: a running total, and the sum of its rounding errors.
#pragma once

#include <cmath>

#include <sumac/accuracy.hpp>
#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/ops/running_sum.hpp>
#include <sumac/detail/ops/terms.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The rounded sum of `a` and `b`, and its exact error.
SUMAC_HOST_DEVICE inline DoubleDouble two_sum(double a, double b) {
    // Dekker's form, on ordered operands. Knuth's needs no order, but can overflow beside the largest double.
    const bool ordered = ::fabs(a) >= ::fabs(b);
    const double large = ordered ? a : b;
    const double small = ordered ? b : a;
    const double sum = plus(a, b);
    return {sum, plus(small, plus(large, -sum))};
}

/// Sum2 and Dot2 of Ogita, Rump and Oishi. `total` alone decides infinities and NaN, as a plain sum would.
template <>
struct RunningSum<Accuracy::double_double> {
    double total = 0;
    double error = 0;

    SUMAC_HOST_DEVICE void add(double x) {
        const DoubleDouble sum = two_sum(total, x);
        total = sum.high;
        error = plus(error, sum.low);
    }

    SUMAC_HOST_DEVICE void add_product(double a, double b) {
        // A compiler may fuse a * b into the addition that follows, but not an fma.
        const double product = fused(a, b, 0.0);
        merge({product, fused(a, b, -product)});
    }

    SUMAC_HOST_DEVICE void merge(const RunningSum& other) {
        const DoubleDouble sum = two_sum(total, other.total);
        total = sum.high;
        error = plus(error, plus(other.error, sum.low));
    }

    [[nodiscard]] SUMAC_HOST_DEVICE DoubleDouble unrounded() const {
        const DoubleDouble sum = two_sum(total, is_finite(total) ? error : 0.0);
        return {canonical(sum.high), is_finite(sum.high) ? canonical(sum.low) : 0.0};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE double rounded() const { return unrounded().high; }
};

}  // namespace sumac::detail
