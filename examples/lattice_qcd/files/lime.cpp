// Reads a LIME record's header: magic (4 bytes), version (2), flags (2), length (8) and type (128), big-endian.
#include "lattice_qcd/files/lime.hpp"

#include <stdexcept>

#include "lattice_qcd/files/header.hpp"

namespace qcd {
namespace {

constexpr std::string_view magic = "\x45\x67\x89\xab";
constexpr std::size_t length_at = 8;
constexpr std::size_t type_at = 16;
constexpr std::int64_t header_bytes = 144;

LimeRecord read_record(Input& input, std::int64_t offset) {
    const std::string head = input.read_some(offset, header_bytes);
    if (!magic.starts_with(head.substr(0, magic.size()))) {
        throw std::runtime_error{"no LIME record starts at byte " + std::to_string(offset)};
    }
    if (head.size() < header_bytes) {
        throw std::runtime_error{"the file ends inside the LIME header at byte " + std::to_string(offset)};
    }
    const std::string type = head.substr(type_at, head.find('\0', type_at) - type_at);
    const auto bytes = decode<std::uint64_t>(&head[length_at], std::endian::big);
    const auto left = static_cast<std::uint64_t>(input.size() - offset - header_bytes);
    if (bytes > left) {
        throw std::runtime_error{"the " + excerpt(type) + " record ends after " + std::to_string(left) + " of " +
                                 std::to_string(bytes) + " bytes"};
    }
    return {type, offset + header_bytes, static_cast<std::int64_t>(bytes)};
}

}  // namespace

bool is_lime(Input& input) {
    return input.read_some(0, magic.size()) == magic;
}

std::vector<LimeRecord> read_lime_records(Input& input) {
    // A gauge file has about ten. The limit bounds the time and memory that a refusal takes.
    constexpr std::size_t most_records = 4096;
    std::vector<LimeRecord> records;
    for (std::int64_t offset = 0; offset < input.size(); offset = records.back().end()) {
        if (records.size() == most_records)
            throw std::runtime_error{"this LIME file has more than the limit of 4096 records"};
        records.push_back(read_record(input, offset));
    }
    return records;
}

std::optional<LimeRecord> find_only(const std::vector<LimeRecord>& records, std::string_view type) {
    std::optional<LimeRecord> found;
    for (const LimeRecord& record : records) {
        if (record.type != type) continue;
        if (found) throw std::runtime_error{"there is more than one " + record.type + " record"};
        found = record;
    }
    return found;
}

}  // namespace qcd
