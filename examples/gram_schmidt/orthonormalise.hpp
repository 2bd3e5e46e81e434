// Classical Gram-Schmidt, applied twice, with one reduction for each pass.
#pragma once

#include <cmath>
#include <complex>
#include <span>
#include <stdexcept>
#include <string>

#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>
#include <sumac/buffer.hpp>

namespace gram_schmidt {

/// Makes `basis` orthonormal, in place. Throws if a vector depends on those before it, to working precision.
template <sumac::Backend B, class T>
void orthonormalise(sumac::Reducer<B>& reducer, std::span<sumac::Buffer<T>> basis) {
    for (std::size_t k = 0; k < basis.size(); ++k) {
        double before = 0;  // |v|² at the start of the last pass
        double after = 0;
        for (int pass = 0; pass < 2; ++pass) {
            // The last of these dots is |v|², so Pythagoras gives the new norm with no second reduction.
            auto dots = sumac::block_dot(reducer, basis.first(k + 1), basis[k]).get();
            const std::span overlaps = std::span{dots}.first(k);
            after = before = std::real(dots(k, 0));
            for (auto& overlap : overlaps) {
                after -= (std::real(overlap) * std::real(overlap)) + (std::imag(overlap) * std::imag(overlap));
                overlap = -overlap;
            }
            sumac::block_axpy(reducer, overlaps, basis.first(k), basis[k]);
        }
        // If the second pass still took much away, the first left only rounding errors.
        if (!(after > before / 2))
            throw std::runtime_error{"vector " + std::to_string(k) + " depends on those before it"};
        sumac::scale(reducer, 1 / std::sqrt(after), basis[k]);
    }
}

}  // namespace gram_schmidt
