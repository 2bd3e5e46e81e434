// A dot on the CPU, and then on a communicator of NCCL's with one rank.
#include <sumac/sumac_nccl.h>

#include "show_dot.h"

int main(void) {
    const double values[] = {1, 2, 3};
    const sumac_reducer_options options = {.backend = SUMAC_BACKEND_CUDA};
    sumac_reducer* reducer = NULL;
    ncclComm_t comm = NULL;
    if (sumac_reducer_create(NULL, &reducer) || show_dot(reducer, "cpu", values, 3)) return 1;
    return sumac_cuda_available() &&
           (ncclCommInitAll(&comm, 1, NULL) || sumac_nccl_reducer_create(comm, &options, &reducer) ||
            show_dot(reducer, "cuda", values, 3) || ncclCommDestroy(comm));
}
