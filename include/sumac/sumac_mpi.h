// Makes a C reducer's calls global over MPI ranks. Link `sumac::mpi`, or `sumac-mpi` from pkg-config.
#ifndef SUMAC_SUMAC_MPI_H
#define SUMAC_SUMAC_MPI_H

#include <mpi.h>

// Only an installation has this.
#if __has_include("built_for/mpi.h")
#include "built_for/mpi.h"
#endif

#include <sumac/sumac.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A Fortran handle. The standard ABI of MPI 5 has no `MPI_Fint`, and gives handles as an `int`.
#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION > 0
#define SUMAC_MPI_STANDARD_ABI 1
typedef int sumac_mpi_fint;
#else
typedef MPI_Fint sumac_mpi_fint;
#endif

/// Makes a reducer whose reductions are global over the intracommunicator `comm`, which it duplicates. All its ranks
/// call this together, and then make the same reductions in the same order. Every rank gets each result.
sumac_status sumac_mpi_reducer_create(MPI_Comm comm, const sumac_reducer_options* options, sumac_reducer** reducer);

/// The same for a Fortran handle: an `integer`, or the `MPI_VAL` of a `type(MPI_Comm)`.
sumac_status sumac_mpi_reducer_create_fortran(sumac_mpi_fint comm, const sumac_reducer_options* options,
                                              sumac_reducer** reducer);

#ifdef __cplusplus
}
#endif

#endif
