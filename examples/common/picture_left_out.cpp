// Stands in for the PNG writer in a build without libpng.
#include <stdexcept>

#include "common/picture.hpp"

namespace program {

void require_png_writable(const std::string& path) {
    throw std::runtime_error{"cannot write " + path + ": this program was built without libpng"};
}

void write_png(const std::string& path, const Picture& /*picture*/) {
    require_png_writable(path);
}

}  // namespace program
