// What a window records when a functor asks for something outside it.
#pragma once

#include <cstdint>
#include <string>

#include <sumac/host_device.hpp>

namespace sumac::detail {

/// It fits the 32 bits of a fault's report, and is all zeros if there is none.
struct BadOffset {
    std::int16_t offset = 0;
    std::int8_t axis = 0;
    std::uint8_t radius = 0;

    SUMAC_HOST_DEVICE static BadOffset of(std::int64_t axis, std::int64_t offset, int radius) {
        return {static_cast<std::int16_t>(clamped(offset, INT16_MAX)),
                static_cast<std::int8_t>(clamped(axis, INT8_MAX)), static_cast<std::uint8_t>(radius)};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool happened() const { return radius != 0; }
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t figure() const { return __builtin_bit_cast(std::uint32_t, *this); }

    /// The message of an `InputError`. With an offset of 0, it is the axis that does not exist.
    static std::string message(std::uint32_t figure, std::int64_t /*bound*/ = 0);

private:
    SUMAC_HOST_DEVICE static std::int64_t clamped(std::int64_t figure, std::int64_t most) {
        const std::int64_t capped = figure > most ? most : figure;
        return capped < -most ? -most : capped;
    }
};

}  // namespace sumac::detail
