// The plain sum of a short row of terms on the CPU, read where they lie.
#pragma once

#include <cstdint>

#include "algorithms/axes/terms.hpp"

namespace sumac::detail {

/// Its strides count reals. The terms take turns at several totals, so that no addition waits for the last.
template <Real T>
struct Row {
    const T* x;
    const T* y;
    std::int64_t x_stride;
    std::int64_t y_stride;
    std::int64_t length;

    /// For complex products, `x` and `y` point to real parts. Other terms have no imaginary part.
    template <Terms Kind>
    [[nodiscard]] Parts<double> strided_sum() const {
        PlainSum totals[4];
        if constexpr (Kind == Terms::complex_products) {
            for (std::int64_t i = 0; i < length; ++i) {
                const T* const left = x + (i * x_stride);
                const T* const right = y + (i * y_stride);
                totals[0].add_product(left[0], right[0]);
                totals[1].add_product(left[1], right[1]);
                totals[2].add_product(left[0], right[1]);
                totals[3].add_product(left[1], right[0]);
            }
            return {totals[0].total + totals[1].total, totals[2].total - totals[3].total};
        }
        const auto add = [this](PlainSum& total, std::int64_t i) {
            Kind == Terms::values ? total.add(x[i * x_stride]) : total.add_product(x[i * x_stride], y[i * y_stride]);
        };
        std::int64_t i = 0;
        for (; i + 4 <= length; i += 4) {
            for (int k = 0; k < 4; ++k) add(totals[k], i + k);
        }
        for (; i < length; ++i) add(totals[0], i);
        return {(totals[0].total + totals[1].total) + (totals[2].total + totals[3].total), 0};
    }

    /// For a row with no gaps, whose terms have `x_stride` parts: 1 or 2.
    template <Terms Kind>
    [[nodiscard]] Parts<double> dense_sum() const {
        using Four [[gnu::vector_size(4 * sizeof(double))]] = double;
        // Those that are crossed multiply each part of x by the other part of y.
        Four straight[2]{};
        Four crossed[2]{};
        const auto add = [&](int k, std::int64_t i) {
            const Four left{x[i], x[i + 1], x[i + 2], x[i + 3]};
            if constexpr (Kind == Terms::values) {
                straight[k] += left;
            } else {
                const Four right{y[i], y[i + 1], y[i + 2], y[i + 3]};
                straight[k] += left * right;
                if (Kind == Terms::complex_products)
                    crossed[k] += left * __builtin_shufflevector(right, right, 1, 0, 3, 2);
            }
        };
        const std::int64_t reals = length * x_stride;
        std::int64_t i = 0;
        for (; i + 8 <= reals; i += 8) {
            add(0, i);
            add(1, i + 4);
        }
        if (i + 4 <= reals) add(0, i);
        const Four all = straight[0] + straight[1];
        const Four all_crossed = crossed[0] + crossed[1];
        Parts<double> sum{all[0] + all[2], all[1] + all[3]};
        double imag = (all_crossed[0] + all_crossed[2]) - (all_crossed[1] + all_crossed[3]);
        const auto term = [this](std::int64_t k) { return Kind == Terms::values ? x[k] : double{x[k]} * y[k]; };
        if (const std::int64_t pair = reals & ~std::int64_t{3}; (reals & 2) != 0) {
            sum = {sum.real + term(pair), sum.imag + term(pair + 1)};
            if (Kind == Terms::complex_products)
                imag += (double{x[pair]} * y[pair + 1]) - (double{x[pair + 1]} * y[pair]);
        }
        if ((reals & 1) != 0) sum.real += term(reals - 1);
        if (Kind != Terms::complex_products && x_stride == 2) return sum;
        return {sum.real + sum.imag, imag};
    }
};

}  // namespace sumac::detail
