// Writes a picture as a PNG file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace program {

struct Colour {
    std::uint8_t red;
    std::uint8_t green;
    std::uint8_t blue;
};

/// Black for 0. Any other label gets a lighter colour, which is unlike those of the next 2^21.
inline Colour colour_of_label(std::uint32_t label) {
    if (label == 0) return {};
    std::uint32_t mixed = label * 0x13'c6efU % (1U << 21U);
    mixed ^= mixed >> 14U;
    const auto channel = [&](unsigned k) { return static_cast<std::uint8_t>(64 + ((mixed >> (7 * k)) % 128 * 3 / 2)); };
    return {channel(0), channel(1), channel(2)};
}

struct Picture {
    std::int64_t width;
    std::int64_t height;
    std::vector<Colour> pixels;  // row after row, from the top
};

/// Throws `std::runtime_error` if `write_png` is sure to fail, so that no work is wasted. It changes no file.
void require_png_writable(const std::string& path);

/// Throws `std::runtime_error` if it fails, and then an old file at `path` is as it was.
void write_png(const std::string& path, const Picture& picture);

}  // namespace program
