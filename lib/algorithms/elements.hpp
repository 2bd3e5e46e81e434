// The elements of the compiled calls, and arithmetic on them that rounds alike on every processor.
#pragma once

#include <cmath>
#include <type_traits>

#include <sumac/detail/base/array_view.hpp>
#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/ops/elementwise.hpp>
#include <sumac/detail/ops/terms.hpp>
#include <sumac/scalar.hpp>

namespace sumac::detail {

/// `T`, with a complex one as `Parts`, which both processors can take apart.
template <class T>
using Element = std::conditional_t<Complex<T>, Parts<RealOf<T>>, T>;

template <class T>
const Element<T>* elements(const VectorView& array) {
    return static_cast<const Element<T>*>(array.data);
}

struct Itself {
    static constexpr int plain_factors = 1;

    template <class T>
    SUMAC_HOST_DEVICE T operator()(T x) const {
        return x;
    }
};

struct Multiplied {
    static constexpr int plain_factors = 2;

    SUMAC_HOST_DEVICE Product<double, double> operator()(double a, double b) const { return {a, b}; }
};

/// a x + y.
SUMAC_HOST_DEVICE inline double times_plus(double a, double x, double y) {
    return fused(a, x, y);
}

SUMAC_HOST_DEVICE inline float times_plus(float a, float x, float y) {
    return ::fmaf(a, x, y);
}

template <Real T>
SUMAC_HOST_DEVICE Parts<T> times_plus(Parts<T> a, Parts<T> x, Parts<T> y) {
    const T real = times_plus(-a.imag, x.imag, y.real);
    const T imag = times_plus(a.imag, x.real, y.imag);
    return {times_plus(a.real, x.real, a.imag == 0 ? y.real : real),
            times_plus(a.real, x.imag, a.imag == 0 ? y.imag : imag)};
}

template <Real T>
SUMAC_HOST_DEVICE T times(T a, T x) {
    return a * x;
}

template <Real T>
SUMAC_HOST_DEVICE Parts<T> times(Parts<T> a, Parts<T> x) {
    // Adding -0 changes nothing, not even a zero.
    return times_plus(a, x, Parts<T>{-T{0}, -T{0}});
}

/// a x + b y, with b y rounded first.
template <class T>
SUMAC_HOST_DEVICE T axpby_of(T a, T x, T b, T y) {
    return times_plus(a, x, times(b, y));
}

/// The term |x|².
template <Real T>
SUMAC_HOST_DEVICE Product<T, T> square(T x) {
    return {x, x};
}

template <Real T>
SUMAC_HOST_DEVICE RealProduct<T> square(Parts<T> x) {
    return {x, x};
}

/// The term conj(x) y.
template <Real T>
SUMAC_HOST_DEVICE Product<T, T> conjugate_times(T x, T y) {
    return {x, y};
}

template <Real T>
SUMAC_HOST_DEVICE Product<Parts<T>, Parts<T>> conjugate_times(Parts<T> x, Parts<T> y) {
    return {{x.real, -x.imag}, y};
}

/// A double's square is an exact term, with room for 2^62 of them, if it is from `tiny` to `huge`. Those outside get
/// there by a factor of `shift`.
struct SquareRange {
    static constexpr double tiny = 0x1p-480;
    static constexpr double huge = 0x1p480;
    static constexpr int shift_bits = 600;
    static constexpr double shift = 0x1p600;
    static constexpr double unshift = 1 / shift;
};

template <Real T>
SUMAC_HOST_DEVICE double magnitude(T x) {
    return ::fabs(widen(x));
}

/// A modulus that neither overflows nor underflows: `root`, times `SquareRange::shift` to the power `range`.
struct ScaledModulus {
    double root;
    int range;  // -1, 0 or 1

    template <Real T>
    SUMAC_HOST_DEVICE static ScaledModulus of(Parts<T> z) {
        const double real = magnitude(z.real);
        const double imag = magnitude(z.imag);
        const bool huge = real > SquareRange::huge || imag > SquareRange::huge;
        const bool tiny = real < SquareRange::tiny && imag < SquareRange::tiny;
        const double scale = factor(tiny, huge);
        return {::sqrt(fused(real * scale, real * scale, (imag * scale) * (imag * scale))), int{huge} - int{tiny}};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE double value() const { return root * factor(range > 0, range < 0); }

private:
    SUMAC_HOST_DEVICE static double factor(bool up, bool down) {
        const double otherwise = down ? SquareRange::unshift : 1;
        return up ? SquareRange::shift : otherwise;
    }
};

/// The modulus. Unlike `hypot`, it has the same bits on every processor.
template <Real T>
SUMAC_HOST_DEVICE double magnitude(Parts<T> z) {
    return ScaledModulus::of(z).value();
}

}  // namespace sumac::detail
