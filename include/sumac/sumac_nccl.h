// Makes a C reducer's calls global through NCCL. Link `sumac::nccl`, or `sumac-nccl` from pkg-config.
#ifndef SUMAC_SUMAC_NCCL_H
#define SUMAC_SUMAC_NCCL_H

#include <nccl.h>

#include <sumac/sumac.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Makes a reducer whose reductions are global over the ranks of `comm`, which it copies. All its ranks call this
/// together, with `SUMAC_BACKEND_CUDA` and a stream on the GPU of `comm`.
sumac_status sumac_nccl_reducer_create(ncclComm_t comm, const sumac_reducer_options* options, sumac_reducer** reducer);

/// The same over the ranks of another reducer, which may be freed afterwards. Each rank takes its current GPU.
sumac_status sumac_nccl_reducer_create_over(sumac_reducer* ranks, const sumac_reducer_options* options,
                                            sumac_reducer** reducer);

#ifdef __cplusplus
}
#endif

#endif
