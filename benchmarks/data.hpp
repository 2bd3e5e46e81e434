// The benchmarks' input, and its sums by a serial loop in long double.
#pragma once

#include <cstdint>

#include <sumac/buffer.hpp>
#include <sumac/reduce.hpp>

#include "common/random.hpp"

/// Values uniform in (-1, 1), each scaled by a random 2^-k with k below `binades`.
struct Source {
    std::uint64_t seed;
    unsigned binades = 1;
    std::int64_t first = 0;

    /// The same values from `index` on.
    [[nodiscard]] Source from(std::int64_t index) const { return {seed, binades, index}; }

    SUMAC_HOST_DEVICE double operator()(std::int64_t index) const {
        const std::int64_t i = first + index;
        const double uniform = program::uniform(seed, i);
        if (binades == 1) return uniform;
        const std::uint64_t k = program::splitmix64(program::splitmix64(~seed) + i) % binades;
        return uniform * __builtin_bit_cast(double, (1023 - k) << 52U);
    }
};

inline constexpr Source narrow_x{1};
inline constexpr Source narrow_y{2};
inline constexpr Source wide_x{1, 600};
inline constexpr Source wide_y{2, 300};

template <class T>
struct Draw {
    T* values;
    Source source;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const { values[i] = static_cast<T>(source(i)); }
};

template <class T, class B>
sumac::Buffer<T> drawn(sumac::Reducer<B>& reducer, std::int64_t n, Source source) {
    sumac::Buffer<T> values{reducer.backend(), n};
    sumac::for_each(reducer, n, Draw<T>{values.data(), source});
    reducer.synchronize();
    return values;
}

template <class T = double>
double serial_sum(std::int64_t n, Source x) {
    long double total = 0;
    for (std::int64_t i = 0; i < n; ++i) total += static_cast<T>(x(i));
    return static_cast<double>(total);
}

inline double serial_dot(std::int64_t n, Source x, Source y) {
    long double total = 0;
    for (std::int64_t i = 0; i < n; ++i) total += static_cast<long double>(x(i)) * y(i);
    return static_cast<double>(total);
}
