// Stands in for NCCL in a build without it.
#include <stdexcept>

#include "common/transport.hpp"

namespace program {

std::unique_ptr<DeviceTransport> open_nccl(Ranks& /*ranks*/) {
    throw std::runtime_error{"--transport nccl needs NCCL, and this program was built without it"};
}

}  // namespace program
