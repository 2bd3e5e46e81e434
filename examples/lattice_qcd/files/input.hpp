// A file that is read by offset.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>

namespace qcd {

/// Its members throw `std::runtime_error` with the cause, and leave naming the file to the caller.
class Input {
public:
    explicit Input(const std::filesystem::path& path);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::int64_t size() const { return size_; }
    void read(std::int64_t offset, std::span<char> bytes);

    /// Up to `most` bytes from `offset` on.
    std::string read_some(std::int64_t offset, std::int64_t most);

private:
    std::filesystem::path path_;
    std::int64_t size_ = 0;
    std::ifstream stream_;
};

}  // namespace qcd
