// Pictures through libpng.
#include "common/picture.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include <png.h>
#include <unistd.h>

namespace program {
namespace {

[[noreturn]] void refuse(const std::string& path, int error) {
    throw std::system_error{error, std::generic_category(), "cannot write " + path};
}

}  // namespace

void require_png_writable(const std::string& path) {
    std::error_code unknown;
    if (std::filesystem::is_directory(path, unknown)) refuse(path, EISDIR);
    if (access(path.c_str(), W_OK) == 0) return;
    if (errno != ENOENT || path.empty()) refuse(path, errno);
    if (access((std::filesystem::path{path}.parent_path() / ".").c_str(), W_OK | X_OK) != 0) refuse(path, errno);
}

void write_png(const std::string& path, const Picture& picture) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(picture.width);
    image.height = static_cast<png_uint_32>(picture.height);
    image.format = PNG_FORMAT_RGB;
    // libpng's own call for a path would remove whatever is there if a write failed, even a device.
    std::FILE* const file = std::fopen(path.c_str(), "wb");
    if (file == nullptr) refuse(path, errno);
    const bool encoded = png_image_write_to_stdio(&image, file, 0, picture.pixels.data(), 0, nullptr) != 0;
    const int error = std::ferror(file) != 0 ? errno : 0;
    if (std::fclose(file) != 0 || error != 0) refuse(path, error != 0 ? error : errno);
    if (!encoded) throw std::runtime_error{"cannot write " + path + ": " + image.message};
}

}  // namespace program
