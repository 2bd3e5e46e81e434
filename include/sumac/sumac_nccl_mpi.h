// Makes a C reducer's calls global through NCCL, over MPI's ranks. Link `sumac::nccl` and `sumac::mpi`.
#ifndef SUMAC_SUMAC_NCCL_MPI_H
#define SUMAC_SUMAC_NCCL_MPI_H

#include <sumac/sumac_mpi.h>
#include <sumac/sumac_nccl.h>

// NOLINTBEGIN(modernize-use-nullptr)

/// `sumac_nccl_reducer_create` over the ranks of `comm`, each on its current GPU. It is inline so that neither library
/// needs the other.
static inline sumac_status sumac_nccl_reducer_create_mpi(MPI_Comm comm, const sumac_reducer_options* options,
                                                         sumac_reducer** reducer) {
    sumac_reducer* ranks = 0;
    sumac_status status = sumac_mpi_reducer_create(comm, 0, &ranks);
    if (reducer != 0) *reducer = 0;
    if (status == SUMAC_SUCCESS) status = sumac_nccl_reducer_create_over(ranks, options, reducer);
    sumac_reducer_free(ranks);
    return status;
}

// NOLINTEND(modernize-use-nullptr)

#endif
