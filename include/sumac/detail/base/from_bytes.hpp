// Reads a value from bytes of any alignment.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace sumac::detail {

/// `T` is trivially copyable, and need have no default constructor.
template <class T>
T from_bytes(const std::byte* bytes) {
    std::array<std::byte, sizeof(T)> copy;
    std::memcpy(copy.data(), bytes, sizeof(T));
    return std::bit_cast<T>(copy);
}

/// Adds `count` 64-bit words, of any alignment, modulo 2^64.
inline void add_words(const std::byte* from, std::byte* into, std::size_t count) {
    for (std::size_t at = 0; at < count * sizeof(std::uint64_t); at += sizeof(std::uint64_t)) {
        const std::uint64_t sum = from_bytes<std::uint64_t>(from + at) + from_bytes<std::uint64_t>(into + at);
        std::memcpy(into + at, &sum, sizeof(sum));
    }
}

}  // namespace sumac::detail
