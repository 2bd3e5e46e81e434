// Small functors and a caller's own operation, for the host and the GPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/host_device.hpp>
#include <sumac/ops.hpp>

/// A sum that names no accuracy is compiled for all three. Most tests need only this one.
template <class T = double>
using PlainSum = sumac::Sum<T, sumac::Accuracy::double_precision>;

template <class T>
struct Read {
    const T* x;

    SUMAC_HOST_DEVICE T operator()(std::int64_t i) const { return x[i]; }
};

template <class T>
Read(const T*) -> Read<T>;

struct IndexPlusOne {
    SUMAC_HOST_DEVICE std::int64_t operator()(std::int64_t i) const { return i + 1; }
};

template <std::size_t Size>
struct Bytes {
    std::uint8_t byte[Size];

    friend bool operator==(const Bytes&, const Bytes&) = default;
};

/// Adds byte by byte, so that a byte lost, doubled or misplaced at any level changes the result.
template <std::size_t Size>
struct AddBytes {
    SUMAC_HOST_DEVICE static Bytes<Size> identity() { return {}; }

    SUMAC_HOST_DEVICE static Bytes<Size> join(Bytes<Size> a, const Bytes<Size>& b) {
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
        for (std::size_t i = 0; i < Size; ++i) a.byte[i] += b.byte[i];
        return a;
    }
};

template <std::size_t Size>
struct ScrambledBytes {
    SUMAC_HOST_DEVICE Bytes<Size> operator()(std::int64_t index) const {
        Bytes<Size> term;
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
        for (std::size_t i = 0; i < Size; ++i)
            term.byte[i] = (((index * Size) + i + 1) * 0x9e37'79b9'7f4a'7c15U) >> 56U;
        return term;
    }
};

/// The serial total of `ScrambledBytes` over `n` indices.
template <std::size_t Size>
Bytes<Size> scrambled_total(std::int64_t n) {
    Bytes<Size> total{};
    for (std::int64_t i = 0; i < n; ++i) total = AddBytes<Size>::join(total, ScrambledBytes<Size>{}(i));
    return total;
}
