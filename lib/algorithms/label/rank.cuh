// Counts the roots ahead of each word on the GPU, for consecutive labels.
#pragma once

#include <cstdint>

#include <cub/block/block_scan.cuh>
#include <cuda/cmath>

#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/runtime/counter.hpp>

#include "algorithms/label/forest.hpp"

namespace sumac::detail {

inline constexpr unsigned rank_threads = 256;

/// A block takes a chunk, and the last one adds the chunks up.
__global__ void __launch_bounds__(rank_threads)
    rank_kernel(const std::uint32_t words, const __grid_constant__ Forest forest) {
    using Scan = cub::BlockScan<std::uint32_t, rank_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    constexpr std::uint32_t each = chunk_words / rank_threads;
    __shared__ Scan::TempStorage scan;
    wait_for_dependencies();
    const std::uint32_t first = (blockIdx.x * chunk_words) + (threadIdx.x * each);
    Mask roots[each];
    std::uint32_t total = 0;
    for (std::uint32_t k = 0; k < each; ++k) {
        roots[k] = first + k < words ? forest.roots[first + k].runs : 0;
        total += ones_in(roots[k]);
    }
    std::uint32_t before = 0;
    Scan{scan}.ExclusiveSum(total, before, total);
    for (std::uint32_t k = 0; k < each; ++k) {
        if (first + k < words) forest.roots[first + k] = {roots[k], before};
        before += ones_in(roots[k]);
    }
    if (threadIdx.x == 0) forest.chunk_bases[blockIdx.x] = total;
    if (!is_last_block(CudaBlock<rank_threads>{}, *forest.counter, 1, gridDim.x)) return;

    const std::uint32_t share = cuda::ceil_div(gridDim.x, rank_threads);
    const std::uint32_t end = ::min((threadIdx.x + 1) * share, gridDim.x);
    total = 0;
    for (std::uint32_t chunk = threadIdx.x * share; chunk < end; ++chunk) total += forest.chunk_bases[chunk];
    Scan{scan}.ExclusiveSum(total, before);
    for (std::uint32_t chunk = threadIdx.x * share; chunk < end; ++chunk) {
        before += cuda::std::exchange(forest.chunk_bases[chunk], before);
    }
}

}  // namespace sumac::detail
