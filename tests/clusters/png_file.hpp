// Builds the bytes of a PNG file from the format's specification, without libpng.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <zlib.h>

inline std::string big_endian(std::uint32_t number, int bytes = 4) {
    std::string text;
    while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
    return text;
}

inline std::string png_chunk(const std::string& type, const std::string& body) {
    const std::string both = type + body;
    return big_endian(body.size()) + both +
           big_endian(crc32(0, reinterpret_cast<const Bytef*>(both.data()), both.size()));
}

struct PngFile {
    enum Type : std::uint8_t { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

    std::uint32_t width;
    std::uint32_t height;
    int depth;
    Type type;
    bool interlaced = false;
    std::vector<std::vector<unsigned>> pixels{};  // the samples of each; fewer than all make a short file
    std::string chunks{};                         // those between the header and the pixels

    [[nodiscard]] std::string bytes() const {
        const std::string raw = scanlines();
        uLongf size = compressBound(raw.size());
        std::string packed(size, 0);
        compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(raw.data()),
                 raw.size());
        packed.resize(size);
        const std::string header = big_endian(width) + big_endian(height) + big_endian(depth, 1) + big_endian(type, 1) +
                                   big_endian(interlaced ? 1 : 0, 3);
        return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + chunks + png_chunk("IDAT", packed) +
               png_chunk("IEND", "");
    }

private:
    [[nodiscard]] std::string scanlines() const {
        // The first row and column of each pass, and their steps.
        using Pass = std::array<unsigned, 4>;
        const std::vector<Pass> adam7{{0, 0, 8, 8}, {0, 4, 8, 8}, {4, 0, 8, 4}, {0, 2, 4, 4},
                                      {2, 0, 4, 2}, {0, 1, 2, 2}, {1, 0, 2, 1}};
        std::string raw;
        for (const auto& [top, left, down, across] : interlaced ? adam7 : std::vector<Pass>{{0, 0, 1, 1}}) {
            for (std::size_t row = top; left < width && row < pixels.size() / width; row += down) {
                raw += '\0' + scanline(row, left, across);
            }
        }
        return raw;
    }

    [[nodiscard]] std::string scanline(std::size_t row, unsigned left, unsigned across) const {
        std::string line;
        for (unsigned column = left, used = 0; column < width; column += across) {
            for (const unsigned sample : pixels[(row * width) + column]) {
                for (int bit = depth - 1; bit >= 0; --bit, ++used) {
                    if (used % 8 == 0) line += '\0';
                    line.back() = static_cast<char>(line.back() | ((sample >> bit & 1U) << (7 - (used % 8))));
                }
            }
        }
        return line;
    }
};
