// Opens and reads a regular file.
#include "lattice_qcd/files/input.hpp"

#include <algorithm>
#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace qcd {

Input::Input(const std::filesystem::path& path) : path_{path} {
    std::error_code error;
    // The size must be known ahead, so that a header cannot make the program allocate more than the file holds.
    const bool regular = std::filesystem::is_regular_file(path, error);
    if (error) throw std::system_error{error};
    if (!regular) throw std::runtime_error{"this is not a regular file"};
    // A buffer would read past each short run of a rank's sites, into those of the others.
    stream_.rdbuf()->pubsetbuf(nullptr, 0);
    stream_.open(path, std::ios::binary);
    if (!stream_) throw std::system_error{errno, std::generic_category()};
    size_ = static_cast<std::int64_t>(std::filesystem::file_size(path));
}

void Input::read(std::int64_t offset, std::span<char> bytes) {
    if (!stream_.seekg(offset).read(bytes.data(), std::ssize(bytes))) {
        throw std::runtime_error{"reading failed at byte " + std::to_string(offset + stream_.gcount())};
    }
}

std::string Input::read_some(std::int64_t offset, std::int64_t most) {
    std::string bytes(std::min(most, size_ - offset), '\0');
    read(offset, bytes);
    return bytes;
}

}  // namespace qcd
