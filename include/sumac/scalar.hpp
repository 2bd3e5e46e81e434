// The number types that Sumac sums, and what each widens to.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include <cuda/std/complex>

#include <sumac/half.hpp>

namespace sumac {

/// `float` or `double`.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// A `std::complex` or `cuda::std::complex` of a `Real`.
template <class T>
concept Complex = Real<typename T::value_type> && (std::same_as<T, std::complex<typename T::value_type>> ||
                                                   std::same_as<T, cuda::std::complex<typename T::value_type>>);

/// A real or complex floating-point number.
template <class T>
concept Scalar = Real<T> || Complex<T>;

/// An integer of up to 64 bits.
template <class T>
concept Integer = std::integral<T> && sizeof(T) <= sizeof(std::int64_t);

/// The two parts of a complex quantity, for any type of part.
template <class T>
struct Parts {
    T real;
    T imag;

    friend bool operator==(const Parts&, const Parts&) = default;
};

namespace detail {

template <class T>
concept SixteenBits = std::same_as<T, Half> || std::same_as<T, BFloat16>;

template <class T>
concept ComplexSixteenBits = std::same_as<T, Parts<Half>> || std::same_as<T, Parts<BFloat16>>;

}  // namespace detail

/// A `Scalar`, a `Half`, a `BFloat16`, or a complex number that is the `Parts` of two of those last.
template <class T>
concept Storable = Scalar<T> || detail::SixteenBits<T> || detail::ComplexSixteenBits<T>;

namespace detail {

template <class T>
struct Widen;

template <SixteenBits T>
struct Widen<T> {
    using Type = double;
};

template <ComplexSixteenBits T>
struct Widen<T> {
    using Type = std::complex<double>;
};

template <Real T>
struct Widen<T> {
    using Type = double;
};

template <Integer T>
struct Widen<T> {
    using Type = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
};

template <template <class> class Template, Real T>
struct Widen<Template<T>> {
    using Type = Template<double>;
};

template <class T>
struct Part {
    using Type = T;
};

template <Complex T>
struct Part<T> {
    using Type = typename T::value_type;
};

template <SixteenBits T>
struct Part<Parts<T>> {
    using Type = T;
};

/// The reals in one `T`.
template <class T>
inline constexpr int parts_in = Complex<T> || ComplexSixteenBits<T> ? 2 : 1;

template <class... T>
struct Common {
    using Type = double;
};

template <class First, class... Others>
struct Common<First, Others...> : std::conditional_t<parts_in<First> == 2, Widen<First>, Common<Others...>> {};

/// The type of a sum that has all those in its terms: the `Wide` of the first that is complex, or `double`.
template <class... T>
using SumOf = typename Common<T...>::Type;

}  // namespace detail

/// `T` if it is real, and otherwise the type of its parts.
template <class T>
using RealOf = typename detail::Part<T>::Type;

/// The type of a sum of `T`: `double`, the same family's complex double, or a 64-bit integer of the same sign.
template <class T>
using Wide = typename detail::Widen<T>::Type;

}  // namespace sumac
