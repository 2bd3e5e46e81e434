// Finds the gauge field in a LIME file, and the records that describe it: ILDG's, SciDAC's, or none.
#include <stdexcept>
#include <utility>
#include <vector>

#include "lattice_qcd/files/formats.hpp"
#include "lattice_qcd/files/lime.hpp"
#include "lattice_qcd/files/payload.hpp"
#include "lattice_qcd/files/scidac.hpp"
#include "lattice_qcd/files/volumes.hpp"
#include "lattice_qcd/files/xml.hpp"

namespace qcd {
namespace {

/// A file can hold several fields. Each has its description before its payload, and its checksum after.
struct Field {
    LimeRecord data;
    std::optional<LimeRecord> description;
    std::vector<LimeRecord> checksums;
};

std::vector<Field> group_by_field(const std::vector<LimeRecord>& records) {
    std::vector<Field> fields;
    Field next{};
    for (const LimeRecord& record : records) {
        if (record.type == "scidac-private-record-xml") next.description = record;
        if (record.type == "scidac-checksum") (fields.empty() ? next : fields.back()).checksums.push_back(record);
        if (!record.is_payload()) continue;
        next.data = record;
        fields.push_back(std::exchange(next, {}));
    }
    return fields;
}

Field ildg_field(const std::vector<LimeRecord>& records) {
    const auto data = find_only(records, "ildg-binary-data");
    for (const Field& field : group_by_field(records)) {
        if (data && field.data.offset == data->offset) return field;
    }
    throw std::runtime_error{"this LIME file has no ildg-binary-data record"};
}

/// The gauge field of a file with no ildg-format record. Grid calls its payload ildg-binary-data even so.
Field scidac_field(Input& input, const std::vector<LimeRecord>& records) {
    std::vector<Field> links;
    std::vector<Field> undescribed;
    std::string other;
    for (const Field& field : group_by_field(records)) {
        if (field.description) {
            const ScidacRecord record{XmlFields{input, *field.description}};
            if (record.is_gauge_field()) links.push_back(field);
            other = record.summary();
        } else if (field.data.type == "ildg-binary-data" || field.data.type == "scidac-binary-data") {
            undescribed.push_back(field);
        }
    }
    // tmLQCD describes a propagator in records of its own.
    for (const LimeRecord& record : records) {
        if (record.type.find("propagator") != std::string::npos) other = "the record " + excerpt(record.type);
    }
    if (links.empty() && !other.empty()) {
        throw std::runtime_error{"this file holds a propagator or some other field, not gauge links: it has " + other};
    }
    if (links.empty()) links = undescribed;
    if (links.empty()) throw std::runtime_error{"this LIME file has no ildg-format record and no payload record"};
    if (links.size() > 1) {
        throw std::runtime_error{"this file holds " + std::to_string(links.size()) + " fields of links, and not one"};
    }
    return links.front();
}

Header ildg_header(const XmlFields& format) {
    const std::string field = format.find("field").value_or("su3gauge");
    if (upper_case(field) != "SU3GAUGE") refuse_field("<field>", field, "su3gauge");
    const std::string precision = format.require("precision");
    if (precision != "32" && precision != "64") refuse_field("<precision>", precision, "32 or 64");
    const std::string rows = format.find("rows").value_or("3");
    if (rows != "2" && rows != "3") refuse_field("<rows>", rows, "2 or 3");
    const auto extent = [&](const std::string& name) { return parse_whole("<" + name + ">", format.require(name)); };

    Header header;
    header.lattice = Lattice::checked({extent("lx"), extent("ly"), extent("lz"), extent("lt")});
    header.number_bytes = precision == "32" ? 4 : 8;
    header.rows = rows == "2" ? 2 : 3;
    return header;
}

Lattice scidac_lattice(Input& input, const std::vector<LimeRecord>& records, const std::optional<Lattice>& given) {
    if (const auto record = find_only(records, "scidac-private-file-xml")) {
        const XmlFields file{input, *record};
        const std::string volume_format = file.find("volfmt").value_or("0");
        if (volume_format != "0" && !find_only(records, "scidac-sitelist"))
            refuse_field("<volfmt>", volume_format, "0, since a partfile or multifile volume would have a site list");
        return parse_extents(file, "dims");
    }
    // Grid's checkpoints have no record for the file as a whole.
    if (const auto record = find_only(records, "grid-format"))
        return parse_extents(XmlFields{input, *record}, "dimension");
    if (given) return *given;
    throw std::runtime_error{"this LIME file does not state its extents; give them with --lattice XxYxZxT"};
}

/// For a payload that no record describes.
void infer_precision(Header& header) {
    const std::int64_t bytes = header.volumes.front().bytes;
    header.number_bytes = sizeof(float);
    const std::int64_t in_floats = header.site_bytes() * header.lattice.sites();
    if (bytes != in_floats && bytes != 2 * in_floats) {
        throw std::runtime_error{"the payload has " + std::to_string(bytes) + " bytes, and the lattice " +
                                 header.lattice.name() + " needs " + std::to_string(in_floats) + " in 32 bits or " +
                                 std::to_string(2 * in_floats) + " in 64"};
    }
    if (bytes != in_floats) header.number_bytes = sizeof(double);
    // A lattice with twice or half the sites fits the same size in the other precision.
    if (!most_rows_within(header, 0.99, 1.01)) {
        throw std::runtime_error{"the lattice " + header.lattice.name() + " implies " +
                                 std::to_string(8 * header.number_bytes) +
                                 "-bit numbers, and read so the links are not in SU(3); check --lattice"};
    }
}

}  // namespace

Header read_lime_header(Input& input, const std::optional<Lattice>& given) {
    const std::vector<LimeRecord> records = read_lime_records(input);
    if (records.front().type == "scidac-sitelist") {
        throw std::runtime_error{"this is a later volume of a partfile or multifile set; name the first, vol0000"};
    }
    const auto format = find_only(records, "ildg-format");
    const Field field = format ? ildg_field(records) : scidac_field(input, records);
    Header header = format ? ildg_header(XmlFields{input, *format}) : Header{scidac_lattice(input, records, given)};
    header.volumes = {{input.path(), field.data.offset, field.data.bytes}};
    if (!format && field.description) {
        header.number_bytes = ScidacRecord{XmlFields{input, *field.description}}.number_bytes();
    } else if (!format) {
        infer_precision(header);
    }
    if (const auto site_list = find_only(records, "scidac-sitelist"))
        header.volumes = find_volumes(input.path(), *site_list, field.data, header);
    if (const auto checksum = find_only(field.checksums, "scidac-checksum"))
        header.checksum = scidac_checksum(XmlFields{input, *checksum});
    return header;
}

}  // namespace qcd
