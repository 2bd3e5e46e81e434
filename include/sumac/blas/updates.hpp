// Updates of vectors, with no result. Later work on the reducer's stream sees them.
//
// They compute in the vectors' precision, with fused multiply-adds, and give the same bits on every back end.
// An output may be the same vector as an input, and is then read before it is written. A partial overlap is refused.
#pragma once

#include <sumac/blas/operands.hpp>
#include <sumac/reducer.hpp>

namespace sumac {
namespace detail::entry {

void fill(const Call& call, const Factor& value, const VectorView& x);
void copy(const Call& call, const VectorView& x, const VectorView& y);
void scale(const Call& call, const Factor& a, const VectorView& x);
void axpby(const Call& call, const Factor& a, const VectorView& x, const Factor& b, const VectorView& y);
void cg_direction(const Call& call, const Factor& alpha, const Factor& beta, const VectorView& r, const VectorView& p,
                  const VectorView& x);

}  // namespace detail::entry

/// x[i] = value.
template <Backend B, class X>
    requires OutputLike<X, X>
void fill(Reducer<B>& reducer, CoefficientOf<X> value, X&& x) {
    detail::entry::fill(reducer.call("fill"), value.factor, detail::view_of("x", x));
}

/// y = x.
template <Backend B, Vector X, OutputLike<X> Y>
void copy(Reducer<B>& reducer, const X& x, Y&& y) {
    detail::entry::copy(reducer.call("copy"), detail::view_of("x", x), detail::view_of("y", y));
}

/// x = a x.
template <Backend B, class X>
    requires OutputLike<X, X>
void scale(Reducer<B>& reducer, CoefficientOf<X> a, X&& x) {
    detail::entry::scale(reducer.call("scale"), a.factor, detail::view_of("x", x));
}

/// y += a x.
template <Backend B, Vector X, OutputLike<X> Y>
void axpy(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, Y&& y) {
    detail::entry::axpby(reducer.call("axpy"), a.factor, detail::view_of("x", x), {}, detail::view_of("y", y));
}

/// y = a x + b y, with b y rounded first. A zero coefficient does not hide an infinity or NaN.
template <Backend B, Vector X, OutputLike<X> Y>
void axpby(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, CoefficientOf<X> b, Y&& y) {
    detail::entry::axpby(reducer.call("axpby"), a.factor, detail::view_of("x", x), b.factor, detail::view_of("y", y));
}

/// x += alpha p, and then p = r + beta p. x and p are different vectors.
template <Backend B, Vector R, OutputLike<R> P, OutputLike<R> X>
void cg_direction(Reducer<B>& reducer, Coefficient<double> alpha, Coefficient<double> beta, const R& r, P&& p, X&& x) {
    detail::entry::cg_direction(reducer.call("cg_direction"), alpha.factor, beta.factor, detail::view_of("r", r),
                                detail::view_of("p", p), detail::view_of("x", x));
}

}  // namespace sumac
