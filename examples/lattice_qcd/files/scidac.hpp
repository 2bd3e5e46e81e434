// The XML records that QIO and Grid write around a field. Everything here throws `std::runtime_error`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lattice_qcd/files/header.hpp"
#include "lattice_qcd/files/xml.hpp"

namespace qcd {

/// What a scidac-private-record-xml record says of its field.
class ScidacRecord {
public:
    explicit ScidacRecord(XmlFields fields);

    /// Whether each site has four 3 × 3 matrices. Writers do not agree on `datatype` or `spins`, so the sizes decide.
    [[nodiscard]] bool is_gauge_field() const;

    /// For a gauge field.
    [[nodiscard]] int number_bytes() const;

    /// For a message.
    [[nodiscard]] std::string summary() const;

private:
    XmlFields fields_;
    std::string datatype_;
    std::int64_t typesize_;
    std::int64_t datacount_;
};

/// From the element `name`, which lists the extents along x, y, z and t.
Lattice parse_extents(const XmlFields& fields, const std::string& name);

/// From a scidac-checksum record.
Checksum scidac_checksum(const XmlFields& fields);

}  // namespace qcd
