// What a gauge file of any format says about its payload.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lattice_qcd/files/checksum.hpp"
#include "lattice_qcd/lattice.hpp"
#include "lattice_qcd/su3.hpp"

namespace qcd {

/// The number of each site of a volume, in the order in which they are stored. It has the payload's byte order.
struct SiteList {
    std::int64_t offset;
    int entry_bytes;
};

/// The part of a payload that lies in one file. Most payloads are one volume.
struct Volume {
    std::filesystem::path path;
    std::int64_t offset;
    std::int64_t bytes;                   // that the file has, which may not be what the lattice needs
    std::optional<SiteList> site_list{};  // none for the natural order, with x fastest
};

/// A measurement that a header states.
struct Claim {
    std::string text;  // for a message
    double value;
    double last_digit;  // the value of a 1 in its last place
};

struct Header {
    Lattice lattice{};
    int rows = colours;
    int number_bytes = sizeof(double);
    std::endian order = std::endian::big;
    std::vector<Volume> volumes{};
    std::optional<Checksum> checksum{};
    std::optional<Claim> plaquette{};
    std::optional<Claim> link_trace{};

    [[nodiscard]] std::int64_t site_bytes() const {
        return std::int64_t{dimensions} * rows * colours * 2 * number_bytes;
    }
};

/// The `T` that is stored at `bytes` in the given byte order.
template <class T>
T decode(const char* bytes, std::endian order) {
    std::array<char, sizeof(T)> copy;
    std::copy_n(bytes, sizeof(T), copy.begin());
    if (order != std::endian::native) std::ranges::reverse(copy);
    return std::bit_cast<T>(copy);
}

/// These read the value of the header field `name`, or throw `std::runtime_error`.
std::int64_t parse_whole(std::string_view name, std::string_view text);
std::uint32_t parse_hexadecimal(std::string_view name, std::string_view text);
Claim parse_claim(std::string_view name, std::string_view text);

/// For names that writers spell in either case.
std::string upper_case(std::string_view text);

/// The start of `text`, with `?` for each byte that is not printable ASCII. A message quotes a file only through this:
/// a NUL would end the message, and bytes above 127 can steer a terminal too.
std::string excerpt(std::string_view text);

/// Throws `std::runtime_error`: the field `name` is `text`, and should be `expected`.
[[noreturn]] void refuse_field(std::string_view name, std::string_view text, std::string_view expected);

}  // namespace qcd
