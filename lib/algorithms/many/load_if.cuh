// A load that a thread may skip, and that stays in flight beside its neighbours.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/arithmetic.hpp>

namespace sumac::detail {

/// The `T` at `address` in device memory, or 0 if it is not `wanted`. It is assembly because the compiler would put the
/// address's arithmetic under the condition too, where each of the kernel's arguments takes a slow load of its own.
template <class T>
__device__ T load_if(bool wanted, const void* address) {
    const std::size_t place = __cvta_generic_to_global(address);
#define SUMAC_LOAD_IF(type, constraint)                                                    \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global." type " %0, [%1]; }" \
                 : constraint(bits)                                                        \
                 : "l"(place), "r"(int{wanted}))
    if constexpr (sizeof(T) == sizeof(std::uint64_t)) {
        std::uint64_t bits = 0;
        SUMAC_LOAD_IF("b64", "+l");
        return detail::bit_cast<T>(bits);
    } else if constexpr (sizeof(T) == sizeof(std::uint32_t)) {
        std::uint32_t bits = 0;
        SUMAC_LOAD_IF("b32", "+r");
        return detail::bit_cast<T>(bits);
    } else {
        std::uint32_t bits = 0;
        if constexpr (sizeof(T) == 1) SUMAC_LOAD_IF("u8", "+r");
        if constexpr (sizeof(T) == 2) SUMAC_LOAD_IF("u16", "+r");
        return static_cast<T>(bits);
    }
#undef SUMAC_LOAD_IF
}

}  // namespace sumac::detail
