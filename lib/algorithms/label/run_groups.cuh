// Deals the runs of a warp's 32 words out to its lanes, in groups of four.
#pragma once

#include <cstdint>

#include <sumac/detail/cuda/block.cuh>

namespace sumac::detail {

/// Each lane passes the number of its own word's runs. The whole warp then calls `visit(owner, run)` together, until
/// every word has had each multiple of 4 below the greatest number. Neighbouring lanes get one word's groups, and so
/// touch far fewer lines of the cache than if each took its own word.
template <class Visit>
__device__ void for_each_run_group(std::uint32_t runs, const Visit& visit) {
    constexpr unsigned lanes = CudaBlock<>::warp_size;
    unsigned groups = 0;
    while (__any_sync(~0U, int{runs > 4 * groups}) != 0) ++groups;
    if (groups == 0) return;
    const unsigned reciprocal = (0x1'0000U / groups) + 1;
#pragma unroll 1
    for (unsigned index = threadIdx.x % lanes, turn = 0; turn < groups; ++turn, index += lanes) {
        const unsigned owner = index * reciprocal >> 16U;
        visit(static_cast<int>(owner), 4 * (index - (owner * groups)));
    }
}

}  // namespace sumac::detail
