// Parses the flag that chooses a transport.
#include "common/transport.hpp"

#include <string>
#include <string_view>

namespace program {

const char* const transport_flag_help =
    "  --transport mpi|nccl             of sums and halos between ranks: mpi, the default, goes by way\n"
    "                                   of the host, and nccl from GPU to GPU\n";

Flag transport_flag(Transport& transport) {
    return {"transport", [&transport](std::string_view value) {
                if (value != "mpi" && value != "nccl")
                    throw UsageError{std::string{"--transport takes mpi or nccl, not '"}.append(value) + "'"};
                transport = value == "mpi" ? Transport::mpi : Transport::nccl;
            }};
}

}  // namespace program
