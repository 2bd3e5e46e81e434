// The plain sum of a short row of terms on the CPU, read where they lie.
#pragma once

#include <cstdint>

#include "algorithms/axes/terms.hpp"

namespace sumac::detail {

/// Its strides count elements. The terms take turns at four totals, so that no addition waits for the last.
template <Real T>
struct Row {
    const T* x;
    const T* y;
    std::int64_t x_stride;
    std::int64_t y_stride;
    std::int64_t length;

    template <Terms Kind>
    [[nodiscard]] double sum() const {
        const auto add = [this](PlainSum& total, std::int64_t i, std::int64_t j) {
            Kind == Terms::values ? total.add(x[i]) : total.add_product(x[i], y[j]);
        };
        PlainSum totals[4];
        std::int64_t i = 0;
        if (x_stride == 1 && (Kind == Terms::values || y_stride == 1)) {
            for (; i + 4 <= length; i += 4) {
                // Rolled, it becomes one vector instruction.
#pragma GCC unroll 1
                for (int k = 0; k < 4; ++k) add(totals[k], i + k, i + k);
            }
        }
        PlainSum first{totals[0].total + totals[2].total};
        PlainSum second{totals[1].total + totals[3].total};
        PlainSum third;
        PlainSum fourth;
        for (; i + 4 <= length; i += 4) {
            add(first, i * x_stride, i * y_stride);
            add(second, (i + 1) * x_stride, (i + 1) * y_stride);
            add(third, (i + 2) * x_stride, (i + 2) * y_stride);
            add(fourth, (i + 3) * x_stride, (i + 3) * y_stride);
        }
        for (; i < length; ++i) add(third, i * x_stride, i * y_stride);
        return (first.total + second.total) + (third.total + fourth.total);
    }

    /// That of conj(x) y, where each points to a real part.
    [[nodiscard]] Parts<double> complex_dot() const {
        PlainSum totals[4];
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
};

}  // namespace sumac::detail
