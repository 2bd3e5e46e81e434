// Relaxed atomics at device scope that, unlike `cuda::atomic_ref` on the GPU, do not each wait for the last one.
#pragma once

#include <cstdint>

#include <cuda/atomic>

#include <sumac/host_device.hpp>

namespace sumac::detail {

template <class T>
using DeviceAtomic = cuda::atomic_ref<T, cuda::thread_scope_device>;

SUMAC_HOST_DEVICE inline void raise_to(std::uint64_t& word, std::uint64_t least) {
#ifdef __CUDA_ARCH__
    atomicMax(reinterpret_cast<unsigned long long*>(&word), least);
#else
    DeviceAtomic<std::uint64_t>{word}.fetch_max(least, cuda::memory_order_relaxed);
#endif
}

/// Returns the word as it was.
SUMAC_HOST_DEVICE inline std::int64_t add_to(std::int64_t& word, std::int64_t amount) {
#ifdef __CUDA_ARCH__
    return static_cast<std::int64_t>(atomicAdd(reinterpret_cast<unsigned long long*>(&word), amount));
#else
    return DeviceAtomic<std::int64_t>{word}.fetch_add(amount, cuda::memory_order_relaxed);
#endif
}

/// Returns the word, and leaves it zero.
SUMAC_HOST_DEVICE inline std::int64_t take_from(std::int64_t& word) {
#ifdef __CUDA_ARCH__
    return static_cast<std::int64_t>(atomicExch(reinterpret_cast<unsigned long long*>(&word), 0));
#else
    return DeviceAtomic<std::int64_t>{word}.exchange(0, cuda::memory_order_relaxed);
#endif
}

}  // namespace sumac::detail
