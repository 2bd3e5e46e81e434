// -Δu = f on the unit square, with u = 0 on its edges, and an f that is made from a known u.
#pragma once

#include <cstdint>

#include <sumac/buffer.hpp>
#include <sumac/nine_point.hpp>

#include "common/conjugate_gradients.hpp"

namespace poisson {

/// -6 h² Δ, to second order in the spacing h.
inline constexpr sumac::NinePoint<double> laplacian{.centre = 20, .edge = -4, .corner = -1};

/// The problem on `size` by `size` inner points, row after row, with y along the rows' numbers.
template <sumac::Backend B>
class Problem {
public:
    Problem(sumac::Reducer<B>& reducer, int size);

    /// 6 h² f.
    [[nodiscard]] const sumac::Buffer<double>& source() const { return source_; }

    /// For `program::ConjugateGradients`. They do not outlast the reducer.
    [[nodiscard]] program::Sweeps sweeps() const;

    /// |b - A x| / |b|, computed afresh.
    [[nodiscard]] double residual(const sumac::Buffer<double>& x) const;

    /// The largest distance of `x` from the known solution.
    [[nodiscard]] double max_error(const sumac::Buffer<double>& x) const;

private:
    sumac::Reducer<B>* reducer_;
    int size_;
    sumac::Buffer<double> source_;
};

}  // namespace poisson
