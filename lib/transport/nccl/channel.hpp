// A reducer's own NCCL communicator.
#pragma once

#include <memory>
#include <optional>

#include <nccl.h>

#include <sumac/communicator.hpp>

#include "transport/nccl/calls.hpp"

namespace sumac::nccl {

/// All ranks call it together, with the same `id`. One that is alone passes none, and starts NCCL only if it is used.
std::unique_ptr<Channel> open_channel(const std::optional<ncclUniqueId>& id, int rank, int ranks, int device,
                                      Seconds deadline);

}  // namespace sumac::nccl
