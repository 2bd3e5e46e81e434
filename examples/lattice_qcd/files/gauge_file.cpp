// Tells a file's format, and holds what is read against what its header states.
#include "lattice_qcd/files/gauge_file.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "lattice_qcd/files/formats.hpp"
#include "lattice_qcd/files/lime.hpp"
#include "lattice_qcd/files/payload.hpp"

namespace qcd {
namespace {

Header read_header(const std::filesystem::path& path, const std::optional<Lattice>& given) {
    Input input{path};
    if (is_lime(input)) return read_lime_header(input, given);
    if (is_milc(input)) return read_milc_header(input);
    if (is_nersc(input)) return read_nersc_header(input);
    throw std::runtime_error{input.size() == 0 ? "the file is empty"
                                               : "this is not a NERSC, ILDG, SciDAC or MILC gauge file"};
}

}  // namespace

GaugeFile::GaugeFile(const std::filesystem::path& path, const std::optional<Lattice>& given)
    : header_{read_header(path, given)} {
    if (given && !std::ranges::equal(given->extent, lattice().extent)) {
        throw std::runtime_error{"--lattice is " + given->name() + ", and the file states its own extents, " +
                                 lattice().name()};
    }
    require_payload_size(header_);
}

void GaugeFile::read(GaugeField& field, program::Ranks& ranks) const {
    PartSummary own;
    ranks.together([&] { own = read_part(header_, field); });
    const std::vector<PartSummary> parts = ranks.gather(std::vector{own});
    ranks.together([&] {
        if (!ranks.is_first()) return;
        std::vector<Checksum::Sums> sums;
        std::vector<int> not_finite;
        for (const PartSummary& part : parts) {
            sums.push_back(part.sums);
            if (part.not_finite) not_finite.push_back(*part.not_finite);
        }
        if (header_.checksum) header_.checksum->verify(sums);
        if (!not_finite.empty())
            throw std::runtime_error{"site " + std::to_string(std::ranges::min(not_finite)) +
                                     " holds an infinity or NaN"};
    });
}

void GaugeFile::require_agreement(const Observables& measured) const {
    for (const double value : {measured.plaquette, measured.plaquette_spatial, measured.plaquette_temporal,
                               measured.link_trace, measured.polyakov.real(), measured.polyakov.imag()}) {
        if (!std::isfinite(value))
            throw std::runtime_error{"the links are so far from SU(3) that a measurement overflows"};
    }
    // Even a writer of 64-bit links may have measured in float. Grid allows as much for the plaquette.
    constexpr double tolerance = 1e-5;
    const auto check = [&](const char* name, const std::optional<Claim>& claim, double value) {
        // A whole digit, because some writers truncate.
        if (!claim || std::abs(value - claim->value) <= claim->last_digit + tolerance) return;
        std::ostringstream message;
        message << std::setprecision(15) << "the " << name << " is " << value << ", and the header says "
                << claim->text;
        throw std::runtime_error{message.str()};
    };
    check("plaquette", header_.plaquette, measured.plaquette);
    check("link trace", header_.link_trace, measured.link_trace);
}

}  // namespace qcd
