// A sum over axes as the survey draws it, and the plain loop that is its peer on the CPU.
#pragma once

#include <cstdint>
#include <vector>

struct DrawnAxis {
    std::int64_t extent;
    bool is_summed = false;
    std::int64_t x = 0;  // the strides, in elements
    std::int64_t y = 0;
    std::int64_t result = 0;
};

/// The axes that have several indices, from the slowest in x to the fastest, with those that continue each other as
/// one.
std::vector<DrawnAxis> in_memory_order(std::vector<DrawnAxis> axes);

/// Sums x, or conj(x) y if there is a `y`, over `axes`, which are in memory order. It runs on OpenMP's threads.
template <class T, class Sum>
void sum_by_loop(const std::vector<DrawnAxis>& axes, const T* x, const T* y, Sum* results, std::int64_t count);
