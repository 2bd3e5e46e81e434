// Writes a reference field as the bytes of a gauge file in each format.
#pragma once

#include <bit>
#include <cstdint>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

#include "reference/gauge.hpp"

struct Storage {
    int rows = 3;
    int bits = 64;
    bool big_endian = true;
};

inline std::string integer_bytes(std::uint64_t value, int bytes, bool big_endian = true) {
    std::string text;
    for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8U * (big_endian ? bytes - 1 - i : i)));
    return text;
}

struct Payload {
    std::string bytes;
    std::uint32_t word_sum = 0;

    Payload(const reference::Field& field, Storage storage) {
        for (const auto& link : field.links) {
            for (int i = 0; i < 6 * storage.rows; ++i) {
                const auto z = link[i / 6][i / 2 % 3];
                const auto part = static_cast<double>(i % 2 == 0 ? z.real() : z.imag());
                const std::uint64_t word = storage.bits == 64 ? std::bit_cast<std::uint64_t>(part)
                                                              : std::bit_cast<std::uint32_t>(static_cast<float>(part));
                bytes += integer_bytes(word, storage.bits / 8, storage.big_endian);
                word_sum += word + (word >> 32U);
            }
        }
    }
};

inline std::string nersc_file(const reference::Field& field, Storage storage = {}, int digits = 10) {
    const Payload payload{field, storage};
    const reference::Values values = field.measure();
    std::ostringstream file;
    file << "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE" << (storage.rows == 3 ? "_3x3" : "") << '\n';
    for (int axis = 0; axis < 4; ++axis) file << "DIMENSION_" << axis + 1 << " = " << field.extents[axis] << '\n';
    file << "FLOATING_POINT = IEEE" << storage.bits << (storage.big_endian ? "BIG" : "LITTLE") << '\n'
         << std::fixed << std::setprecision(digits) << "PLAQUETTE = " << values.plaquette << '\n'
         << "LINK_TRACE = " << values.link_trace << '\n'
         << "CHECKSUM = " << std::hex << payload.word_sum << "\nEND_HEADER\n"
         << payload.bytes;
    return file.str();
}

inline std::string lime_record(std::string type, std::string body) {
    const std::string head =
        integer_bytes(0x456789ab, 4) + integer_bytes(1, 2) + integer_bytes(0, 2) + integer_bytes(body.size(), 8);
    type.resize(128);
    body.resize((body.size() + 7) / 8 * 8);
    return head + type + body;
}

inline std::uint32_t crc32_bit_by_bit(std::string_view bytes) {
    std::uint32_t crc = ~0U;
    for (const unsigned char byte : bytes) {
        crc ^= byte;
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * 0xedb88320U);
    }
    return ~crc;
}

/// The bodies of an ILDG file's records, for a test to alter before it joins them.
struct IldgRecords {
    std::string format;
    std::string data;
    std::string checksum;

    explicit IldgRecords(const reference::Field& field, int bits = 64, int rows = 3)
        : data{Payload{field, {rows, bits}}.bytes} {
        std::ostringstream xml;
        xml << R"(<?xml version="1.0"?><ildgFormat xmlns="http://www.lqcd.org/ildg"><field>su3gauge</field><precision>)"
            << bits << "</precision>" << (rows == 3 ? "" : "<rows>2</rows>");
        for (int axis = 0; axis < 4; ++axis) {
            xml << "\r\n<l" << "xyzt"[axis] << "> " << field.extents[axis] << " </l" << "xyzt"[axis] << '>';
        }
        format = xml.str() + "</ildgFormat>" + '\0';

        const std::size_t site_bytes = data.size() / field.sites();
        std::uint32_t a = 0;
        std::uint32_t b = 0;
        for (int site = 0; site < field.sites(); ++site) {
            const std::uint32_t crc = crc32_bit_by_bit(std::string_view{data}.substr(site * site_bytes, site_bytes));
            a ^= std::rotl(crc, site % 29);
            b ^= std::rotl(crc, site % 31);
        }
        xml.str("");
        xml << std::hex << "<scidacChecksum><suma>" << a << "</suma><sumb>" << b << "</sumb></scidacChecksum>";
        checksum = xml.str();
    }

    [[nodiscard]] std::string file() const {
        return lime_record("scidac-file-xml", "not XML at all") + lime_record("ildg-format", format) +
               lime_record("ildg-binary-data", data) +
               (checksum.empty() ? "" : lime_record("scidac-checksum", checksum));
    }
};

using Sites = std::vector<int>;

/// The sites of each of `nodes` nodes that share out the x axis, with a node's even sites before its odd ones.
inline std::vector<Sites> sites_by_node(const reference::Field& field, int nodes) {
    std::vector<Sites> sites(nodes);
    for (const int parity : {0, 1}) {
        for (int site = 0; site < field.sites(); ++site) {
            const auto [x, y, z, t] = field.point(site);
            if ((x + y + z + t) % 2 == parity) sites[x * nodes / field.extents[0]].push_back(site);
        }
    }
    return sites;
}

/// The same sites, node after node.
inline Sites node_order(const reference::Field& field, int nodes) {
    Sites all;
    for (const Sites& sites : sites_by_node(field, nodes)) all.insert(all.end(), sites.begin(), sites.end());
    return all;
}

/// With no `site_list`, the sites are in their natural order.
inline std::string milc_file(const reference::Field& field, bool big_endian, const Sites& site_list = {}) {
    const auto word = [&](std::uint32_t value) { return integer_bytes(value, 4, big_endian); };
    std::string head = word(20103);
    for (const int extent : field.extents) head += word(extent);
    head += "Mon Jan  1 00:00:00 2001";
    head.resize(84);
    head += word(site_list.empty() ? 0 : 1);
    for (const int site : site_list) head += word(site);

    std::string payload;
    std::uint32_t sum29 = 0;
    std::uint32_t sum31 = 0;
    for (int i = 0; i < 72 * field.sites(); ++i) {
        const int site = site_list.empty() ? i / 72 : site_list[i / 72];
        const auto z = field.links[(4 * site) + (i / 18 % 4)][i / 6 % 3][i / 2 % 3];
        const auto value = std::bit_cast<std::uint32_t>(static_cast<float>(i % 2 == 0 ? z.real() : z.imag()));
        payload += word(value);
        sum29 ^= std::rotl(value, i % 29);
        sum31 ^= std::rotl(value, i % 31);
    }
    return head + word(sum29) + word(sum31) + payload;
}

inline std::string scidac_description(const std::string& datatype, int bits, int typesize, int datacount) {
    std::ostringstream xml;
    xml << "<scidacRecord><recordtype>0</recordtype><datatype>" << datatype << "</datatype><precision>"
        << (bits == 32 ? 'F' : 'D') << "</precision><colors>3</colors><typesize>" << typesize
        << "</typesize><datacount>" << datacount << "</datacount></scidacRecord>" << '\0';
    return xml.str();
}

/// The bodies of a SciDAC file's records. The payload and checksum are those of ILDG.
struct ScidacRecords {
    std::string extents = "<scidacFile><spacetime>4</spacetime><dims>";
    std::string description;
    std::string data;
    std::string checksum;
    std::size_t site_bytes;

    explicit ScidacRecords(const reference::Field& field, int bits = 64)
        : description{scidac_description("Links", bits, 18 * bits / 8, 4)}, site_bytes{9UL * bits} {
        const IldgRecords ildg{field, bits};
        data = ildg.data;
        checksum = ildg.checksum;
        for (const int extent : field.extents) extents += std::to_string(extent) + ' ';
        extents += std::string{"</dims><volfmt>0</volfmt></scidacFile>"} + '\0';
    }

    [[nodiscard]] std::string head() const {
        return lime_record("scidac-private-file-xml", extents) + lime_record("scidac-file-xml", "any text");
    }

    [[nodiscard]] std::string body() const {
        return lime_record("scidac-private-record-xml", description) + lime_record("scidac-record-xml", "any text") +
               lime_record("scidac-binary-data", data) +
               (checksum.empty() ? "" : lime_record("scidac-checksum", checksum));
    }

    [[nodiscard]] std::string file() const { return head() + body(); }

    /// One file of a partfile set. Only the first has the XML records.
    [[nodiscard]] std::string volume(const Sites& sites, bool first, int entry_bytes = 4) const {
        ScidacRecords part = *this;
        part.extents.replace(extents.find("<volfmt>0"), 9, "<volfmt>2");
        part.data.clear();
        std::string list;
        for (const int site : sites) {
            list += integer_bytes(site, entry_bytes);
            part.data += data.substr(site * site_bytes, site_bytes);
        }
        list = lime_record("scidac-sitelist", list);
        return first ? lime_record("scidac-private-file-xml", part.extents) + list + part.body()
                     : list + lime_record("scidac-binary-data", part.data);
    }
};

/// SciDAC as Grid's checkpoints have it: the extents are in a record of Grid's own, and the payload has ILDG's name.
inline std::string grid_checkpoint(const reference::Field& field, int bits = 64) {
    const ScidacRecords records{field, bits};
    std::string format = "<FieldMetaData>\n  <nd>4</nd>\n  <dimension>\n";
    for (const int extent : field.extents) format += "    <elem>" + std::to_string(extent) + "</elem>\n";
    return lime_record("grid-format", format + "  </dimension>\n</FieldMetaData>\n") +
           lime_record("scidac-private-record-xml", records.description) +
           lime_record("ildg-binary-data", records.data) + lime_record("FieldNormMetaData", "<FieldNormMetaData/>") +
           lime_record("scidac-checksum", records.checksum);
}
