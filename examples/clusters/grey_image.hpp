// Reads a PNG file of any bit depth and colour type as grey values.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clusters {

/// Stands for a pixel whose alpha is 0.
inline constexpr std::int32_t transparent = -1;

/// A pixel is its stored sample, or (r + g + b) / 3 of its stored samples or palette entry, with no gamma or scaling.
struct GreyImage {
    std::int64_t width;
    std::int64_t height;
    std::int32_t white;                // the greatest value that the file could hold
    std::vector<std::int32_t> pixels;  // row after row, from the top
};

/// Throws `std::runtime_error` if the file is damaged, or has a side past 10^6 or more than 2^28 pixels.
GreyImage read_png(const std::string& path);

}  // namespace clusters
