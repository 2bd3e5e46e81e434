// Grey values through libpng's row calls, since its simplified reader applies gamma.
#include "clusters/grey_image.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include <png.h>

namespace clusters {
namespace {

constexpr std::int64_t longest_side = 1'000'000;  // the most that libpng writes
constexpr std::int64_t most_pixels = 1 << 28;

class Reader {
public:
    explicit Reader(std::FILE* file) : file_{file} {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    ~Reader() {
        png_destroy_read_struct(&png_, &info_, nullptr);
        std::fclose(file_);
    }

    GreyImage read() {
        read_header();
        GreyImage image{png_get_image_width(png_, info_), png_get_image_height(png_, info_), 0, {}};
        if (image.width > longest_side || image.height > longest_side || image.width * image.height > most_pixels) {
            throw std::runtime_error{"the image is " + std::to_string(image.width) + " x " +
                                     std::to_string(image.height) +
                                     "; the limit is 1000000 on a side and 2^28 pixels in all"};
        }
        choose_samples();
        image.white = palette_.empty() ? (1 << png_get_bit_depth(png_, info_)) - 1 : 255;
        const int passes = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        const std::size_t row_bytes = png_get_rowbytes(png_, info_);
        // Left unwritten, so a header that promises more than the file holds costs nothing.
        const auto samples = std::make_unique_for_overwrite<png_byte[]>(row_bytes * image.height);
        for (std::int64_t row = 0; row < passes * image.height; ++row) {
            png_read_row(png_, &samples[row % image.height * row_bytes], nullptr);
        }
        png_read_end(png_, info_);

        image.pixels.resize(image.width * image.height);
        const std::size_t pixel_bytes = row_bytes / image.width;
        for (std::size_t i = 0; i < image.pixels.size(); ++i) image.pixels[i] = grey(&samples[i * pixel_bytes]);
        return image;
    }

private:
    [[noreturn]] static void fail(png_structp /*png*/, const char* cause) {
        throw std::runtime_error{std::string{"the PNG is damaged: "} + cause};
    }

    /// libpng only warns of some damage that changes pixels, such as a misplaced `tRNS` or a wrong zlib checksum.
    static void warn(png_structp png, const char* message) {
        const std::string_view cause = message;
        const bool harmless = cause == "tRNS: invalid with alpha channel" || cause == "IDAT: Extra compressed data";
        if (!harmless && (cause.starts_with("tRNS:") || cause.starts_with("IDAT:"))) fail(png, message);
    }

    static void fetch(png_structp png, png_bytep bytes, std::size_t count) {
        auto* const file = static_cast<std::FILE*>(png_get_io_ptr(png));
        if (std::fread(bytes, 1, count, file) == count) return;
        if (std::ferror(file) != 0) throw std::runtime_error{std::generic_category().message(errno)};
        throw std::runtime_error{"the file ends too soon for a PNG"};
    }

    void read_header() {
        png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, warn);
        info_ = png_create_info_struct(png_);
        if (info_ == nullptr) throw std::bad_alloc{};
        png_set_read_fn(png_, file_, fetch);
        png_byte signature[8];
        fetch(png_, signature, sizeof(signature));
        if (png_sig_cmp(signature, 0, sizeof(signature)) != 0) throw std::runtime_error{"this is not a PNG file"};
        png_set_sig_bytes(png_, sizeof(signature));
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        // By default a damaged transparency chunk is dropped in silence.
        png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
        // Skips text, colour profiles and every other chunk that the samples do not depend on.
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png_, info_);
    }

    /// Asks for a palette's indices, which libpng would not check, or else for RGBA.
    void choose_samples() {
        const int depth = png_get_bit_depth(png_, info_);
        if (png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE) {
            png_colorp colours = nullptr;
            png_bytep alphas = nullptr;
            int count = 0;
            int alpha_count = 0;
            png_get_PLTE(png_, info_, &colours, &count);
            png_get_tRNS(png_, info_, &alphas, &alpha_count, nullptr);
            for (int k = 0; k < count; ++k) {
                const bool solid = k >= alpha_count || alphas[k] != 0;
                palette_.push_back(solid ? (colours[k].red + colours[k].green + colours[k].blue) / 3 : transparent);
            }
            if (palette_.empty()) fail(png_, "its palette is empty");
            png_set_packing(png_);
            return;
        }
        png_set_expand(png_);
        png_set_gray_to_rgb(png_);
        png_set_add_alpha(png_, 0xffff, PNG_FILLER_AFTER);
        wide_ = depth == 16;
        if (depth < 8) stretch_ = 255 / ((1 << depth) - 1);
    }

    [[nodiscard]] std::int32_t grey(png_const_bytep pixel) const {
        if (!palette_.empty()) {
            if (*pixel >= palette_.size()) fail(png_, "a pixel's index is past the end of the palette");
            return palette_[*pixel];
        }
        const auto sample = [&](std::size_t k) -> int { return wide_ ? png_get_uint_16(pixel + (2 * k)) : pixel[k]; };
        return sample(3) == 0 ? transparent : (sample(0) + sample(1) + sample(2)) / 3 / stretch_;
    }

    std::FILE* file_;
    png_structp png_ = nullptr;
    png_infop info_ = nullptr;
    std::vector<std::int32_t> palette_;
    bool wide_ = false;
    int stretch_ = 1;  // by which libpng multiplies samples of fewer than 8 bits
};

}  // namespace

GreyImage read_png(const std::string& path) {
    std::FILE* const file = std::fopen(path.c_str(), "rb");
    if (file == nullptr) throw std::system_error{errno, std::generic_category(), "cannot read " + path};
    try {
        return Reader{file}.read();
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{path + ": " + error.what()};
    }
}

}  // namespace clusters
