// Pictures through libpng.
#include "common/picture.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <new>
#include <stdexcept>

#include <png.h>

#include "common/picture_file.hpp"

namespace program {

void require_png_writable(const std::string& path) {
    const PictureFile checked{path};
}

void write_png(const std::string& path, const Picture& picture) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(picture.width);
    image.height = static_cast<png_uint_32>(picture.height);
    image.format = PNG_FORMAT_RGB;
    char* bytes = nullptr;
    std::size_t size = 0;
    std::FILE* const memory = open_memstream(&bytes, &size);
    if (memory == nullptr) throw std::bad_alloc{};
    const bool encoded = png_image_write_to_stdio(&image, memory, 0, picture.pixels.data(), 0, nullptr) != 0;
    const bool closed = std::fclose(memory) == 0;
    const std::unique_ptr<char, decltype(&std::free)> owner{bytes, std::free};
    if (!encoded) throw std::runtime_error{"cannot write " + path + ": " + image.message};
    if (!closed || bytes == nullptr) throw std::bad_alloc{};
    PictureFile{path}.write({bytes, size});
}

}  // namespace program
