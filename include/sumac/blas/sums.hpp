// Sums, dots and squared norms of vectors.
#pragma once

#include <cstdint>

#include <sumac/blas/operands.hpp>
#include <sumac/call_options.hpp>
#include <sumac/range.hpp>
#include <sumac/reducer.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// A `Storable`, or an integer of 32 or 64 bits.
template <class T>
concept Summand = Storable<T> || (Integer<T> && sizeof(T) >= sizeof(std::int32_t));

namespace detail::entry {

enum class DotKind : std::uint8_t { conjugated, unconjugated, real_part };

FutureHandle sum(const Call& call, const Operand& x);
FutureHandle dot(const Call& call, DotKind kind, const Operand& x, const Operand& y);
FutureHandle norm_squared(const Call& call, const Operand& x);

}  // namespace detail::entry

/// Σ x[i], as a `Future<Wide<T>>`. Unsigned integers add modulo 2^64, and a signed total that does not fit is an
/// `OverflowError`.
template <Backend B, class X, CallOption... Options>
    requires(Range<X> || detail::is_batch<X>) && Summand<ElementOf<X>>
auto sum(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_for_sum<Wide<ElementOf<X>>, detail::is_batch<X>>(reducer, "sum", options...)(
        detail::entry::sum, detail::operand_of("x", x));
}

/// Σ conj(x[i]) y[i], as a `Future<Wide<T>>`.
template <Backend B, AnyVector X, AnyVector Y, CallOption... Options>
auto dot(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_for_sum<detail::DotOf<X, Y>, detail::any_batch<X, Y>>(reducer, "dot", options...)(
        detail::entry::dot, detail::entry::DotKind::conjugated, detail::operand_of("x", x), detail::operand_of("y", y));
}

/// Σ x[i] y[i], as a `Future<Wide<T>>`.
template <Backend B, AnyVector X, AnyVector Y, CallOption... Options>
auto unconjugated_dot(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_for_sum<detail::DotOf<X, Y>, detail::any_batch<X, Y>>(reducer, "unconjugated_dot", options...)(
        detail::entry::dot, detail::entry::DotKind::unconjugated, detail::operand_of("x", x),
        detail::operand_of("y", y));
}

/// The real part of `dot`, as a `Future<double>`.
template <Backend B, AnyVector X, AnyVector Y, CallOption... Options>
auto real_dot(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_for_sum<double, detail::any_batch<X, Y>>(reducer, "real_dot", options...)(
        detail::entry::dot, detail::entry::DotKind::real_part, detail::operand_of("x", x), detail::operand_of("y", y));
}

/// Σ |x[i]|², as a `Future<double>`.
template <Backend B, AnyVector X, CallOption... Options>
auto norm_squared(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_for_sum<double, detail::is_batch<X>>(reducer, "norm_squared", options...)(
        detail::entry::norm_squared, detail::operand_of("x", x));
}

}  // namespace sumac
