// -Δu = f on the unit square, with u = 0 on its edges, and an f that is made from a known u.
#pragma once

#include <cstdint>
#include <span>

#include <sumac/buffer.hpp>
#include <sumac/nine_point.hpp>

#include "common/conjugate_gradients.hpp"
#include "common/ranks.hpp"

namespace poisson {

/// -6 h² Δ, to second order in the spacing h.
inline constexpr sumac::NinePoint<double> laplacian{.centre = 20, .edge = -4, .corner = -1};

/// A rank's rows. On several ranks, a vector has a halo row before them and another after.
struct Slab {
    int size;
    program::Share rows;
    int halo;

    [[nodiscard]] int stored_rows() const { return rows.count + (2 * halo); }
    [[nodiscard]] std::int64_t points() const { return std::int64_t{rows.count} * size; }
    [[nodiscard]] std::int64_t first_point() const { return std::int64_t{rows.first} * size; }

    /// The rank's own points of a vector.
    template <class T>
    [[nodiscard]] std::span<T> own(T* vector) const {
        return {vector + (std::int64_t{halo} * size), static_cast<std::size_t>(points())};
    }
};

/// The problem on `size` by `size` inner points, row after row, with y along the rows' numbers.
template <sumac::Backend B>
class Problem {
public:
    Problem(sumac::Reducer<B>& reducer, int size, program::Ranks& ranks = program::Ranks::alone());

    [[nodiscard]] const Slab& slab() const { return slab_; }

    /// 6 h² f.
    [[nodiscard]] const sumac::Buffer<double>& source() const { return source_; }

    /// For `program::ConjugateGradients`. They do not outlast the reducer. All ranks call this together.
    [[nodiscard]] program::Sweeps sweeps() const;

    /// |b - A x| / |b|, computed afresh. The solver's x has a halo that is up to date, as a sum of directions that do.
    [[nodiscard]] double residual(const sumac::Buffer<double>& x) const;

    /// The largest distance of `x` from the known solution.
    [[nodiscard]] double max_error(const sumac::Buffer<double>& x) const;

private:
    sumac::Reducer<B>* reducer_;
    program::Ranks* ranks_;
    Slab slab_;
    sumac::Buffer<double> source_;
};

}  // namespace poisson
