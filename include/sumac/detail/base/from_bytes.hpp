// Reads a value from bytes of any alignment.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

namespace sumac::detail {

/// `T` is trivially copyable, and need have no default constructor.
template <class T>
T from_bytes(const std::byte* bytes) {
    std::array<std::byte, sizeof(T)> copy;
    std::memcpy(copy.data(), bytes, sizeof(T));
    return std::bit_cast<T>(copy);
}

}  // namespace sumac::detail
