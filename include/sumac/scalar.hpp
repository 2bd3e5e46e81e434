// The number types that Sumac sums, and what each widens to.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include <cuda/std/complex>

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
struct Widen;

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

/// The reals in one `T`.
template <class T>
inline constexpr int parts_in = Complex<T> ? 2 : 1;

}  // namespace detail

/// `T` if it is real, and otherwise the type of its parts.
template <class T>
using RealOf = typename detail::Part<T>::Type;

/// The type of a sum of `T`: `double`, the same family's complex double, or a 64-bit integer of the same sign.
template <class T>
using Wide = typename detail::Widen<T>::Type;

}  // namespace sumac
