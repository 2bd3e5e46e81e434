// Reads numbers whose type is known only at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sumac/detail/base/array_view.hpp>
#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/half.hpp>

namespace sumac::detail {

/// The bits of a number of any type, which is aligned to its size.
template <class Bits>
SUMAC_HOST_DEVICE Bits load_bits(const std::byte* place) {
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(place));
    return *reinterpret_cast<const Bits*>(place);
#else
    Bits bits;
    __builtin_memcpy(&bits, place, sizeof(bits));
    return bits;
#endif
}

/// Returns `body(Bits{})` for the unsigned type of so many bytes.
template <class Body>
SUMAC_HOST_DEVICE auto with_unsigned(std::uint32_t bytes, const Body& body) {
    if (bytes == sizeof(std::uint64_t)) return body(std::uint64_t{});
    if (bytes == sizeof(std::uint32_t)) return body(std::uint32_t{});
    return bytes == sizeof(std::uint16_t) ? body(std::uint16_t{}) : body(std::uint8_t{});
}

/// Calls `body(T{})` for a real `type`. That is floating-point if `Value` is double, and else an integer.
template <class Value, class Body>
SUMAC_HOST_DEVICE void with_stored(Type type, const Body& body) {
    if constexpr (std::is_same_v<Value, double>) {
        if (type == Type::float64) return body(double{});
        if (type == Type::float32) return body(float{});
        type == Type::half ? body(Half{}) : body(BFloat16{});
    } else {
        switch (type) {
            case Type::int8: return body(std::int8_t{});
            case Type::uint8: return body(std::uint8_t{});
            case Type::int16: return body(std::int16_t{});
            case Type::uint16: return body(std::uint16_t{});
            case Type::int32: return body(std::int32_t{});
            case Type::uint32: return body(std::uint32_t{});
            default: return body(std::uint64_t{});
        }
    }
}

/// The number whose bits are the low ones of `bits`.
template <class T>
SUMAC_HOST_DEVICE T from_low_bits(std::uint64_t bits) {
    if constexpr (Integer<T>) {
        return static_cast<T>(bits);
    } else {
        using Short = std::conditional_t<sizeof(T) == sizeof(float), std::uint32_t, std::uint16_t>;
        return detail::bit_cast<T>(
            static_cast<std::conditional_t<sizeof(T) == sizeof(bits), std::uint64_t, Short>>(bits));
    }
}

/// A number whose bytes are in the other order.
template <class T>
T load_swapped(const std::byte* place) {
    std::uint64_t bits = 0;
    __builtin_memcpy(&bits, place, sizeof(T));
    return from_low_bits<T>(__builtin_bswap64(bits) >> (64 - (8 * sizeof(T))));
}

/// A floating-point number as a double, or an integer modulo 2^64.
template <class T>
SUMAC_HOST_DEVICE auto widened_value(T stored) {
    if constexpr (Integer<T>) {
        return static_cast<std::uint64_t>(stored);  // NOLINT(bugprone-signed-char-misuse)
    } else if constexpr (Real<T>) {
        return widen(stored);
    } else {
        return widen(static_cast<float>(stored));
    }
}

/// One real floating-point number. The load is apart from the conversion, so that a thread can have several in flight.
SUMAC_HOST_DEVICE inline double load_real(const std::byte* place, Type type) {
    const double twice = type == Type::float64 ? load_bits<double>(place) : 0;
    const float single = type == Type::float32 ? load_bits<float>(place) : 0;
    const Half bits = type >= Type::half ? load_bits<Half>(place) : Half{};
    const float narrow = type == Type::half ? bits : static_cast<float>(detail::bit_cast<BFloat16>(bits));
    return type == Type::float64 ? twice : widen(type == Type::float32 ? single : narrow);
}

}  // namespace sumac::detail
