// Moves packs of 16 bytes between device memory and a thread, and waits in a programmatic dependent launch.
#pragma once

#include <cstddef>

#include <cuda/std/array>

#include <sumac/detail/ops/arithmetic.hpp>

namespace sumac::detail {

/// A kernel with `LaunchShape::dependent_launch` calls this before it touches device memory.
__device__ inline void wait_for_dependencies() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Loads 16 bytes if `wanted`, in pieces of the given alignment. It is assembly because the compiler moves a
/// conditional C++ load down to its use, which leaves one load in flight where there should be several.
template <std::size_t Alignment>
__device__ uint4 load_pack(const void* address, bool wanted) {
    uint4 pack{};
    if constexpr (Alignment == sizeof(uint4)) {  // NOLINT(bugprone-branch-clone)
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %5, 0; @p ld.global.v4.b32 {%0, %1, %2, %3}, [%4]; }"
                     : "+r"(pack.x), "+r"(pack.y), "+r"(pack.z), "+r"(pack.w)
                     : "l"(__cvta_generic_to_global(address)), "r"(int{wanted})
                     : "memory");
    } else {
        asm volatile(
            "{ .reg .pred p; setp.ne.b32 p, %5, 0; @p ld.global.b32 %0, [%4]; @p ld.global.b32 %1, [%4 + 4];"
            "  @p ld.global.b32 %2, [%4 + 8]; @p ld.global.b32 %3, [%4 + 12]; }"
            : "+r"(pack.x), "+r"(pack.y), "+r"(pack.z), "+r"(pack.w)
            : "l"(__cvta_generic_to_global(address)), "r"(int{wanted})
            : "memory");
    }
    return pack;
}

template <std::size_t Alignment, class T, std::size_t Width>
__device__ void store_pack(T* address, const cuda::std::array<T, Width>& pack) {
    if constexpr (Alignment == sizeof(uint4)) {
        *reinterpret_cast<uint4*>(address) = detail::bit_cast<uint4>(pack);
    } else {
        for (std::size_t i = 0; i < Width; ++i) address[i] = pack[i];
    }
}

}  // namespace sumac::detail
