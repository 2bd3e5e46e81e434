// Takes the place of the ILDG reader in a build without zlib or libxml2.
#include <stdexcept>

#include "lattice_qcd/files/formats.hpp"

namespace qcd {

Header read_ildg_header(Input& /*input*/) {
    throw std::runtime_error{"this build cannot read ILDG files; install zlib and libxml2, and build again"};
}

}  // namespace qcd
