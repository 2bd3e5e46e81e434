// Takes the place of the ILDG and SciDAC reader in a build without zlib or libxml2.
#include <stdexcept>

#include "lattice_qcd/files/formats.hpp"

namespace qcd {

Header read_lime_header(Input& /*input*/, const std::optional<Lattice>& /*given*/) {
    throw std::runtime_error{"this build cannot read ILDG or SciDAC files; install zlib and libxml2, and build again"};
}

}  // namespace qcd
