// Makes a reducer's calls global over MPI ranks. Link `sumac::mpi`.
#pragma once

#include <memory>

#include <mpi.h>

// Only an installation has this.
#if __has_include("built_for/mpi.h")
#include "built_for/mpi.h"
#endif

#include <sumac/communicator.hpp>

namespace sumac::mpi {

/// For `ReducerOptions::communicator`. Each reducer duplicates `comm`, so all its ranks make that reducer together, and
/// may free `comm` afterwards. Throws `InvalidArgument` unless MPI is running and `comm` is an intracommunicator.
/// Once `comm` is freed, so do a new reducer and `native_handle()`.
std::shared_ptr<Communicator> communicator(MPI_Comm comm);

}  // namespace sumac::mpi
