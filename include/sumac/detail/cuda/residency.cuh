// How many threads a multiprocessor holds, for `__launch_bounds__` alone: the host never knows the architecture.
#pragma once

namespace sumac::detail {

/// As many of `blocks` blocks of `threads` as one multiprocessor holds. A bound that asks for more is dropped, with a
/// warning.
constexpr int resident_blocks(int blocks, int threads) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 750 || __CUDA_ARCH__ == 800 || \
    (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1010) || __CUDA_ARCH__ == 1030
    constexpr int most_threads = 2048;
#elif __CUDA_ARCH__ == 750
    constexpr int most_threads = 1024;
#else
    constexpr int most_threads = 1536;
#endif
    return blocks * threads <= most_threads ? blocks : most_threads / threads;
}

}  // namespace sumac::detail
