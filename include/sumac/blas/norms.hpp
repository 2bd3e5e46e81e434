// Norms and extremes of vectors. The magnitude of a complex element is its modulus, which never overflows early.
// An extreme is the same in every accuracy, and any NaN makes it NaN.
#pragma once

#include <cstdint>
#include <optional>

#include <sumac/blas/operands.hpp>
#include <sumac/call_options.hpp>
#include <sumac/detail/ops/extrema.hpp>

namespace sumac {

/// A real vector with the precision of `X`.
template <class W, class X>
concept WeightsFor = Vector<W> && std::same_as<ElementOf<W>, RealOf<ElementOf<X>>>;

/// The global index of the first element that this rank holds.
struct Offset {
    std::int64_t first;
};

namespace detail {

template <Backend B, class T>
struct CompiledNorms {
    static FutureHandle norm(Reducer<B>& reducer, const VectorView& x, const Request& request);
    static FutureHandle norm1(Reducer<B>& reducer, const VectorView& x, const Request& request);
    static FutureHandle weighted_norm_squared(Reducer<B>& reducer, const VectorView& x, const VectorView& weights,
                                              const VectorView* mask, const Request& request);
    static FutureHandle max_abs(Reducer<B>& reducer, const VectorView& x, const Request& request);
    static FutureHandle argmax_abs(Reducer<B>& reducer, const VectorView& x, std::optional<Offset> offset,
                                   const Request& request);
    static FutureHandle max_deviation(Reducer<B>& reducer, const VectorView& x, const VectorView& y,
                                      const Request& request);
    static FutureHandle min(Reducer<B>& reducer, const VectorView& x, const Request& request);
    static FutureHandle max(Reducer<B>& reducer, const VectorView& x, const Request& request);
};

template <Backend B, class X>
using NormsOf = CompiledNorms<B, Stored<ElementOf<X>>>;

/// Calls a compiled function of one vector.
template <class Result, auto Compiled, Backend B, class X, class... Options>
auto call_on(Reducer<B>& reducer, const X& x, Options... options) {
    return call_rounded<Result>(
        reducer, [&](const Request& request) { return Compiled(reducer, view_of("x", x), request); }, options...);
}

}  // namespace detail

/// √Σ |x[i]|², as a `Future<double>`. It overflows or underflows only if the norm itself does.
template <Backend B, Vector X, CallOption... Options>
auto norm(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_on<double, detail::NormsOf<B, X>::norm>(reducer, x, options...);
}

/// Σ |x[i]|, as a `Future<double>`.
template <Backend B, Vector X, CallOption... Options>
auto norm1(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_on<double, detail::NormsOf<B, X>::norm1>(reducer, x, options...);
}

/// Σ |weights[i] x[i]|², as a `Future<double>`. Each weighted element is first rounded to double.
template <Backend B, Vector X, WeightsFor<X> W, CallOption... Options>
auto weighted_norm_squared(Reducer<B>& reducer, const X& x, const W& weights, Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::NormsOf<B, X>::weighted_norm_squared(reducer, detail::view_of("x", x),
                                                            detail::view_of("weights", weights), nullptr, request);
    };
    return detail::call_rounded<double>(reducer, compiled, options...);
}

/// The same over the i where mask[i] > 0. The others may hold anything, even NaN.
template <Backend B, Vector X, WeightsFor<X> W, WeightsFor<X> Mask, CallOption... Options>
auto weighted_norm_squared(Reducer<B>& reducer, const X& x, const W& weights, const Mask& mask, Options... options) {
    const detail::VectorView chosen = detail::view_of("mask", mask);
    const auto compiled = [&](const detail::Request& request) {
        return detail::NormsOf<B, X>::weighted_norm_squared(reducer, detail::view_of("x", x),
                                                            detail::view_of("weights", weights), &chosen, request);
    };
    return detail::call_rounded<double>(reducer, compiled, options...);
}

/// The greatest |x[i]|, or 0 if there is none, as a `Future<double>`.
template <Backend B, Vector X, CallOption... Options>
auto max_abs(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_on<double, detail::NormsOf<B, X>::max_abs>(reducer, x, options...);
}

/// The greatest |x[i]| and the lowest i that has it, or {0, -1} if there is none, as a `Future<Indexed<double>>`.
/// The index counts from `offset`, which a call over several ranks must give.
template <Backend B, Vector X, CallOption... Options>
auto argmax_abs(Reducer<B>& reducer, const X& x, std::optional<Offset> offset, Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::NormsOf<B, X>::argmax_abs(reducer, detail::view_of("x", x), offset, request);
    };
    return detail::call_rounded<Indexed<double>>(reducer, compiled, options...);
}

template <Backend B, Vector X, CallOption... Options>
auto argmax_abs(Reducer<B>& reducer, const X& x, Options... options) {
    return sumac::argmax_abs(reducer, x, std::nullopt, options...);
}

/// The greatest |x[i] - y[i]|, or 0 if there is none, as a `Future<double>`. The difference is taken in double.
template <Backend B, Vector X, VectorLike<X> Y, CallOption... Options>
auto max_deviation(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::NormsOf<B, X>::max_deviation(reducer, detail::view_of("x", x), detail::view_of("y", y), request);
    };
    return detail::call_rounded<double>(reducer, compiled, options...);
}

/// The least element, or the least part of a complex one, as a `Future<double>`. It is +inf if there is none.
template <Backend B, Vector X, CallOption... Options>
auto min(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_on<double, detail::NormsOf<B, X>::min>(reducer, x, options...);
}

/// The greatest element, or the greatest part of a complex one, as a `Future<double>`. It is -inf if there is none.
template <Backend B, Vector X, CallOption... Options>
auto max(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_on<double, detail::NormsOf<B, X>::max>(reducer, x, options...);
}

}  // namespace sumac
