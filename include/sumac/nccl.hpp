// Makes a GPU reducer's calls global through NCCL, with no step on the host. Link `sumac::nccl`.
#pragma once

#include <memory>

#include <nccl.h>

#include <sumac/communicator.hpp>

namespace sumac::nccl {

/// For `ReducerOptions::communicator`, on the GPU of `comm`. Each reducer makes a copy of its own with one collective
/// on `comm`, so all its ranks make that reducer together, and may destroy `comm` afterwards. Sumac never aborts
/// `comm`.
std::shared_ptr<Communicator> communicator(ncclComm_t comm);

/// The same for the ranks of another transport, each on the GPU that is current when it calls this.
std::shared_ptr<Communicator> communicator(std::shared_ptr<Communicator> ranks);

}  // namespace sumac::nccl
