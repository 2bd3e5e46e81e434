// The records and checksum of an ILDG gauge file.
#include <stdexcept>

#include <zlib.h>

#include "lattice_qcd/files/formats.hpp"
#include "lattice_qcd/files/lime.hpp"
#include "lattice_qcd/files/xml.hpp"

namespace qcd {
namespace {

/// Two XORs of the sites' CRC-32s, each rotated by the site's number.
class ScidacChecksum final : public Checksum {
public:
    explicit ScidacChecksum(const XmlFields& fields)
        : stated_a_{parse_hexadecimal("<suma>", fields.require("suma"))},
          stated_b_{parse_hexadecimal("<sumb>", fields.require("sumb"))} {}

    void add_site(int site, std::span<const char> bytes) override {
        const auto crc =
            static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
        sums[0] ^= std::rotl(crc, site % 29);
        sums[1] ^= std::rotl(crc, site % 31);
    }

    void verify(std::span<const Sums> parts) const override {
        Sums whole{};
        for (const Sums& part : parts) whole = {whole[0] ^ part[0], whole[1] ^ part[1]};
        require_checksum("checksum suma", whole[0], stated_a_);
        require_checksum("checksum sumb", whole[1], stated_b_);
    }

private:
    std::uint32_t stated_a_;
    std::uint32_t stated_b_;
};

struct Records {
    std::optional<LimeRecord> format;
    std::optional<LimeRecord> data;
    std::optional<LimeRecord> checksum;
};

Records find_records(Input& input) {
    Records found;
    const auto keep = [](std::optional<LimeRecord>& place, const LimeRecord& record) {
        if (place) throw std::runtime_error{"there is more than one " + record.type + " record"};
        place = record;
    };
    // A file can hold other fields too, each with a checksum record after its data.
    bool in_other_field = false;
    for (std::int64_t offset = 0; offset < input.size();) {
        const LimeRecord record = read_lime_record(input, offset);
        if (record.type.ends_with("-binary-data")) in_other_field = record.type != "ildg-binary-data";
        if (record.type == "ildg-format") keep(found.format, record);
        if (record.type == "ildg-binary-data") keep(found.data, record);
        if (record.type == "scidac-checksum" && !in_other_field) keep(found.checksum, record);
        offset = record.end();
    }
    return found;
}

}  // namespace

Header read_ildg_header(Input& input) {
    const Records records = find_records(input);
    if (!records.format) throw std::runtime_error{"this LIME file has no ildg-format record"};
    if (!records.data) throw std::runtime_error{"this LIME file has no ildg-binary-data record"};

    const XmlFields format{input, *records.format};
    const std::string field = format.find("field").value_or("su3gauge");
    if (field != "su3gauge") refuse_field("<field>", field, "su3gauge");
    const std::string precision = format.require("precision");
    if (precision != "32" && precision != "64") refuse_field("<precision>", precision, "32 or 64");
    const auto extent = [&](const std::string& name) { return parse_whole("<" + name + ">", format.require(name)); };

    Header header;
    header.lattice = Lattice::checked({extent("lx"), extent("ly"), extent("lz"), extent("lt")});
    header.number_bytes = precision == "32" ? 4 : 8;
    header.payload_offset = records.data->offset;
    header.payload_bytes = records.data->bytes;
    if (records.checksum) header.checksum = std::make_unique<ScidacChecksum>(XmlFields{input, *records.checksum});
    return header;
}

}  // namespace qcd
