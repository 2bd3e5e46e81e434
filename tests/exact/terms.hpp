// Small whole numbers, hidden among huge terms that cancel, so that only an exact sum finds their total.
#pragma once

#include <cstdint>

#include <sumac/host_device.hpp>
#include <sumac/ops.hpp>

using Exact = sumac::Sum<double, sumac::Accuracy::exact>;

/// Term `i` of sequence `k`. Each three are a huge number, a small one, and the huge one's negative.
SUMAC_HOST_DEVICE inline double masked(std::int64_t i, int k) {
    const std::int64_t triple = i / 3;
    if (i % 3 == 1) return static_cast<double>(triple + k + 1);
    const std::uint64_t scrambled = (triple + k) * 0x9e37'79b9'7f4a'7c15U;
    const std::uint64_t exponent = 1200 + (scrambled % 3 * 400);
    const auto huge = __builtin_bit_cast(double, (exponent << 52U) | (scrambled >> 12U));
    return i % 3 == 0 ? huge : -huge;
}

/// The sum of the first `n` terms, a multiple of 3.
inline double masked_total(std::int64_t n, int k) {
    const std::int64_t triples = n / 3;
    const std::int64_t total = (triples * (triples + 1) / 2) + (triples * k);
    return static_cast<double>(total);
}
