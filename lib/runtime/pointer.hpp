// What the CUDA driver knows about an address.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sumac::detail {

struct PointerAttributes {
    enum class Kind : std::uint8_t { pageable, shared, device };  // shared: pinned or managed

    Kind kind = Kind::pageable;
    int device = 0;              // for Kind::device
    std::size_t bytes_left = 0;  // in the allocation, from the address on; unknown for Kind::pageable
};

/// Never starts CUDA: until something else has, or where there is no driver, all memory is pageable.
PointerAttributes locate(const void* address);

}  // namespace sumac::detail
