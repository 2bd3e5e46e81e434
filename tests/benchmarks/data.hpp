// The benchmarks' input, and its sums by a serial loop in long double.
#pragma once

#include <cstdint>

#include <sumac/buffer.hpp>
#include <sumac/reduce.hpp>

#include "common/random.hpp"

template <class T>
struct Draw {
    T* values;
    std::uint64_t seed;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const { values[i] = static_cast<T>(program::uniform(seed, i)); }
};

/// `n` values, uniform in (-1, 1).
template <class T, class B>
sumac::Buffer<T> drawn(sumac::Reducer<B>& reducer, std::int64_t n, std::uint64_t seed) {
    sumac::Buffer<T> values{reducer.backend(), n};
    sumac::for_each(reducer, n, Draw<T>{values.data(), seed});
    reducer.synchronize();
    return values;
}

template <class T = double>
double serial_sum(std::int64_t n, std::uint64_t seed) {
    long double total = 0;
    for (std::int64_t i = 0; i < n; ++i) total += static_cast<T>(program::uniform(seed, i));
    return static_cast<double>(total);
}

inline double serial_dot(std::int64_t n, std::uint64_t seed_x, std::uint64_t seed_y) {
    long double total = 0;
    for (std::int64_t i = 0; i < n; ++i)
        total += static_cast<long double>(program::uniform(seed_x, i)) * program::uniform(seed_y, i);
    return static_cast<double>(total);
}
