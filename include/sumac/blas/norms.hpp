// Norms and extremes of vectors. The magnitude of a complex element is its modulus, which never overflows early.
// An extreme is the same in every accuracy, and any NaN makes it NaN. With a batch, a call gives a vector of its
// result.
#pragma once

#include <cstdint>
#include <optional>

#include <sumac/blas/operands.hpp>
#include <sumac/call_options.hpp>
#include <sumac/detail/ops/extrema.hpp>

namespace sumac {

/// A real vector or batch, which can weigh `X`.
template <class W, class X>
concept WeightsFor = AnyVector<W> && AnyVector<X> && detail::parts_in<ElementOf<W>> == 1;

/// The global index of the first element that this rank holds.
struct Offset {
    std::int64_t first;
};

namespace detail::entry {

FutureHandle norm(const Call& call, const Operand& x);
FutureHandle norm1(const Call& call, const Operand& x);
FutureHandle weighted_norm_squared(const Call& call, const Operand& x, const Operand& weights,
                                   const std::optional<Operand>& mask);
FutureHandle max_abs(const Call& call, const Operand& x);
FutureHandle argmax_abs(const Call& call, const Operand& x, std::optional<Offset> offset);
FutureHandle max_deviation(const Call& call, const Operand& x, const Operand& y);
FutureHandle min(const Call& call, const Operand& x);
FutureHandle max(const Call& call, const Operand& x);

}  // namespace detail::entry

/// √Σ |x[i]|², as a `Future<double>`. It overflows or underflows only if the norm itself does.
template <Backend B, AnyVector X, CallOption... Options>
auto norm(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_for_members<double, detail::is_batch<X>>(reducer, "norm", options...)(
        detail::entry::norm, detail::operand_of("x", x));
}

/// Σ |x[i]|, as a `Future<double>`.
template <Backend B, AnyVector X, CallOption... Options>
auto norm1(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_for_members<double, detail::is_batch<X>>(reducer, "norm1", options...)(
        detail::entry::norm1, detail::operand_of("x", x));
}

/// Σ |weights[i] x[i]|², as a `Future<double>`. Each weighted element is first rounded to double.
template <Backend B, AnyVector X, WeightsFor<X> W, CallOption... Options>
auto weighted_norm_squared(Reducer<B>& reducer, const X& x, const W& weights, Options... options) {
    return detail::call_for_members<double, detail::any_batch<X, W>>(reducer, "weighted_norm_squared", options...)(
        detail::entry::weighted_norm_squared, detail::operand_of("x", x), detail::operand_of("weights", weights),
        std::nullopt);
}

/// The same over the i where mask[i] > 0. The others may hold anything, even NaN.
template <Backend B, AnyVector X, WeightsFor<X> W, WeightsFor<X> Mask, CallOption... Options>
auto weighted_norm_squared(Reducer<B>& reducer, const X& x, const W& weights, const Mask& mask, Options... options) {
    return detail::call_for_members<double, detail::any_batch<X, W, Mask>>(
        reducer, "weighted_norm_squared", options...)(detail::entry::weighted_norm_squared, detail::operand_of("x", x),
                                                      detail::operand_of("weights", weights),
                                                      detail::operand_of("mask", mask));
}

/// The greatest |x[i]|, or 0 if there is none, as a `Future<double>`.
template <Backend B, AnyVector X, CallOption... Options>
auto max_abs(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_for_members<double, detail::is_batch<X>>(reducer, "max_abs", options...)(
        detail::entry::max_abs, detail::operand_of("x", x));
}

/// The greatest |x[i]| and the lowest i that has it, or {0, -1} if there is none, as a `Future<Indexed<double>>`.
/// The index counts from `offset`, which a call over several ranks must give.
template <Backend B, AnyVector X, CallOption... Options>
auto argmax_abs(Reducer<B>& reducer, const X& x, std::optional<Offset> offset, Options... options) {
    return detail::call_for_members<Indexed<double>, detail::is_batch<X>>(reducer, "argmax_abs", options...)(
        detail::entry::argmax_abs, detail::operand_of("x", x), offset);
}

template <Backend B, AnyVector X, CallOption... Options>
auto argmax_abs(Reducer<B>& reducer, const X& x, Options... options) {
    return sumac::argmax_abs(reducer, x, std::nullopt, options...);
}

/// The greatest |x[i] - y[i]|, or 0 if there is none, as a `Future<double>`. The difference is taken in double.
template <Backend B, AnyVector X, AnyVector Y, CallOption... Options>
auto max_deviation(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_for_members<double, detail::any_batch<X, Y>>(reducer, "max_deviation", options...)(
        detail::entry::max_deviation, detail::operand_of("x", x), detail::operand_of("y", y));
}

/// The least element, or the least part of a complex one, as a `Future<double>`. It is +inf if there is none.
template <Backend B, AnyVector X, CallOption... Options>
auto min(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_for_members<double, detail::is_batch<X>>(reducer, "min", options...)(
        detail::entry::min, detail::operand_of("x", x));
}

/// The greatest element, or the greatest part of a complex one, as a `Future<double>`. It is -inf if there is none.
template <Backend B, AnyVector X, CallOption... Options>
auto max(Reducer<B>& reducer, const X& x, Options... options) {
    return detail::call_for_members<double, detail::is_batch<X>>(reducer, "max", options...)(
        detail::entry::max, detail::operand_of("x", x));
}

}  // namespace sumac
