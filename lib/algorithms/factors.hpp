// Reads the coefficients of a call once the stream's earlier work has ended.
#pragma once

#include <cmath>
#include <cstddef>
#include <utility>

#include <sumac/blas/resident.hpp>

#include "algorithms/elements.hpp"

namespace sumac::detail {

/// Moves `z` away from both ends of the doubles, where a sum of its parts would overflow or lose bits. Returns the
/// factor.
SUMAC_HOST_DEVICE inline double rescale(Parts<double>& z) {
    const double largest = ::fmax(::fabs(z.real), ::fabs(z.imag));
    double factor = largest > 0x1p1022 ? 0.25 : 1;
    if (largest < 0x1p-900) factor = 0x1p200;
    z = {z.real * factor, z.imag * factor};
    return factor;
}

/// a / b. Smith's scaling keeps a complex b from overflowing.
SUMAC_HOST_DEVICE inline Parts<double> quotient(Parts<double> a, Parts<double> b) {
    double back = 1;
    if (b.imag != 0) {
        back = rescale(b) / rescale(a);
        if (::fabs(b.imag) > ::fabs(b.real)) {
            a = {a.imag, -a.real};
            b = {b.imag, -b.real};
        }
        const double slope = b.imag / b.real;
        a = {fused(a.imag, slope, a.real), fused(-a.real, slope, a.imag)};
        b.real = fused(b.imag, slope, b.real);
    }
    const auto over = [&](double part) { return part == 0 && b.real == 0 ? part : part / b.real * back; };
    return {over(a.real), over(a.imag)};
}

/// The factor in the precision of `T`. On the host, a subnormal one survives only under `DefaultModes`.
template <class T>
SUMAC_HOST_DEVICE Element<T> read_as(const Factor& factor) {
    const auto load = [](const double* address, int parts) {
        return Parts<double>{address[0], Complex<T> && parts == 2 ? address[1] : 0};
    };
    Parts<double> number = factor.value;
    if (factor.numerator_parts != 0) {
        number = load(factor.numerator, factor.numerator_parts);
        if (factor.denominator_parts != 0)
            number = quotient(number, load(factor.denominator, factor.denominator_parts));
        if (factor.value.real < 0) number = {-number.real, 0 - number.imag};
    }
    if constexpr (Complex<T>) {
        return {static_cast<RealOf<T>>(number.real), static_cast<RealOf<T>>(number.imag)};
    } else {
        return static_cast<T>(number.real);
    }
}

/// Stands for `Term<Element<T>>{a, b, ...}` until the coefficients can be read.
template <template <class> class Term, class T, std::size_t Count = 1>
struct WithFactors {
    Factor factors[Count];

    [[nodiscard]] SUMAC_HOST_DEVICE Term<Element<T>> prepared() const {
        return prepared(std::make_index_sequence<Count>{});
    }

private:
    template <std::size_t... Nth>
    [[nodiscard]] SUMAC_HOST_DEVICE Term<Element<T>> prepared(std::index_sequence<Nth...> /*indices*/) const {
        return {read_as<T>(factors[Nth])...};
    }
};

}  // namespace sumac::detail
