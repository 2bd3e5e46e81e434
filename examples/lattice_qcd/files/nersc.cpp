// The header and checksum of a NERSC gauge file.
#include <map>
#include <stdexcept>

#include "common/parse.hpp"
#include "lattice_qcd/files/formats.hpp"
#include "lattice_qcd/files/payload.hpp"

namespace qcd {
namespace {

constexpr std::int64_t longest_header = 1 << 20;

/// The checksum is the sum of the payload's 32-bit words.
Checksum::Sums word_sum(const StoredSite& site) {
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < site.bytes.size(); i += sizeof(sum))
        sum += decode<std::uint32_t>(&site.bytes[i], site.order);
    return {sum, 0};
}

Checksum::Sums join_by_sum(Checksum::Sums a, Checksum::Sums b) {
    return {a[0] + b[0], 0};
}

/// The `KEY = VALUE` lines of a header.
class Fields {
public:
    explicit Fields(Input& input) : text_{input.read_some(0, longest_header)} {
        for (std::size_t end = 0; (end = text_.find('\n', length_)) != std::string::npos;) {
            const auto line = program::trimmed(std::string_view{text_}.substr(length_, end - length_));
            length_ = end + 1;
            if (line == "END_HEADER") return;
            if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
                values_.emplace(program::trimmed(line.substr(0, equals)), program::trimmed(line.substr(equals + 1)));
            }
        }
        throw std::runtime_error{"no END_HEADER line comes in the first " + std::to_string(text_.size()) + " bytes"};
    }

    [[nodiscard]] std::int64_t length() const { return static_cast<std::int64_t>(length_); }

    [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const {
        const auto [first, last] = values_.equal_range(key);
        if (first == last) return std::nullopt;
        if (std::any_of(first, last, [value = first->second](const auto& field) { return field.second != value; })) {
            throw std::runtime_error{std::string{"the header gives two values for "}.append(key)};
        }
        return first->second;
    }

    [[nodiscard]] std::string_view require(std::string_view key) const {
        if (const auto value = find(key)) return *value;
        throw std::runtime_error{std::string{"the header has no "}.append(key)};
    }

private:
    std::string text_;
    std::size_t length_ = 0;
    std::multimap<std::string_view, std::string_view> values_;
};

int stored_rows(std::string_view type) {
    const std::string name = upper_case(type);
    if (name == "4D_SU3_GAUGE") return 2;
    if (name == "4D_SU3_GAUGE_3X3") return 3;
    refuse_field("DATATYPE", type, "4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3");
}

/// The bytes of a number, and their order if `format` states it.
std::pair<int, std::optional<std::endian>> number_format(std::string_view format) {
    const std::string name = upper_case(format);
    for (const int bytes : {4, 8}) {
        const std::string bare = "IEEE" + std::to_string(8 * bytes);
        if (name == bare) return {bytes, std::nullopt};
        if (name == bare + "BIG") return {bytes, std::endian::big};
        if (name == bare + "LITTLE") return {bytes, std::endian::little};
    }
    refuse_field("FLOATING_POINT", format, "IEEE32 or IEEE64, alone or followed by BIG or LITTLE");
}

/// A bare IEEE32 is big-endian to MILC and little-endian to Grid. In the wrong order, the exponents are taken from the
/// low bits of the fractions, and nearly every row is huge or tiny. The checksum could tell only after a whole pass,
/// and only if it is there and differs between the orders, so it and the header's other figures confirm the choice.
std::endian infer_order(Header header) {
    require_payload_size(header);
    const auto fits = [&](std::endian order) {
        header.order = order;
        return most_rows_within(header, 1e-8, 1e8);
    };
    const bool big = fits(std::endian::big);
    if (big != fits(std::endian::little)) return big ? std::endian::big : std::endian::little;
    throw std::runtime_error{std::string{"FLOATING_POINT states no byte order, and the links are plausible in "} +
                             (big ? "both" : "neither") + "; add BIG or LITTLE to it"};
}

}  // namespace

bool is_nersc(Input& input) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    const std::string start = input.read_some(0, 4096);
    const std::size_t skip = start.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    return program::trimmed(std::string_view{start}.substr(skip)).starts_with("BEGIN_HEADER");
}

Header read_nersc_header(Input& input) {
    const Fields fields{input};
    std::array<std::int64_t, dimensions> extents{};
    for (int axis = 0; axis < dimensions; ++axis) {
        const std::string key = "DIMENSION_" + std::to_string(axis + 1);
        extents[axis] = parse_whole(key, fields.require(key));
    }
    Header header;
    header.lattice = Lattice::checked(extents);
    header.rows = stored_rows(fields.require("DATATYPE"));
    header.volumes = {{input.path(), fields.length(), input.size() - fields.length()}};
    const auto [number_bytes, order] = number_format(fields.find("FLOATING_POINT").value_or("IEEE32BIG"));
    header.number_bytes = number_bytes;
    header.order = order ? *order : infer_order(header);
    if (const auto text = fields.find("CHECKSUM")) {
        header.checksum = Checksum{word_sum, join_by_sum, {"checksum", ""}, {parse_hexadecimal("CHECKSUM", *text), 0}};
    }
    if (const auto text = fields.find("PLAQUETTE")) header.plaquette = parse_claim("PLAQUETTE", *text);
    if (const auto text = fields.find("LINK_TRACE")) header.link_trace = parse_claim("LINK_TRACE", *text);
    return header;
}

}  // namespace qcd
