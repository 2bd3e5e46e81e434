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
    static void fill(Reducer<B>& reducer, const VectorView& x, const Factor& value);
    static void copy(Reducer<B>& reducer, const VectorView& x, const VectorView& y);
    static void scale(Reducer<B>& reducer, const Factor& a, const VectorView& x);
    static void axpby(Reducer<B>& reducer, const char* call, const Factor& a, const VectorView& x, const Factor& b,
                      const VectorView& y);
    static void cg_direction(Reducer<B>& reducer, const Factor& alpha, const Factor& beta, const VectorView& r,
                             const VectorView& p, const VectorView& x);
};

template <Backend B, class X>
using UpdatesOf = CompiledUpdates<B, Stored<ElementOf<X>>>;

}  // namespace detail

/// x[i] = value.
template <Backend B, class X>
    requires OutputLike<X, X>
void fill(Reducer<B>& reducer, CoefficientOf<X> value, X&& x) {
    detail::UpdatesOf<B, X>::fill(reducer, detail::view_of("x", x), value.factor);
}

/// y = x.
template <Backend B, Vector X, OutputLike<X> Y>
void copy(Reducer<B>& reducer, const X& x, Y&& y) {
    detail::UpdatesOf<B, X>::copy(reducer, detail::view_of("x", x), detail::view_of("y", y));
}

/// x = a x.
template <Backend B, class X>
    requires OutputLike<X, X>
void scale(Reducer<B>& reducer, CoefficientOf<X> a, X&& x) {
    detail::UpdatesOf<B, X>::scale(reducer, a.factor, detail::view_of("x", x));
}

/// y += a x.
template <Backend B, Vector X, OutputLike<X> Y>
void axpy(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, Y&& y) {
    detail::UpdatesOf<B, X>::axpby(reducer, "axpy", a.factor, detail::view_of("x", x), {}, detail::view_of("y", y));
}

/// y = a x + b y, with b y rounded first. A zero coefficient does not hide an infinity or NaN.
template <Backend B, Vector X, OutputLike<X> Y>
void axpby(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, CoefficientOf<X> b, Y&& y) {
    detail::UpdatesOf<B, X>::axpby(reducer, "axpby", a.factor, detail::view_of("x", x), b.factor,
                                   detail::view_of("y", y));
}

/// x += alpha p, and then p = r + beta p. x and p are different vectors.
template <Backend B, Vector R, OutputLike<R> P, OutputLike<R> X>
void cg_direction(Reducer<B>& reducer, Coefficient<double> alpha, Coefficient<double> beta, const R& r, P&& p, X&& x) {
    detail::UpdatesOf<B, R>::cg_direction(reducer, alpha.factor, beta.factor, detail::view_of("r", r),
                                          detail::view_of("p", p), detail::view_of("x", x));
}

}  // namespace sumac
