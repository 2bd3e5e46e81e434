// Floating-point steps that round exactly as written, whatever the caller's compiler flags.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <sumac/host_device.hpp>
#include <sumac/scalar.hpp>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
#define SUMAC_IEEE_ARITHMETIC false
#else
#define SUMAC_IEEE_ARITHMETIC true
#endif

namespace sumac::detail {

/// Stops the build where arithmetic on `T` is instantiated under flags that would change its results.
template <class T>
consteval bool require_ieee_arithmetic() {
    static_assert(SUMAC_IEEE_ARITHMETIC || Integer<T>,
                  "sumac: -ffast-math deletes error terms, infinities and NaN; compile this file without it, or use "
                  "only the compiled calls here");
    return true;
}

template <class To, class From>
SUMAC_HOST_DEVICE To bit_cast(const From& from) {
    return __builtin_bit_cast(To, from);
}

/// a + b, which the GPU never fuses with a multiplication that produced an operand.
SUMAC_HOST_DEVICE inline double plus(double a, double b) {
#ifdef __CUDA_ARCH__
    return __dadd_rn(a, b);
#else
    return a + b;
#endif
}

/// a b + c with one rounding.
SUMAC_HOST_DEVICE inline double fused(double a, double b, double c) {
#ifdef __CUDA_ARCH__
    return __fma_rn(a, b, c);
#else
    return __builtin_fma(a, b, c);
#endif
}

/// `x` as a double.
template <class T>
SUMAC_HOST_DEVICE double widen(T x) {
#ifdef __CUDA_ARCH__
    if constexpr (std::same_as<T, float>) {
        // Under --use_fast_math a cast flushes subnormal floats.
        double wide = 0;
        asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(x));
        return wide;
    }
#endif
    return static_cast<double>(x);
}

/// The parts of `z` as doubles.
template <Real T>
SUMAC_HOST_DEVICE Parts<double> parts_of(const Parts<T>& z) {
    return {widen(z.real), widen(z.imag)};
}

/// It goes by the bytes, because the GPU cannot call a member of `std::complex`.
template <Complex T>
SUMAC_HOST_DEVICE Parts<double> parts_of(const T& z) {
    return parts_of(detail::bit_cast<Parts<typename T::value_type>>(z));
}

/// The encoding of a `Real`. Tests on the bits hold under any floating-point flags and modes.
template <Real T>
struct Encoding {
    static constexpr bool single = std::same_as<T, float>;
    using Bits = std::conditional_t<single, std::int32_t, std::int64_t>;
    static constexpr Bits magnitude_mask = single ? INT32_MAX : INT64_MAX;
    static constexpr Bits infinity = single ? 0x7f80'0000 : 0x7ff0'0000'0000'0000;
    static constexpr Bits quiet_nan = single ? 0x7fc0'0000 : 0x7ff8'0000'0000'0000;

    SUMAC_HOST_DEVICE static Bits magnitude(T x) { return detail::bit_cast<Bits>(x) & magnitude_mask; }
    SUMAC_HOST_DEVICE static T value(Bits bits) { return detail::bit_cast<T>(bits); }
};

template <Real T>
SUMAC_HOST_DEVICE bool is_nan(T x) {
    return Encoding<T>::magnitude(x) > Encoding<T>::infinity;
}

template <Real T>
SUMAC_HOST_DEVICE bool is_finite(T x) {
    return Encoding<T>::magnitude(x) < Encoding<T>::infinity;
}

/// `x`, with every NaN made the one positive quiet NaN. CPUs and GPUs disagree on the sign and payload.
template <Real T>
SUMAC_HOST_DEVICE T one_nan(T x) {
    return is_nan(x) ? Encoding<T>::value(Encoding<T>::quiet_nan) : x;
}

/// `x` as a sum reports it: one NaN, and +0 for either zero.
SUMAC_HOST_DEVICE inline double canonical(double x) {
    return Encoding<double>::magnitude(x) == 0 ? 0.0 : one_nan(x);
}

}  // namespace sumac::detail
