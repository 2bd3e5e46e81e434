// Updates of vectors, with no result. Later work on the reducer's stream sees them.
//
// They compute in the vectors' precision, with fused multiply-adds, and give the same bits on every back end.
// An output may be the same vector as an input, and is then read before it is written. A partial overlap is refused.
#pragma once

#include <complex>

#include <sumac/blas/operands.hpp>
#include <sumac/reducer.hpp>

namespace sumac {
namespace detail {

template <Backend B, class T>
struct CompiledUpdates {
    static void fill(Reducer<B>& reducer, const Operand& x, std::complex<double> value);
    static void copy(Reducer<B>& reducer, const Operand& x, const Operand& y);
    static void scale(Reducer<B>& reducer, std::complex<double> a, const Operand& x);
    static void axpby(Reducer<B>& reducer, const char* call, std::complex<double> a, const Operand& x,
                      std::complex<double> b, const Operand& y);
};

template <Backend B, class X>
using UpdatesOf = CompiledUpdates<B, Stored<ElementOf<X>>>;

}  // namespace detail

/// x[i] = value.
template <Backend B, class X>
    requires OutputLike<X, X>
void fill(Reducer<B>& reducer, CoefficientOf<X> value, X&& x) {
    detail::UpdatesOf<B, X>::fill(reducer, detail::operand("x", x), value.value);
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
    detail::UpdatesOf<B, X>::scale(reducer, a.value, detail::operand("x", x));
}

/// y += a x.
template <Backend B, Vector X, OutputLike<X> Y>
void axpy(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, Y&& y) {
    detail::UpdatesOf<B, X>::axpby(reducer, "axpy", a.value, detail::operand("x", x), 1, detail::operand("y", y));
}

/// y = a x + b y, with b y rounded first. A zero coefficient does not hide an infinity or NaN.
template <Backend B, Vector X, OutputLike<X> Y>
void axpby(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, CoefficientOf<X> b, Y&& y) {
    detail::UpdatesOf<B, X>::axpby(reducer, "axpby", a.value, detail::operand("x", x), b.value,
                                   detail::operand("y", y));
}

}  // namespace sumac
