// A serial sum with no error at all, to hold the fast ones against.
#pragma once

#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <vector>

/// Shewchuk's expansion: doubles that do not overlap, from the smallest up, whose sum is the true one.
class TrueSum {
public:
    void add(double x) {
        magnitude_ += std::abs(x);
        ++terms_;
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

    /// The double nearest to the true sum, with ties to even, or +0.
    [[nodiscard]] double nearest() const {
        double best = value();
        for (const double way : {-HUGE_VAL, HUGE_VAL}) {
            for (double next = std::nextafter(best, way);; next = std::nextafter(next, way)) {
                // Twice the distance past the midpoint of the two.
                TrueSum past = *this;
                for (const double piece : pieces_) past.add(piece);
                past.add(-best);
                past.add(-next);
                const bool tie_wins = past.value() == 0 && std::bit_cast<std::uint64_t>(next) % 2 == 0;
                if (!tie_wins && (way < 0 ? past.value() >= 0 : past.value() <= 0)) break;
                best = next;
            }
        }
        return best + 0.0;
    }

    /// The count of terms, with a product as two.
    [[nodiscard]] std::int64_t terms() const { return terms_; }

    /// The sum of the terms' magnitudes, which scales every error bound.
    [[nodiscard]] double magnitude() const { return magnitude_; }

private:
    std::vector<double> pieces_;
    double magnitude_ = 0;
    std::int64_t terms_ = 0;
};

struct TrueComplexSum {
    TrueSum real;
    TrueSum imag;

    void add(std::complex<double> z) {
        real.add(z.real());
        imag.add(z.imag());
    }

    void add_product(std::complex<double> a, std::complex<double> b) {
        real.add_product(a.real(), b.real());
        real.add_product(-a.imag(), b.imag());
        imag.add_product(a.real(), b.imag());
        imag.add_product(a.imag(), b.real());
    }
};
