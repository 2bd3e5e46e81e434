// Makes a GPU reducer's calls global through NCCL, over MPI's ranks. Link `sumac::nccl` and `sumac::mpi`.
#pragma once

#include <memory>

#include <sumac/mpi.hpp>
#include <sumac/nccl.hpp>

namespace sumac::nccl {

/// Each rank takes the GPU that is current when it calls this. MPI serves only to make each reducer.
inline std::shared_ptr<Communicator> communicator(MPI_Comm comm) {
    return communicator(mpi::communicator(comm));
}

}  // namespace sumac::nccl
