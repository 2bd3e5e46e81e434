// The payload that all formats share: [site][axis][row][column][real, imaginary].
#pragma once

#include <optional>

#include "lattice_qcd/files/header.hpp"
#include "lattice_qcd/gauge_field.hpp"

namespace qcd {

/// Throws `std::runtime_error` unless the volumes together have the size that the lattice needs.
void require_payload_size(const Header& header);

/// Whether most rows of a few sites, from all over the first volume, have a squared norm within the bounds. It tests a
/// guess at the encoding, since a row of an SU(3) matrix has norm 1. The payload must have the right size.
bool most_rows_within(const Header& header, double least, double most);

struct PartSummary {
    Checksum::Sums sums{};
    std::optional<int> not_finite;  // the first site that holds an infinity or NaN
};

/// Streams the links of the own sites of `field` to it, a few megabytes at a time. Throws `std::runtime_error`.
PartSummary read_part(const Header& header, GaugeField& field);

}  // namespace qcd
