// Compares a payload's checksum with the one that its file states.
#include "lattice_qcd/files/checksum.hpp"

#include <numeric>
#include <sstream>
#include <stdexcept>

namespace qcd {

void Checksum::verify(std::span<const Sums> parts) const {
    const Sums whole = std::accumulate(parts.begin(), parts.end(), Sums{}, join);
    for (std::size_t i = 0; i < whole.size(); ++i) {
        if (whole[i] == stated[i]) continue;
        std::ostringstream message;
        message << std::hex << "the payload's " << names[i] << " is " << whole[i] << ", and the file says "
                << stated[i];
        throw std::runtime_error{message.str()};
    }
}

}  // namespace qcd
