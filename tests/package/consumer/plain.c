// A solver's first use of Sumac, from C.
#include <sumac/sumac.h>

#include "show_dot.h"

static int run(sumac_backend backend, const char* name) {
    const double values[] = {1, 2, 3};
    const sumac_reducer_options options = {.backend = backend};
    sumac_reducer* reducer = NULL;
    return sumac_reducer_create(&options, &reducer) || show_dot(reducer, name, values, 3);
}

int main(void) {
    return run(SUMAC_BACKEND_CPU, "cpu") || (sumac_cuda_available() && run(SUMAC_BACKEND_CUDA, "cuda"));
}
