// Updates of vectors, with no result. Later work on the reducer's stream sees them.
//
// They compute in the vectors' precision, with fused multiply-adds, and give the same bits on every back end.
// An output may be the same vector as an input, and is then read before it is written. A partial overlap is refused.
#pragma once

#include <sumac/blas/operands.hpp>
#include <sumac/reducer.hpp>

namespace sumac {
namespace detail {

template <Backend B, class T>
struct CompiledUpdates {
    static void fill(Reducer<B>& reducer, const Operand& x, const Factor& value);
    static void copy(Reducer<B>& reducer, const Operand& x, const Operand& y);
    static void scale(Reducer<B>& reducer, const Factor& a, const Operand& x);
    static void axpby(Reducer<B>& reducer, const char* call, const Factor& a, const Operand& x, const Factor& b,
                      const Operand& y);
    static void cg_direction(Reducer<B>& reducer, const Factor& alpha, const Factor& beta, const Operand& r,
                             const Operand& p, const Operand& x);
};

template <Backend B, class X>
using UpdatesOf = CompiledUpdates<B, Stored<ElementOf<X>>>;

}  // namespace detail

/// x[i] = value.
template <Backend B, class X>
    requires OutputLike<X, X>
void fill(Reducer<B>& reducer, CoefficientOf<X> value, X&& x) {
    detail::UpdatesOf<B, X>::fill(reducer, detail::operand("x", x), value.factor);
}

/// y = x.
template <Backend B, Vector X, OutputLike<X> Y>
void copy(Reducer<B>& reducer, const X& x, Y&& y) {
    detail::UpdatesOf<B, X>::copy(reducer, detail::operand("x", x), detail::operand("y", y));
}

/// x = a x.
template <Backend B, class X>
    requires OutputLike<X, X>
void scale(Reducer<B>& reducer, CoefficientOf<X> a, X&& x) {
    detail::UpdatesOf<B, X>::scale(reducer, a.factor, detail::operand("x", x));
}

/// y += a x.
template <Backend B, Vector X, OutputLike<X> Y>
void axpy(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, Y&& y) {
    detail::UpdatesOf<B, X>::axpby(reducer, "axpy", a.factor, detail::operand("x", x), {}, detail::operand("y", y));
}

/// y = a x + b y, with b y rounded first. A zero coefficient does not hide an infinity or NaN.
template <Backend B, Vector X, OutputLike<X> Y>
void axpby(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, CoefficientOf<X> b, Y&& y) {
    detail::UpdatesOf<B, X>::axpby(reducer, "axpby", a.factor, detail::operand("x", x), b.factor,
                                   detail::operand("y", y));
}

/// x += alpha p, and then p = r + beta p. x and p are different vectors.
template <Backend B, Vector R, OutputLike<R> P, OutputLike<R> X>
void cg_direction(Reducer<B>& reducer, Coefficient<double> alpha, Coefficient<double> beta, const R& r, P&& p, X&& x) {
    detail::UpdatesOf<B, R>::cg_direction(reducer, alpha.factor, beta.factor, detail::operand("r", r),
                                          detail::operand("p", p), detail::operand("x", x));
}

}  // namespace sumac
