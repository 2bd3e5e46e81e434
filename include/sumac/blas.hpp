// Sums, dots and norms of vectors. They are compiled into the library, so a caller needs no nvcc.
//
// A vector is a contiguous range, or a pointer and a size, in memory that the back end can address. It must stay
// there, unchanged, until the result is ready. A call throws `InvalidArgument`, before any work, if it cannot run.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>

#include <sumac/call_options.hpp>
#include <sumac/range.hpp>
#include <sumac/reducer.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// A `Scalar`, or an integer of 32 or 64 bits.
template <class T>
concept Summand = Scalar<T> || (Integer<T> && sizeof(T) >= sizeof(std::int32_t));

namespace detail {

/// The one type that the library compiles for all that share the layout of `T`.
template <class T>
struct Stored {
    using Type = T;
};

template <Complex T>
struct Stored<T> {
    using Type = std::complex<typename T::value_type>;
};

template <Integer T>
struct Stored<T> {
    // A signed and an unsigned 64-bit sum have the same bits; 32-bit terms differ in how they widen.
    using Narrow = std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>;
    using Type = std::conditional_t<sizeof(T) == sizeof(std::int64_t), std::int64_t, Narrow>;
};

template <Backend B, class T>
struct CompiledSums {
    static Ticket sum(Reducer<B>& reducer, const Operand& x, const Request& request);

    static Ticket dot(Reducer<B>& reducer, const Operand& x, const Operand& y, const Request& request)
        requires Scalar<T>;

    static Ticket norm_squared(Reducer<B>& reducer, const Operand& x, const Request& request)
        requires Scalar<T>;
};

template <Backend B, class T>
using SumsOf = CompiledSums<B, typename Stored<T>::Type>;

template <Range R>
Operand operand(const char* name, const R& range) {
    return operand(name, std::ranges::data(range), std::ranges::ssize(range));
}

template <class T, Backend B, class... Options>
auto dot(Reducer<B>& reducer, const Operand& x, const Operand& y, Options... options) {
    return call_compiled<Wide<T>>(
        reducer, [&](const Request& request) { return SumsOf<B, T>::dot(reducer, x, y, request); }, options...);
}

}  // namespace detail

/// Σ x[i], as a `Future<Wide<T>>`. Integers add modulo 2^64.
template <Backend B, Summand T, CallOption... Options>
auto sum(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::SumsOf<B, T>::sum(reducer, detail::operand("x", x, n), request);
    };
    return detail::call_compiled<Wide<T>>(reducer, compiled, options...);
}

template <Backend B, Range X, CallOption... Options>
    requires Summand<ElementOf<X>>
auto sum(Reducer<B>& reducer, const X& x, Options... options) {
    return sum(reducer, std::ranges::data(x), std::ranges::ssize(x), options...);
}

/// Σ conj(x[i]) y[i], as a `Future<Wide<T>>`.
template <Backend B, Scalar T, CallOption... Options>
auto dot(Reducer<B>& reducer, const T* x, const T* y, std::int64_t n, Options... options) {
    return detail::dot<T>(reducer, detail::operand("x", x, n), detail::operand("y", y, n), options...);
}

template <Backend B, Range X, Range Y, CallOption... Options>
    requires Scalar<ElementOf<X>> && std::same_as<ElementOf<X>, ElementOf<Y>>
auto dot(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::dot<ElementOf<X>>(reducer, detail::operand("x", x), detail::operand("y", y), options...);
}

/// Σ |x[i]|², as a `Future<double>`.
template <Backend B, Scalar T, CallOption... Options>
auto norm_squared(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::SumsOf<B, T>::norm_squared(reducer, detail::operand("x", x, n), request);
    };
    return detail::call_compiled<double>(reducer, compiled, options...);
}

template <Backend B, Range X, CallOption... Options>
    requires Scalar<ElementOf<X>>
auto norm_squared(Reducer<B>& reducer, const X& x, Options... options) {
    return norm_squared(reducer, std::ranges::data(x), std::ranges::ssize(x), options...);
}

}  // namespace sumac
