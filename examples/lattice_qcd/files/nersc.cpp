// The header and checksum of a NERSC gauge file.
#include <map>
#include <stdexcept>

#include "common/parse.hpp"
#include "lattice_qcd/files/formats.hpp"

namespace qcd {
namespace {

constexpr std::int64_t longest_header = 1 << 20;

/// The sum of the payload's 32-bit words.
class WordSum final : public Checksum {
public:
    WordSum(std::uint32_t stated, std::endian order) : stated_{stated}, order_{order} {}

    void add_site(int /*site*/, std::span<const char> bytes) override {
        for (std::size_t i = 0; i < bytes.size(); i += sizeof(sums[0]))
            sums[0] += decode<std::uint32_t>(&bytes[i], order_);
    }

    void verify(std::span<const Sums> parts) const override {
        std::uint32_t whole = 0;
        for (const Sums& part : parts) whole += part[0];
        require_checksum("checksum", whole, stated_);
    }

private:
    std::uint32_t stated_;
    std::endian order_;
};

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
    if (type == "4D_SU3_GAUGE") return 2;
    if (type == "4D_SU3_GAUGE_3x3") return 3;
    refuse_field("DATATYPE", type, "4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3");
}

std::pair<int, std::endian> number_format(std::string_view name) {
    if (name == "IEEE32" || name == "IEEE32BIG") return {4, std::endian::big};
    if (name == "IEEE64BIG") return {8, std::endian::big};
    if (name == "IEEE32LITTLE") return {4, std::endian::little};
    if (name == "IEEE64LITTLE") return {8, std::endian::little};
    refuse_field("FLOATING_POINT", name, "IEEE32, IEEE32BIG, IEEE64BIG, IEEE32LITTLE or IEEE64LITTLE");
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
    std::tie(header.number_bytes, header.order) = number_format(fields.find("FLOATING_POINT").value_or("IEEE32"));
    header.payload_offset = fields.length();
    header.payload_bytes = input.size() - fields.length();
    if (const auto text = fields.find("CHECKSUM")) {
        header.checksum = std::make_unique<WordSum>(parse_hexadecimal("CHECKSUM", *text), header.order);
    }
    if (const auto text = fields.find("PLAQUETTE")) header.plaquette = parse_claim("PLAQUETTE", *text);
    if (const auto text = fields.find("LINK_TRACE")) header.link_trace = parse_claim("LINK_TRACE", *text);
    return header;
}

}  // namespace qcd
