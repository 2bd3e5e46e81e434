// Arithmetic on 3 × 3 complex matrices, in explicit fused steps so that the CPU and the GPU round alike.
#pragma once

#include <cmath>

#include <sumac/host_device.hpp>

namespace qcd {

struct alignas(16) Complex {
    double real;
    double imag;
};

SUMAC_HOST_DEVICE inline Complex conjugate(Complex z) {
    return {z.real, -z.imag};
}

SUMAC_HOST_DEVICE inline Complex operator-(Complex z) {
    return {-z.real, -z.imag};
}

SUMAC_HOST_DEVICE inline Complex operator*(Complex a, Complex b) {
    return {::fma(a.real, b.real, -(a.imag * b.imag)), ::fma(a.real, b.imag, a.imag * b.real)};
}

/// a b + c.
SUMAC_HOST_DEVICE inline Complex multiply_add(Complex a, Complex b, Complex c) {
    return {::fma(a.real, b.real, ::fma(-a.imag, b.imag, c.real)),
            ::fma(a.real, b.imag, ::fma(a.imag, b.real, c.imag))};
}

/// a z + sum.
SUMAC_HOST_DEVICE inline Complex scale_add(double a, Complex z, Complex sum) {
    return {::fma(a, z.real, sum.real), ::fma(a, z.imag, sum.imag)};
}

inline constexpr int colours = 3;

struct Matrix {
    Complex element[colours][colours];  // [row][column]
};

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
