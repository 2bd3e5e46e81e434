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

struct Picture {
    std::int64_t width;
    std::int64_t height;
    std::vector<Colour> pixels;  // row after row, from the top
};

/// Throws `std::runtime_error` if `write_png` is sure to fail, so that no work is wasted. It changes no file.
void require_png_writable(const std::string& path);

/// Throws `std::runtime_error` if it fails.
void write_png(const std::string& path, const Picture& picture);

}  // namespace program
