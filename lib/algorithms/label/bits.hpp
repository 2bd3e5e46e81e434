// Counts and finds the bits of a word, on the host and on the GPU.
#pragma once

#include <bit>
#include <cstdint>

#include <sumac/host_device.hpp>

namespace sumac::detail {

/// A bit for each site of a word, which is up to 32 neighbouring sites of a row, or for each of its runs.
using Mask = std::uint32_t;

inline constexpr std::uint32_t word_sites = 32;

SUMAC_HOST_DEVICE inline std::uint32_t ones_in(Mask mask) {
#ifdef __CUDA_ARCH__
    return __popc(mask);
#else
    return std::popcount(mask);
#endif
}

/// `mask` is not 0.
SUMAC_HOST_DEVICE inline std::uint32_t lowest_one(Mask mask) {
#ifdef __CUDA_ARCH__
    return __ffs(static_cast<int>(mask)) - 1;
#else
    return std::countr_zero(mask);
#endif
}

/// `count` lies from 1 to 32.
SUMAC_HOST_DEVICE inline Mask low_ones(std::uint32_t count) {
    return ~Mask{0} >> (word_sites - count);
}

}  // namespace sumac::detail
