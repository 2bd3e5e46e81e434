// The fastest way into an exact sum on the CPU: floating-point sums that the inexact flag shows to be exact.
#pragma once

#include <sumac/detail/ops/exact_sum.hpp>

namespace sumac::detail {

/// It needs AVX-512 and IEEE 754's default modes, and suits terms within about 38 binades of each other.
class AnchoredRun {
public:
    static constexpr int longest = 8192;

    /// Adds up to `longest` values `left` to `total`, or their products with `right` if there is one. It returns how
    /// many it took, from the start. After failures in a row it takes none for a while.
    int take(const double* left, const double* right, int count, ExactSum& total);

private:
    int failures_ = 0;  // in a row
    int runs_to_skip_ = 0;
};

}  // namespace sumac::detail
