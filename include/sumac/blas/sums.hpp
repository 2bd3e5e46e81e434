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

namespace detail {

enum class DotKind : std::uint8_t { conjugated, unconjugated, real_part };

template <Backend B, class T>
struct CompiledSums {
    static FutureHandle sum(Reducer<B>& reducer, const VectorView& x, const Request& request);

    static FutureHandle dot(Reducer<B>& reducer, const char* call, DotKind kind, const VectorView& x,
                            const VectorView& y, const Request& request)
        requires Scalar<T>;

    static FutureHandle norm_squared(Reducer<B>& reducer, const VectorView& x, const Request& request)
        requires Scalar<T>;
};

template <class Result, Backend B, class X, class Y, class... Options>
auto call_dot(Reducer<B>& reducer, const char* call, DotKind kind, const X& x, const Y& y, Options... options) {
    const auto compiled = [&](const Request& request) {
        return CompiledSums<B, Stored<ElementOf<X>>>::dot(reducer, call, kind, view_of("x", x), view_of("y", y),
                                                          request);
    };
    return call_compiled<Result>(reducer, compiled, options...);
}

}  // namespace detail

/// Σ x[i], as a `Future<Wide<T>>`. Unsigned integers add modulo 2^64, and a signed total that does not fit is an
/// `OverflowError`.
template <Backend B, Range X, CallOption... Options>
    requires Summand<ElementOf<X>>
auto sum(Reducer<B>& reducer, const X& x, Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::CompiledSums<B, detail::Stored<ElementOf<X>>>::sum(reducer, detail::view_of("x", x), request);
    };
    return detail::call_compiled<Wide<ElementOf<X>>>(reducer, compiled, options...);
}

/// Σ conj(x[i]) y[i], as a `Future<Wide<T>>`.
template <Backend B, Vector X, VectorLike<X> Y, CallOption... Options>
auto dot(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_dot<Wide<ElementOf<X>>>(reducer, "dot", detail::DotKind::conjugated, x, y, options...);
}

/// Σ x[i] y[i], as a `Future<Wide<T>>`.
template <Backend B, Vector X, VectorLike<X> Y, CallOption... Options>
auto unconjugated_dot(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_dot<Wide<ElementOf<X>>>(reducer, "unconjugated_dot", detail::DotKind::unconjugated, x, y,
                                                options...);
}

/// The real part of `dot`, as a `Future<double>`.
template <Backend B, Vector X, VectorLike<X> Y, CallOption... Options>
auto real_dot(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_dot<double>(reducer, "real_dot", detail::DotKind::real_part, x, y, options...);
}

/// Σ |x[i]|², as a `Future<double>`.
template <Backend B, Vector X, CallOption... Options>
auto norm_squared(Reducer<B>& reducer, const X& x, Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::CompiledSums<B, detail::Stored<ElementOf<X>>>::norm_squared(reducer, detail::view_of("x", x),
                                                                                   request);
    };
    return detail::call_compiled<double>(reducer, compiled, options...);
}

}  // namespace sumac
