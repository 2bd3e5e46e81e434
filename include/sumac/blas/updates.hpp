// Updates of vectors, with no result. Later work on the reducer's stream sees them.
//
// They compute in double if any vector is, and otherwise in float, with fused multiply-adds, and give the same bits on
// every back end. An output may be the same vector as an input, and is then read before it is written. A partial
// overlap is refused.
#pragma once

#include <sumac/blas/operands.hpp>
#include <sumac/reducer.hpp>

namespace sumac {
namespace detail::entry {

void fill(const Call& call, const Formula& value, const Operand& x);
void copy(const Call& call, const Operand& x, const Operand& y);
void scale(const Call& call, const Formula& a, const Operand& x);
void axpby(const Call& call, const Formula& a, const Operand& x, const Formula& b, const Operand& y);
void cg_direction(const Call& call, const Formula& alpha, const Formula& beta, const Operand& r, const Operand& p,
                  const Operand& x);

}  // namespace detail::entry

/// x[i] = value.
template <Backend B, class X>
    requires AnyOutput<X, X>
void fill(Reducer<B>& reducer, const CoefficientOf<X>& value, X&& x) {
    detail::entry::fill(reducer.call("fill"), value.formula, detail::operand_of("x", x));
}

/// y = x.
template <Backend B, AnyVector X, AnyOutput<X> Y>
void copy(Reducer<B>& reducer, const X& x, Y&& y) {
    detail::entry::copy(reducer.call("copy"), detail::operand_of("x", x), detail::operand_of("y", y));
}

/// x = a x.
template <Backend B, class X>
    requires AnyOutput<X, X>
void scale(Reducer<B>& reducer, const CoefficientOf<X>& a, X&& x) {
    detail::entry::scale(reducer.call("scale"), a.formula, detail::operand_of("x", x));
}

/// y += a x.
template <Backend B, AnyVector X, AnyOutput<X> Y>
void axpy(Reducer<B>& reducer, const CoefficientOf<Y>& a, const X& x, Y&& y) {
    detail::entry::axpby(reducer.call("axpy"), a.formula, detail::operand_of("x", x), {}, detail::operand_of("y", y));
}

/// y = a x + b y, with b y rounded first. A zero coefficient does not hide an infinity or NaN.
template <Backend B, AnyVector X, AnyOutput<X> Y>
void axpby(Reducer<B>& reducer, const CoefficientOf<Y>& a, const X& x, const CoefficientOf<Y>& b, Y&& y) {
    detail::entry::axpby(reducer.call("axpby"), a.formula, detail::operand_of("x", x), b.formula,
                         detail::operand_of("y", y));
}

/// x += alpha p, and then p = r + beta p. x and p are different vectors.
template <Backend B, AnyVector R, AnyOutput<R> P, AnyOutput<P> X>
void cg_direction(Reducer<B>& reducer, const Coefficient<double>& alpha, const Coefficient<double>& beta, const R& r,
                  P&& p, X&& x) {
    detail::entry::cg_direction(reducer.call("cg_direction"), alpha.formula, beta.formula, detail::operand_of("r", r),
                                detail::operand_of("p", p), detail::operand_of("x", x));
}

}  // namespace sumac
