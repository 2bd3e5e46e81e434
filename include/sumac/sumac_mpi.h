// Makes a C reducer's calls global over MPI ranks. Link `sumac::mpi`, or `sumac-mpi` from pkg-config.
#ifndef SUMAC_SUMAC_MPI_H
#define SUMAC_SUMAC_MPI_H

#include <mpi.h>

#include <sumac/sumac.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Makes a reducer whose reductions are global over the intracommunicator `comm`, which it duplicates. All its ranks
/// call this together, and then make the same reductions in the same order. Every rank gets each result.
sumac_status sumac_mpi_reducer_create(MPI_Comm comm, const sumac_reducer_options* options, sumac_reducer** reducer);

/// The same for a Fortran handle: an `integer`, or the `MPI_VAL` of a `type(MPI_Comm)`.
sumac_status sumac_mpi_reducer_create_fortran(MPI_Fint comm, const sumac_reducer_options* options,
                                              sumac_reducer** reducer);

#ifdef __cplusplus
}
#endif

#endif
