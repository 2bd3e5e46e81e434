// Divisions of work among threads and blocks.
#pragma once

#include <cstdint>

#include <cuda/cmath>

#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The pieces of `size` that cover `count` items: at least one, since every launch has a block.
SUMAC_HOST_DEVICE constexpr std::int64_t pieces_of(std::int64_t count, std::int64_t size) {
    return count <= size ? 1 : cuda::ceil_div(count, size);
}

/// Divides by a number that a whole launch shares, with one multiplication.
class Divisor {
public:
    Divisor() = default;

    /// `by` is at least 2.
    explicit Divisor(std::int64_t by) : inverse_{(UINT64_MAX / by) + 1} {}

    /// Right as long as `number` times the divisor is below 2^64.
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t into(std::int64_t number) const {
        return static_cast<std::int64_t>((__uint128_t{inverse_} * static_cast<std::uint64_t>(number)) >> 64U);
    }

    /// The same for any `number`, given the divisor again.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t into_any(std::uint64_t number, std::uint64_t by) const {
        const auto quotient = static_cast<std::uint64_t>(into(static_cast<std::int64_t>(number)));
        // Past the range of `into` it can be one too high.
        return number >> 32U != 0 && quotient * by > number ? quotient - 1 : quotient;
    }

    /// The same in two multiplications of 32 bits. It is right for any divisor.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t into_word(std::uint32_t number) const {
        const std::uint64_t low = std::uint64_t{static_cast<std::uint32_t>(inverse_)} * number;
        return static_cast<std::uint32_t>(
            ((std::uint64_t{static_cast<std::uint32_t>(inverse_ >> 32U)} * number) + (low >> 32U)) >> 32U);
    }

private:
    std::uint64_t inverse_ = 0;
};

}  // namespace sumac::detail
