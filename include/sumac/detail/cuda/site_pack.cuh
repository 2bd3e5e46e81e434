// Neighbouring sites of a grid's last axis, which move between memory and a thread in one piece.
#pragma once

#include <bit>
#include <cstddef>

#include <sumac/detail/ops/arithmetic.hpp>

namespace sumac::detail {

/// The sites that fill 16 bytes, up to four, or else 1.
template <class T>
inline constexpr int pack_width = !std::has_single_bit(sizeof(T)) || sizeof(T) > 8 ? 1 : 2 << int{sizeof(T) < 8};

/// Whole packs of 16 bytes go through assembly. The compiler would take a C++ load or store apart.
template <class T, int Width>
struct SitePack {
    static constexpr std::size_t bytes = Width * sizeof(T);
    static constexpr std::size_t alignment = std::has_single_bit(bytes) && bytes <= 16 ? bytes : alignof(T);

    alignas(alignment) T site[Width];

    /// Zeros unless it is `wanted`. Unlike `load_pack` it is not volatile, so a load that nothing uses is dropped.
    __device__ static SitePack load(const T* address, bool wanted) {
        if constexpr (bytes == sizeof(uint4)) {
            auto bits = detail::bit_cast<uint4>(SitePack{});
            asm("{ .reg .pred p; setp.ne.b32 p, %5, 0; @p ld.global.v4.b32 {%0, %1, %2, %3}, [%4]; }"
                : "+r"(bits.x), "+r"(bits.y), "+r"(bits.z), "+r"(bits.w)
                : "l"(__cvta_generic_to_global(address)), "r"(int{wanted}));
            return detail::bit_cast<SitePack>(bits);
        } else {
            return wanted ? *reinterpret_cast<const SitePack*>(address) : SitePack{};
        }
    }

    __device__ void store(T* address) const {
        if constexpr (bytes == sizeof(uint4)) {
            const auto bits = detail::bit_cast<uint4>(*this);
            asm volatile("st.global.v4.b32 [%4], {%0, %1, %2, %3};" ::"r"(bits.x), "r"(bits.y), "r"(bits.z),
                         "r"(bits.w), "l"(__cvta_generic_to_global(address))
                         : "memory");
        } else {
            *reinterpret_cast<SitePack*>(address) = *this;
        }
    }

    /// The same two site by site, for an address with only the alignment of `T`.
    __device__ static SitePack gather(const T* address, bool wanted) {
        SitePack pack;
#pragma unroll
        for (int i = 0; i < Width; ++i) pack.site[i] = wanted ? address[i] : T{};
        return pack;
    }

    __device__ void scatter(T* address) const {
#pragma unroll
        for (int i = 0; i < Width; ++i) address[i] = site[i];
    }
};

}  // namespace sumac::detail
