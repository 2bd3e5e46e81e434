// A reducer's own copy of an MPI communicator.
#pragma once

#include <chrono>

#include <mpi.h>

namespace sumac::mpi {

/// MPI reuses the context of a freed communicator, so a message that one rank sent and another never received could
/// reach a later one. This is therefore freed only once every rank has said that it left nothing in flight.
class Duplicate {
public:
    /// All ranks call it together. Throws `RankError` if one has not by the deadline.
    Duplicate(MPI_Comm comm, std::chrono::duration<double> deadline);
    Duplicate(const Duplicate&) = delete;
    Duplicate& operator=(const Duplicate&) = delete;
    ~Duplicate() { release(false); }

    /// `MPI_COMM_NULL` once it is released.
    [[nodiscard]] MPI_Comm get() const { return comm_; }

    /// It waits for no other rank. Call it by the start of `MPI_Finalize`, which does.
    void release(bool has_requests) noexcept;

private:
    MPI_Comm comm_ = MPI_COMM_NULL;
    MPI_Comm for_release_ = MPI_COMM_NULL;  // since the ranks may be out of step on the other
};

}  // namespace sumac::mpi
