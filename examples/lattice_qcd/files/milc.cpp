// The header and checksum of MILC's binary format: magic (4 bytes), extents (16), date (64), site order (4), a site
// list unless that order is 0, and two checksums (8), all in the writer's byte order.
#include <stdexcept>

#include "lattice_qcd/files/formats.hpp"

namespace qcd {
namespace {

constexpr std::uint32_t milc_magic = 20103;
constexpr int word_bytes = 4;
constexpr std::size_t site_order_at = 84;
constexpr std::int64_t site_list_at = 88;

std::optional<std::endian> byte_order(Input& input) {
    const std::string start = input.read_some(0, word_bytes);
    for (const std::endian order : {std::endian::big, std::endian::little}) {
        if (start.size() == word_bytes && decode<std::uint32_t>(start.data(), order) == milc_magic) return order;
    }
    return std::nullopt;
}

/// Each word is rotated by its index in the payload.
Checksum::Sums rotated_words(const StoredSite& site) {
    const std::int64_t words = std::ssize(site.bytes) / word_bytes;
    Checksum::Sums sums{};
    for (std::int64_t i = 0; i < words; ++i) {
        const auto word = decode<std::uint32_t>(&site.bytes[i * word_bytes], site.order);
        sums = join_by_xor(sums, rotated(word, (site.position * words) + i));
    }
    return sums;
}

std::string read_header_bytes(Input& input, std::int64_t offset, std::int64_t count) {
    if (input.size() >= offset + count) return input.read_some(offset, count);
    throw std::runtime_error{"the file ends after " + std::to_string(input.size()) + " bytes, inside its MILC header" +
                             (offset > site_list_at ? " and site list" : "")};
}

}  // namespace

bool is_milc(Input& input) {
    return byte_order(input).has_value();
}

Header read_milc_header(Input& input) {
    Header header;
    header.order = byte_order(input).value_or(std::endian::big);
    header.number_bytes = sizeof(float);
    const std::string start = read_header_bytes(input, 0, site_list_at);
    const auto integer = [&](std::size_t offset) { return decode<std::int32_t>(&start[offset], header.order); };
    header.lattice = Lattice::checked({integer(4), integer(8), integer(12), integer(16)});

    std::optional<SiteList> site_list;
    std::int64_t sums_at = site_list_at;
    if (const std::int32_t site_order = integer(site_order_at); site_order == 1) {
        site_list = SiteList{site_list_at, word_bytes};
        sums_at += std::int64_t{word_bytes} * header.lattice.sites();
    } else if (site_order != 0) {
        refuse_field("MILC's site order", std::to_string(site_order), "0 for natural, or 1 for a site list");
    }

    const std::string sums = read_header_bytes(input, sums_at, sizeof(Checksum::Sums));
    const Checksum::Sums stated{decode<std::uint32_t>(sums.data(), header.order),
                                decode<std::uint32_t>(&sums[word_bytes], header.order)};
    // Chroma writes this format with two zeros in place of the checksums.
    if (stated != Checksum::Sums{})
        header.checksum = Checksum{rotated_words, join_by_xor, {"checksum sum29", "checksum sum31"}, stated};
    const std::int64_t payload_at = sums_at + std::ssize(sums);
    header.volumes = {{input.path(), payload_at, input.size() - payload_at, site_list}};
    return header;
}

}  // namespace qcd
