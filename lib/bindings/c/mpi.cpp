// Makes the C API's reducers that have a communicator.
#include <sumac/sumac_mpi.h>

#include <sumac/mpi.hpp>

#include "bindings/c/handles.hpp"
#include "bindings/c/status.hpp"

using namespace sumac::c;

namespace {

/// Converting a handle while MPI is not running would abort. `communicator` refuses that state whatever it is given.
MPI_Comm from_fortran(sumac_mpi_fint handle) {
    int begun = 0;
    int ended = 0;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    if (begun == 0 || ended != 0) return MPI_COMM_NULL;
#ifdef SUMAC_MPI_STANDARD_ABI
    MPI_Comm comm = MPI_Comm_fromint(handle);
#else
    MPI_Comm comm = MPI_Comm_f2c(handle);
#endif
    if (comm == MPI_Comm{}) refuse("comm is ", handle, ", which is not the Fortran handle of a communicator");
    return comm;
}

}  // namespace

sumac_status sumac_mpi_reducer_create(MPI_Comm comm, const sumac_reducer_options* options, sumac_reducer** reducer) {
    return create_reducer(__func__, options, reducer, [&] {
        if (comm == MPI_Comm{}) refuse("comm is null");
        return sumac::mpi::communicator(comm);
    });
}

sumac_status sumac_mpi_reducer_create_fortran(sumac_mpi_fint comm, const sumac_reducer_options* options,
                                              sumac_reducer** reducer) {
    return create_reducer(__func__, options, reducer, [&] { return sumac::mpi::communicator(from_fortran(comm)); });
}
