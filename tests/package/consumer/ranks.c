// A dot over three ranks, each of which has one element.
#include <sumac/sumac_mpi.h>

#include "show_dot.h"

static int run(sumac_backend backend, const char* name, int rank) {
    const double value = rank + 1;
    const sumac_reducer_options options = {.backend = backend};
    sumac_reducer* reducer = NULL;
    return sumac_mpi_reducer_create(MPI_COMM_WORLD, &options, &reducer) ||
           show_dot(reducer, rank == 0 ? name : NULL, &value, 1);
}

int main(void) {
    int rank = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int failed =
        run(SUMAC_BACKEND_CPU, "cpu", rank) || (sumac_cuda_available() && run(SUMAC_BACKEND_CUDA, "cuda", rank));
    MPI_Finalize();
    return failed;
}
