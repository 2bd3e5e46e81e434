// Sums, dots and squared norms of vectors.
#pragma once

#include <cstdint>

#include <sumac/blas/operands.hpp>
#include <sumac/call_options.hpp>
#include <sumac/range.hpp>
#include <sumac/reducer.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// A `Scalar`, or an integer of 32 or 64 bits.
template <class T>
concept Summand = Scalar<T> || (Integer<T> && sizeof(T) >= sizeof(std::int32_t));

namespace detail::entry {

enum class DotKind : std::uint8_t { conjugated, unconjugated, real_part };

FutureHandle sum(const Call& call, const VectorView& x);
FutureHandle dot(const Call& call, DotKind kind, const VectorView& x, const VectorView& y);
FutureHandle norm_squared(const Call& call, const VectorView& x);

}  // namespace detail::entry

/// Σ x[i], as a `Future<Wide<T>>`. Unsigned integers add modulo 2^64, and a signed total that does not fit is an
/// `OverflowError`.
template <Backend B, Range X, CallOption... Options>
    requires Summand<ElementOf<X>>
auto sum(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_for_sum<Wide<ElementOf<X>>>(reducer, "sum", options...)(detail::entry::sum,
                                                                                detail::view_of("x", x));
}

/// Σ conj(x[i]) y[i], as a `Future<Wide<T>>`.
template <Backend B, Vector X, VectorLike<X> Y, CallOption... Options>
auto dot(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_for_sum<Wide<ElementOf<X>>>(reducer, "dot", options...)(
        detail::entry::dot, detail::entry::DotKind::conjugated, detail::view_of("x", x), detail::view_of("y", y));
}

/// Σ x[i] y[i], as a `Future<Wide<T>>`.
template <Backend B, Vector X, VectorLike<X> Y, CallOption... Options>
auto unconjugated_dot(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_for_sum<Wide<ElementOf<X>>>(reducer, "unconjugated_dot", options...)(
        detail::entry::dot, detail::entry::DotKind::unconjugated, detail::view_of("x", x), detail::view_of("y", y));
}

/// The real part of `dot`, as a `Future<double>`.
template <Backend B, Vector X, VectorLike<X> Y, CallOption... Options>
auto real_dot(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_for_sum<double>(reducer, "real_dot", options...)(
        detail::entry::dot, detail::entry::DotKind::real_part, detail::view_of("x", x), detail::view_of("y", y));
}

/// Σ |x[i]|², as a `Future<double>`.
template <Backend B, Vector X, CallOption... Options>
auto norm_squared(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_for_sum<double>(reducer, "norm_squared", options...)(detail::entry::norm_squared,
                                                                             detail::view_of("x", x));
}

}  // namespace sumac
