// Moves a small struct between the lanes of a warp.
#pragma once

#include <cstdint>

#include <cuda/std/array>

#include <sumac/detail/ops/arithmetic.hpp>

namespace sumac::detail {

/// The `value` of `lane`, modulo 32. The whole warp calls it.
template <class T>
__device__ T shuffled(const T& value, unsigned lane) {
    auto words = detail::bit_cast<cuda::std::array<std::uint32_t, sizeof(T) / 4>>(value);
    for (std::uint32_t& word : words) word = __shfl_sync(~0U, word, static_cast<int>(lane));
    return detail::bit_cast<T>(words);
}

}  // namespace sumac::detail
