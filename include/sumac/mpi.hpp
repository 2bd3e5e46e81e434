// Makes a reducer's calls global over MPI ranks. Link `sumac::mpi`.
#pragma once

#include <memory>

#include <mpi.h>

#include <sumac/communicator.hpp>

namespace sumac::mpi {

/// For `ReducerOptions::communicator`. Each reducer duplicates `comm`, so all its ranks make that reducer together, and
/// may free `comm` afterwards, unless they ask SUNDIALS for it. Throws `InvalidArgument` unless MPI is running and
/// `comm` is an intracommunicator.
std::shared_ptr<Communicator> communicator(MPI_Comm comm);

}  // namespace sumac::mpi
