// A gauge configuration on disk, in any of the formats.
#pragma once

#include <filesystem>
#include <optional>

#include "common/ranks.hpp"
#include "lattice_qcd/files/header.hpp"
#include "lattice_qcd/gauge_field.hpp"
#include "lattice_qcd/measure.hpp"

namespace qcd {

/// Its members throw `std::runtime_error` with the cause of a refusal.
class GaugeFile {
public:
    /// Tells the format by content, reads the header, and checks that the payload has the size that it claims.
    /// `given` is the lattice of a file that states none. A file that states one must agree with it.
    explicit GaugeFile(const std::filesystem::path& path, const std::optional<Lattice>& given = {});

    [[nodiscard]] const Header& header() const { return header_; }
    [[nodiscard]] const Lattice& lattice() const { return header_.lattice; }
    [[nodiscard]] bool has_checksum() const { return header_.checksum.has_value(); }

    /// Streams the links of a rank's own sites to its field, a few megabytes at a time, and verifies the checksum.
    /// All ranks call it together.
    void read(GaugeField& field, program::Ranks& ranks) const;

    /// Requires that `measured` is finite, and holds it against the header, allowing for the header's digits and for a
    /// writer that measured in float.
    void require_agreement(const Observables& measured) const;

private:
    Header header_;
};

}  // namespace qcd
