// Terms that are hard for a bracket, in any floating-point type, and the results that MPFR makes of their sums.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

#include <sumac/detail/base/array_view.hpp>

#include "reference/narrow.hpp"
#include "support/backends.hpp"

/// A real floating-point type, by its definition.
struct FloatType {
    sumac::detail::Type real;
    sumac::detail::Type complex;
    std::size_t bytes;
    int precision;
    int highest;  // the exponent of its largest number

    [[nodiscard]] int lowest() const { return 2 - highest - precision; }  // that of its least subnormal

    /// Stores the nearest number.
    void store(double x, std::byte* place) const {
        const auto single = static_cast<float>(x);
        const std::uint16_t narrow = (precision == 11 ? reference::half : reference::bfloat16).bits(x);
        const void* const from[] = {&narrow, &single, &x};
        std::memcpy(place, from[bytes / 4], bytes);
    }

    [[nodiscard]] double load(const std::byte* place) const {
        double twice = 0;
        float single = 0;
        std::uint16_t narrow = 0;
        void* const to[] = {&narrow, &single, &twice};
        std::memcpy(to[bytes / 4], place, bytes);
        if (bytes == 2) return (precision == 11 ? reference::half : reference::bfloat16).value(narrow);
        return bytes == 4 ? single : twice;
    }
};

inline constexpr FloatType float_types[] = {
    {sumac::detail::Type::float64, sumac::detail::Type::complex128, 8, 53, 1023},
    {sumac::detail::Type::float32, sumac::detail::Type::complex64, 4, 24, 127},
    {sumac::detail::Type::half, sumac::detail::Type::complex_half, 2, 11, 15},
    {sumac::detail::Type::bfloat16, sumac::detail::Type::complex_bfloat16, 2, 8, 127}};

/// Draws terms of one of several kinds.
class HardTerms {
public:
    enum Kind : std::uint8_t { normal, wide, ties, cancelling, subnormal, overflowing, not_finite, kinds };

    HardTerms(const FloatType& type, Kind kind, std::mt19937_64& engine) : type_{type}, kind_{kind}, engine_{engine} {}

    double operator()() {
        const double sign = engine_() % 2 == 0 ? 1 : -1;
        const double fraction = sign * (1 + (static_cast<double>(engine_() >> 12U) * 0x1p-52));
        switch (kind_) {
            case wide: return std::ldexp(fraction, between(type_.lowest() / 2, type_.highest / 2));
            // Sums of these often lie halfway between two results, or a very little way from there.
            case ties: return std::ldexp(sign, pick({0, 0, -8, -11, -24, -53, -54, -120, -300}));
            // Few magnitudes that are far apart, so that the large ones often cancel to leave a small one, or 0.
            case cancelling: return std::ldexp(sign * 0x1.5555555555555p0, type_.highest * pick({-3, -1, 1, 3}) / 7);
            case subnormal: return std::ldexp(sign * between(0, 9), type_.lowest() + pick({0, 0, type_.precision - 3}));
            case overflowing:
                return std::ldexp(sign * (2 - std::ldexp(between(1, 2), 1 - type_.precision)), type_.highest);
            case not_finite:
                return engine_() % 16 != 0 ? fraction : sign * (engine_() % 4 != 0 ? infinity : not_a_number);
            default: return std::ldexp(fraction, -between(0, 3));
        }
    }

private:
    int between(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
    int pick(std::initializer_list<int> choices) { return choices.begin()[engine_() % choices.size()]; }

    FloatType type_;
    Kind kind_;
    std::mt19937_64& engine_;
};
