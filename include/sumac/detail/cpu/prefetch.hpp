// Prefetching, for the CPU's loops whose arithmetic or staging would leave too few loads in flight.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sumac::detail {

/// Asks for so many `bytes`, from `distance` bytes after `start` on. They may lie past the array.
[[gnu::always_inline]] inline void prefetch_after(const void* start, std::size_t distance, std::size_t bytes) {
    constexpr std::size_t cache_line = 64;
    const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(start) + distance;
    for (std::size_t offset = 0; offset < bytes; offset += cache_line)
        __builtin_prefetch(reinterpret_cast<const void*>(first + offset));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace sumac::detail
