// Reads 32 neighbouring sites of a caller's lattice, from any place in a row, and turns them into bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <cuda/std/array>

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/host_device.hpp>

#include "algorithms/label/bits.hpp"
#include "algorithms/label/box.hpp"

namespace sumac::detail {

/// `T` is unsigned, and stands for any type of its size.
template <class T>
struct Sites {
    /// Bytes go four at a time.
    using Unit = std::conditional_t<sizeof(T) == 1, std::uint32_t, T>;
    static constexpr std::uint32_t count = word_sites * sizeof(T) / sizeof(Unit);

    cuda::std::array<Unit, count> units;

    /// The sites that differ from those of `other` in any of `bits`.
    [[nodiscard]] SUMAC_HOST_DEVICE Mask differing(const Sites& other, T bits = static_cast<T>(~T{0})) const {
        Mask mask = 0;
        for (std::uint32_t i = 0; i < count; ++i) {
            if constexpr (sizeof(T) == 1) {
                // A top bit for each byte that is not zero, which one product then gathers.
                const std::uint32_t quad = (units[i] ^ other.units[i]) & (bits * 0x0101'0101U);
                const std::uint32_t tops = (((quad & 0x7f7f'7f7fU) + 0x7f7f'7f7fU) | quad) & 0x8080'8080U;
                mask = (mask >> 4U) | ((tops * 0x0020'4081U) & 0xf000'0000U);
            } else {
                mask |= Mask{((units[i] ^ other.units[i]) & bits) != 0} << i;
            }
        }
        return mask;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Mask nonzero() const { return differing({}); }
};

class SiteReader {
public:
    explicit SiteReader(const Lattices& sites)
        : pitches_{sites.pitches},
          lowest_{static_cast<const std::byte*>(sites.span.data)},
          bytes_{stride(0) == 1 ? static_cast<std::size_t>(sites.span.size) * sites.span.element_bytes : 0} {}

    /// The elements ahead of the row of `place`.
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t row_of(const Place& place) const { return pitches_.before(place); }
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t stride(int axis) const { return pitches_.strides[axis]; }

    /// Those from number `first` on, in a row of `width`. Any that lie outside it mean nothing.
    template <class T>
    [[nodiscard]] SUMAC_HOST_DEVICE Sites<T> read(std::int64_t row_start, std::int64_t first,
                                                  std::int64_t width) const {
        const T* const row = static_cast<const T*>(pitches_.data) + row_start;
#ifdef __CUDA_ARCH__
        if (Sites<T> whole; read_packs(reinterpret_cast<std::uintptr_t>(row) + (first * sizeof(T)), whole)) [[likely]]
            return whole;
#endif
        const std::int64_t begin = first < 0 ? -first : 0;
        const std::int64_t end = width - first < word_sites ? width - first : word_sites;
        cuda::std::array<T, word_sites> values{};
#ifdef __CUDA_ARCH__
        const auto count = static_cast<unsigned>(end - begin);
        for (int i = 0; i < int{word_sites}; ++i) {
            if (static_cast<unsigned>(i - begin) < count) values[i] = row[(first + i) * stride(0)];
        }
#else
        if (stride(0) != 1) [[unlikely]] {
            for (std::int64_t i = begin; i < end; ++i) values[i] = row[(first + i) * stride(0)];
        } else if (end - begin == word_sites) {
            std::memcpy(&values, row + first, sizeof(values));
        } else {
            std::memcpy(&values[begin], row + first + begin, (end - begin) * sizeof(T));
        }
#endif
        return detail::bit_cast<Sites<T>>(values);
    }

private:
#ifdef __CUDACC__
    /// Takes them from aligned packs of 16 bytes, and returns true, unless those would reach outside the lattices.
    template <class T>
    __device__ bool read_packs(std::uintptr_t address, Sites<T>& sites) const {
        constexpr int words = sizeof(sites) / 4;
        const auto skipped = static_cast<unsigned>(address % sizeof(uint4));
        const std::uintptr_t offset = address - skipped - reinterpret_cast<std::uintptr_t>(lowest_);
        if (offset >= bytes_ || bytes_ - offset < sizeof(sites) + (skipped == 0 ? 0 : sizeof(uint4))) return false;
        const auto* const from = reinterpret_cast<const uint4*>(lowest_ + offset);
        cuda::std::array<uint4, (words / 4) + 1> packs{};
        for (int k = 0; k < words / 4; ++k) packs[k] = from[k];
        if (skipped != 0) packs.back() = from[words / 4];

        auto loaded = detail::bit_cast<cuda::std::array<std::uint32_t, words + 4>>(packs);
        for (int k = 0; k < words + 2; ++k) loaded[k] = (skipped & 8U) != 0 ? loaded[k + 2] : loaded[k];
        for (int k = 0; k < words + 1; ++k) loaded[k] = (skipped & 4U) != 0 ? loaded[k + 1] : loaded[k];
        cuda::std::array<std::uint32_t, words> moved;
        for (int k = 0; k < words; ++k)
            moved[k] = sizeof(T) < 4 ? __funnelshift_r(loaded[k], loaded[k + 1], 8 * skipped) : loaded[k];
        sites = detail::bit_cast<Sites<T>>(moved);
        return true;
    }
#endif

    Pitches pitches_;
    // The memory that may be read in packs, which is none unless the rows are contiguous.
    [[maybe_unused]] const std::byte* lowest_;
    [[maybe_unused]] std::size_t bytes_;
};

}  // namespace sumac::detail
