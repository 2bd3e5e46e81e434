// Seeded vectors on a back end, and the checks of what the calls make of them.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <cstring>
#include <source_location>
#include <span>
#include <vector>

#include <cuda/std/complex>

#include <sumac/buffer.hpp>

#include "reference/true_sum.hpp"
#include "support/data.hpp"

template <class T>
std::complex<double> as_complex(T z) {
    if constexpr (sumac::Complex<T>) {
        return {z.real(), z.imag()};
    } else {
        return z;
    }
}

/// Holds a sum to its accuracy's promise: an error bound, or under `exact` the very bits.
void expect_sum(const TrueSum& truth, sumac::Accuracy accuracy, double found,
                std::source_location caller = std::source_location::current());
void expect_sum(const TrueComplexSum& truth, sumac::Accuracy accuracy, std::complex<double> found,
                std::source_location caller = std::source_location::current());

/// Calls `body(T{})` for each precision, real and complex, and both families of complex number.
template <class Body>
void for_each_scalar(const Body& body) {
    body(float{});
    body(double{});
    body(cuda::std::complex<float>{});
    body(std::complex<double>{});
}

template <class Body>
void for_each_standard_scalar(const Body& body) {
    body(float{});
    body(double{});
    body(std::complex<float>{});
    body(std::complex<double>{});
}

/// Sizes on both sides of a pack, a round of lanes, a block's tile and a chunk.
inline constexpr std::int64_t awkward_sizes[] = {0, 1, 3, 33, 1025, 4096, 20'011};

/// A vector that starts `offset` elements into its allocation, with other values on both sides.
template <class T>
class Placed {
public:
    template <class B>
    Placed(B backend, std::int64_t n, std::uint64_t seed, std::int64_t offset = 0)
        : all_{random_vector<T>(offset + n + 5, seed)},
          buffer_{backend, all_},
          offset_{offset},
          size_{static_cast<std::size_t>(n)} {}

    /// The host's copy, which a test updates in its own way.
    [[nodiscard]] std::span<T> host() { return {all_.data() + offset_, size_}; }
    [[nodiscard]] std::complex<double> operator[](std::int64_t i) const { return as_complex(all_[offset_ + i]); }
    [[nodiscard]] std::span<T> span() { return {buffer_.data() + offset_, size_}; }

    /// Whether the whole allocation has the bits of the host's copy.
    [[nodiscard]] bool matches() const {
        return std::ranges::equal(std::as_bytes(std::span{all_}),
                                  std::as_bytes(std::span<const T>{buffer_.to_vector()}));
    }

private:
    std::vector<T> all_;
    sumac::Buffer<T> buffer_;
    std::int64_t offset_;
    std::size_t size_;
};

template <class T>
TrueComplexSum true_dot(const Placed<T>& x, const Placed<T>& y, std::int64_t n) {
    TrueComplexSum truth;
    for (std::int64_t i = 0; i < n; ++i) {
        if constexpr (sumac::Complex<T>) {
            truth.add_product(std::conj(x[i]), y[i]);
        } else {
            truth.real.add_product(x[i].real(), y[i].real());
        }
    }
    return truth;
}

/// a x + y in the precision of `T`, with the roundings that the manual gives.
template <class T>
T serial_axpy(T a, T x, T y) {
    if constexpr (sumac::Complex<T>) {
        return {std::fma(a.real(), x.real(), std::fma(-a.imag(), x.imag(), y.real())),
                std::fma(a.real(), x.imag(), std::fma(a.imag(), x.real(), y.imag()))};
    } else {
        return std::fma(a, x, y);
    }
}
