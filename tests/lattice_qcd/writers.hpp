// Writes a reference field as the bytes of a NERSC or ILDG file.
#pragma once

#include <bit>
#include <cstdint>
#include <iomanip>
#include <sstream>
#include <string>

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

    explicit IldgRecords(const reference::Field& field, int bits = 64) : data{Payload{field, {.bits = bits}}.bytes} {
        std::ostringstream xml;
        xml << R"(<?xml version="1.0"?><ildgFormat xmlns="http://www.lqcd.org/ildg"><field>su3gauge</field><precision>)"
            << bits << "</precision>";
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
