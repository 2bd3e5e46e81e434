// A serial sum with no error at all, to hold the fast ones against.
#pragma once

#include <cmath>
#include <complex>
#include <vector>

/// Shewchuk's expansion: doubles that do not overlap, from the smallest up, whose sum is the true one.
class TrueSum {
public:
    void add(double x) {
        magnitude_ += std::abs(x);
        std::size_t kept = 0;
        for (const double piece : pieces_) {
            const double sum = x + piece;
            const double virtual_piece = sum - x;
            const double error = (x - (sum - virtual_piece)) + (piece - virtual_piece);
            if (error != 0) pieces_[kept++] = error;
            x = sum;
        }
        pieces_.resize(kept);
        pieces_.push_back(x);
    }

    void add_product(double a, double b) {
        add(a * b);
        add(std::fma(a, b, -(a * b)));
    }

    /// How far `high + low` is from the true sum.
    [[nodiscard]] double distance_to(double high, double low = 0) const {
        TrueSum rest = *this;
        rest.add(-high);
        rest.add(-low);
        return std::abs(rest.value());
    }

    [[nodiscard]] double value() const {
        double sum = 0;
        for (const double piece : pieces_) sum += piece;
        return sum;
    }

    /// The sum of the terms' magnitudes, which scales every error bound.
    [[nodiscard]] double magnitude() const { return magnitude_; }

private:
    std::vector<double> pieces_;
    double magnitude_ = 0;
};

struct TrueComplexSum {
    TrueSum real;
    TrueSum imag;

    void add_product(std::complex<double> a, std::complex<double> b) {
        real.add_product(a.real(), b.real());
        real.add_product(-a.imag(), b.imag());
        imag.add_product(a.real(), b.imag());
        imag.add_product(a.imag(), b.real());
    }
};
