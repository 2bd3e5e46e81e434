// The work of SUNDIALS's operations that no compiled call does, as a plain compiler sees it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <sumac/detail/runtime/call.hpp>
#include <sumac/range.hpp>

namespace sumac::detail::nvector {

/// z = scale (a x + b y).
struct LinearSum {
    double a;
    double b;
    double scale;
};

enum class Pointwise : std::uint8_t { product, quotient, scale, absolute, inverse, shift, compare };

/// The terms of `least`.
enum class LeastTerm : std::uint8_t {
    invert,     // 1 or 0 as x is not or is zero; z = 1 / x where it is not
    constrain,  // 1 or 0 as x meets or breaks the constraint y; z is the opposite
    divide      // x / y where y is not zero
};

/// Rows, each of which sets one vector to `scale` times a sum of `terms` multiples of vectors. With no terms, it sets
/// it to `scale`. A row reads before it writes, and sees what the rows before it wrote.
struct Combinations {
    int terms;
    double scale = 1;
    std::vector<const void*> vectors{};  // for each row, its terms' and then its own
    std::vector<double> factors{};

    void add(double factor, PointerRange<double> x) {
        factors.push_back(factor);
        vectors.push_back(x.data());
    }

    void end_row(PointerRange<double> z) { vectors.push_back(z.data()); }
};

/// Each is one launch, over checked vectors of `n` elements.
namespace kernels {

void linear_sum(const detail::Call& call, std::int64_t n, LinearSum sum, const double* x, const double* y, double* z);

/// Only a product and a quotient read `y`, and only a scale, a shift and a comparison use `c`.
void pointwise(const detail::Call& call, std::int64_t n, Pointwise kind, double c, const double* x, const double* y,
               double* z);

void combine(const detail::Call& call, std::int64_t n, const Combinations& rows);

double least(const detail::Call& call, std::int64_t n, LeastTerm kind, const double* x, const double* y, double* z);

/// `weighted_norm_squared` for each two of `pairs`, a vector and its weights, times `scale`². The mask may be null.
std::vector<double> weighted_squares(const detail::Call& call, std::int64_t n, std::span<const void* const> pairs,
                                     const double* mask, double scale);

}  // namespace kernels

}  // namespace sumac::detail::nvector
