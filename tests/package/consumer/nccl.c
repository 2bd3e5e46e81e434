// A dot on the CPU, and then on a communicator of NCCL's with one rank.
#include <stdio.h>

#include <sumac/sumac_nccl.h>

static int show_dot(sumac_reducer* reducer, const char* name) {
    const double values[] = {1, 2, 3};
    sumac_buffer* buffer = NULL;
    sumac_future* future = NULL;
    sumac_vector x;
    double dot = 0;
    const int failed = sumac_buffer_create(reducer, 3, SUMAC_DOUBLE, &buffer) ||
                       sumac_buffer_copy_from(buffer, sumac_vector_of(values, 3, SUMAC_DOUBLE), 0) ||
                       sumac_buffer_vector(buffer, &x) || sumac_dot(reducer, x, x, NULL, &future) ||
                       sumac_future_get(future, &dot, sizeof dot);
    printf("%s %g%s\n", name, dot, sumac_last_error());
    sumac_future_free(future);
    sumac_buffer_free(buffer);
    sumac_reducer_free(reducer);
    return failed;
}

int main(void) {
    const sumac_reducer_options options = {.backend = SUMAC_BACKEND_CUDA};
    sumac_reducer* reducer = NULL;
    ncclComm_t comm = NULL;
    if (sumac_reducer_create(NULL, &reducer) || show_dot(reducer, "cpu")) return 1;
    return sumac_cuda_available() &&
           (ncclCommInitAll(&comm, 1, NULL) || sumac_nccl_reducer_create(comm, &options, &reducer) ||
            show_dot(reducer, "cuda") || ncclCommDestroy(comm));
}
