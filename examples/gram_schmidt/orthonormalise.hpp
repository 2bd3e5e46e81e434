// Classical Gram-Schmidt, applied twice, with one reduction for each pass.
#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>

#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>
#include <sumac/buffer.hpp>

namespace gram_schmidt {

/// Makes `basis` orthonormal, in place. Throws if a vector depends on those before it, to 100 roundoffs.
template <sumac::Backend B, class T>
void orthonormalise(sumac::Reducer<B>& reducer, std::span<sumac::Buffer<T>> basis) {
    for (std::size_t k = 0; k < basis.size(); ++k) {
        double given = 0;  // |v|², and what is left of it
        double left = 0;
        for (int pass = 0; pass < 2; ++pass) {
            // The last of these dots is |v|², so Pythagoras gives the new norm with no second reduction.
            auto dots = sumac::block_dot(reducer, basis.first(k + 1), basis[k]).get();
            const std::span overlaps = std::span{dots}.first(k);
            left = std::real(dots(k, 0));
            if (pass == 0) given = left;
            for (auto& overlap : overlaps) {
                left -= (std::real(overlap) * std::real(overlap)) + (std::imag(overlap) * std::imag(overlap));
                overlap = -overlap;
            }
            sumac::block_axpy(reducer, overlaps, basis.first(k), basis[k]);
        }
        const double noise = 100 * std::numeric_limits<sumac::RealOf<T>>::epsilon();
        if (!(left > noise * noise * given)) {
            throw std::runtime_error{"vector " + std::to_string(k) + " depends on those before it"};
        }
        sumac::scale(reducer, 1 / std::sqrt(left), basis[k]);
    }
}

}  // namespace gram_schmidt
