// Reads back a picture that a program has drawn.
#pragma once

#ifdef SUMAC_WRITES_PNG
#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

#include <gtest/gtest.h>
#include <png.h>

using Pixels = std::vector<std::array<std::uint8_t, 3>>;

/// It must have this width and height.
inline Pixels read_picture(const std::filesystem::path& path, unsigned width, unsigned height) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    EXPECT_NE(png_image_begin_read_from_file(&image, path.c_str()), 0);
    EXPECT_EQ(image.width, width);
    EXPECT_EQ(image.height, height);
    image.format = PNG_FORMAT_RGB;
    Pixels pixels(std::size_t{image.width} * image.height);
    EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
    return pixels;
}
#endif
