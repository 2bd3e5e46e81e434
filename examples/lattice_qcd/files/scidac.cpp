// Reads SciDAC's description of a field, its extents and its checksum.
#include "lattice_qcd/files/scidac.hpp"

#include <iterator>
#include <sstream>
#include <utility>
#include <vector>

#include <zlib.h>

namespace qcd {
namespace {

constexpr std::int64_t link_numbers = std::int64_t{2} * colours * colours;

/// A site's CRC-32 is rotated by its number on the lattice.
Checksum::Sums rotated_crc(const StoredSite& site) {
    const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(site.bytes.data()), site.bytes.size());
    return rotated(static_cast<std::uint32_t>(crc), site.number);
}

}  // namespace

ScidacRecord::ScidacRecord(XmlFields fields)
    : fields_{std::move(fields)},
      datatype_{fields_.find("datatype").value_or("")},
      typesize_{parse_whole("<typesize>", fields_.require("typesize"))},
      datacount_{parse_whole("<datacount>", fields_.require("datacount"))} {}

bool ScidacRecord::is_gauge_field() const {
    const bool is_global = fields_.find("recordtype") == "1" || fields_.find("globaldata") == "1";
    // A staggered propagator is a 3 × 3 matrix too.
    const bool is_propagator = upper_case(datatype_).find("PROPAGATOR") != std::string::npos;
    return !is_global && !is_propagator && datacount_ == dimensions &&
           (typesize_ == link_numbers * 4 || typesize_ == link_numbers * 8);
}

int ScidacRecord::number_bytes() const {
    // Older versions of QUDA count a link's nine elements as its colours.
    const std::string colors = fields_.find("colors").value_or("3");
    if (colors != "3" && colors != "9") refuse_field("<colors>", colors, "3");
    const int bytes = static_cast<int>(typesize_ / link_numbers);
    const std::string precision = fields_.require("precision");
    const std::string expected = bytes == sizeof(float) ? "F" : "D";
    if (upper_case(precision) != expected)
        refuse_field("<precision>", precision, expected + " for a <typesize> of " + std::to_string(typesize_));
    return bytes;
}

std::string ScidacRecord::summary() const {
    return "<datatype> '" + excerpt(datatype_) + "', <typesize> " + std::to_string(typesize_) + " and <datacount> " +
           std::to_string(datacount_);
}

Lattice parse_extents(const XmlFields& fields, const std::string& name) {
    const std::string tag = "<" + name + ">";
    const std::string text = fields.require(name);
    std::istringstream stream{text};
    const std::vector<std::string> words{std::istream_iterator<std::string>{stream}, {}};
    if (words.size() != dimensions) refuse_field(tag, text, "four extents");
    std::array<std::int64_t, dimensions> extents{};
    for (int axis = 0; axis < dimensions; ++axis) extents[axis] = parse_whole("an extent in " + tag, words[axis]);
    return Lattice::checked(extents);
}

Checksum scidac_checksum(const XmlFields& fields) {
    return {rotated_crc,
            join_by_xor,
            {"checksum suma", "checksum sumb"},
            {parse_hexadecimal("<suma>", fields.require("suma")), parse_hexadecimal("<sumb>", fields.require("sumb"))}};
}

}  // namespace qcd
