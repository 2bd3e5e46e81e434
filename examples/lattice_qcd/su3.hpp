// Arithmetic on 3 × 3 complex matrices, in explicit fused steps so that the CPU and the GPU round alike.
#pragma once

#include <cmath>

#include <sumac/host_device.hpp>

namespace qcd {

template <class Real>
struct alignas(2 * sizeof(Real)) ComplexOf {
    Real real;
    Real imag;
};

using Complex = ComplexOf<double>;

SUMAC_HOST_DEVICE inline double fused(double a, double b, double c) {
    return ::fma(a, b, c);
}

SUMAC_HOST_DEVICE inline float fused(float a, float b, float c) {
    return ::fmaf(a, b, c);
}

template <class Real>
SUMAC_HOST_DEVICE ComplexOf<Real> conjugate(ComplexOf<Real> z) {
    return {z.real, -z.imag};
}

template <class Real>
SUMAC_HOST_DEVICE ComplexOf<Real> operator-(ComplexOf<Real> z) {
    return {-z.real, -z.imag};
}

template <class Real>
SUMAC_HOST_DEVICE ComplexOf<Real> operator*(ComplexOf<Real> a, ComplexOf<Real> b) {
    return {fused(a.real, b.real, -(a.imag * b.imag)), fused(a.real, b.imag, a.imag * b.real)};
}

/// a b + c.
template <class Real>
SUMAC_HOST_DEVICE ComplexOf<Real> multiply_add(ComplexOf<Real> a, ComplexOf<Real> b, ComplexOf<Real> c) {
    return {fused(a.real, b.real, fused(-a.imag, b.imag, c.real)),
            fused(a.real, b.imag, fused(a.imag, b.real, c.imag))};
}

/// a z + sum.
template <class Real>
SUMAC_HOST_DEVICE ComplexOf<Real> scale_add(Real a, ComplexOf<Real> z, ComplexOf<Real> sum) {
    return {fused(a, z.real, sum.real), fused(a, z.imag, sum.imag)};
}

inline constexpr int colours = 3;

template <class Real>
struct MatrixOf {
    ComplexOf<Real> element[colours][colours];  // [row][column]
};

using Matrix = MatrixOf<double>;

SUMAC_HOST_DEVICE inline Matrix operator*(const Matrix& a, const Matrix& b) {
    Matrix product;
    for (int i = 0; i < colours; ++i) {
        for (int j = 0; j < colours; ++j) {
            Complex sum = a.element[i][0] * b.element[0][j];
            for (int k = 1; k < colours; ++k) sum = multiply_add(a.element[i][k], b.element[k][j], sum);
            product.element[i][j] = sum;
        }
    }
    return product;
}

SUMAC_HOST_DEVICE inline Complex trace(const Matrix& m) {
    return {m.element[0][0].real + m.element[1][1].real + m.element[2][2].real,
            m.element[0][0].imag + m.element[1][1].imag + m.element[2][2].imag};
}

/// Re tr(a b†).
SUMAC_HOST_DEVICE inline double overlap(const Matrix& a, const Matrix& b) {
    double real = 0;
    double imag = 0;
    for (int i = 0; i < colours; ++i) {
        for (int j = 0; j < colours; ++j) {
            real = ::fma(a.element[i][j].real, b.element[i][j].real, real);
            imag = ::fma(a.element[i][j].imag, b.element[i][j].imag, imag);
        }
    }
    return real + imag;
}

/// Sets the third row to the conjugate of the cross product of the first two, as it is in SU(3).
SUMAC_HOST_DEVICE inline void complete_third_row(Matrix& m) {
    for (int i = 0; i < colours; ++i) {
        const int j = (i + 1) % colours;
        const int k = (i + 2) % colours;
        m.element[2][i] =
            conjugate(multiply_add(m.element[0][j], m.element[1][k], -(m.element[0][k] * m.element[1][j])));
    }
}

}  // namespace qcd
