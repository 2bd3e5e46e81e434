// Random numbers that are a function of their index, so that any thread on any processor draws the same ones.
#pragma once

#include <cstdint>

#include <sumac/host_device.hpp>

namespace program {

/// The first output of Steele, Lea and Flood's SplitMix64 from `state`.
SUMAC_HOST_DEVICE inline std::uint64_t splitmix64(std::uint64_t state) {
    state += 0x9e37'79b9'7f4a'7c15U;
    state = (state ^ (state >> 30U)) * 0xbf58'476d'1ce4'e5b9U;
    state = (state ^ (state >> 27U)) * 0x94d0'49bb'1331'11ebU;
    return state ^ (state >> 31U);
}

/// Number `index` of the sequence `seed`, uniform in (-1, 1).
SUMAC_HOST_DEVICE inline double uniform(std::uint64_t seed, std::uint64_t index) {
    const auto odd = static_cast<std::int64_t>((splitmix64(splitmix64(seed) + index) >> 10U) | 1U);
    return static_cast<double>(odd - (std::int64_t{1} << 53U)) * 0x1p-53;
}

}  // namespace program
