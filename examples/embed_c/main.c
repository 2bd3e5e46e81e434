// Solves a Poisson problem by conjugate gradients from C, on the GPU if there is one.
#include <stdio.h>
#include <stdlib.h>

#include <sumac/sumac.h>

enum { SIDE = 64, MOST_ITERATIONS = 1000 };
enum { SOLUTION, X, R, P, AP, VECTORS };

static void check(sumac_status status) {
    if (status == SUMAC_SUCCESS) return;
    fprintf(stderr, "%s\n", sumac_last_error());
    exit(EXIT_FAILURE);
}

static void collect(sumac_future* future, void* result, int64_t bytes) {
    check(sumac_future_get(future, result, bytes));
    check(sumac_future_free(future));
}

// out = -Laplacian(in), with its sums.
static sumac_nine_point_sums_result apply(sumac_reducer* reducer, sumac_vector in, sumac_vector out) {
    const sumac_nine_point_stencil stencil = {
        .centre = 4, .edge = -1, .boundaries = {SUMAC_BOUNDARY_ZERO, SUMAC_BOUNDARY_ZERO}};
    const sumac_grid from = {.data = in.data, .type = in.type, .axes = 2, .extents = {SIDE, SIDE}};
    const sumac_grid to = {.data = out.data, .type = out.type, .axes = 2, .extents = {SIDE, SIDE}};
    sumac_future* future = NULL;
    sumac_nine_point_sums_result sums;
    check(sumac_nine_point_sums(reducer, &stencil, &from, &to, NULL, &future));
    collect(future, &sums, sizeof sums);
    return sums;
}

int main(void) {
    const int32_t on_gpu = sumac_cuda_available();
    // Exact sums give the same iterates on either back end.
    const sumac_reducer_options options = {.backend = on_gpu ? SUMAC_BACKEND_CUDA : SUMAC_BACKEND_CPU,
                                           .accuracy = SUMAC_ACCURACY_EXACT};
    sumac_reducer* reducer = NULL;
    check(sumac_reducer_create(&options, &reducer));

    sumac_buffer* buffers[VECTORS];
    sumac_vector v[VECTORS];
    for (int k = 0; k < VECTORS; ++k) {
        check(sumac_buffer_create(reducer, (int64_t)SIDE * SIDE, SUMAC_DOUBLE, &buffers[k]));
        check(sumac_buffer_vector(buffers[k], &v[k]));
    }

    // The source is made from a known solution. x starts at zero, so it is the first residual too.
    check(sumac_fill(reducer, sumac_real(1), v[SOLUTION]));
    double rr = apply(reducer, v[SOLUTION], v[R]).norm_squared;
    check(sumac_copy(reducer, v[R], v[P]));

    sumac_future* future = NULL;
    int iterations = 0;
    for (const double goal = 1e-24 * rr; rr > goal && iterations < MOST_ITERATIONS; ++iterations) {
        const double alpha = rr / apply(reducer, v[P], v[AP]).dot;
        sumac_cg_step_result step;
        check(sumac_cg_step(reducer, sumac_real(alpha), v[P], v[AP], v[X], v[R], NULL, &future));
        collect(future, &step, sizeof step);
        check(sumac_axpby(reducer, sumac_real(1), v[R], sumac_real(step.r_norm_squared / rr), v[P]));
        rr = step.r_norm_squared;
    }

    double error = 0;
    check(sumac_max_deviation(reducer, v[X], v[SOLUTION], NULL, &future));
    collect(future, &error, sizeof error);
    printf("backend %s\niterations %d\nmax_error %.17g\n", on_gpu ? "cuda" : "cpu", iterations, error);

    for (int k = 0; k < VECTORS; ++k) check(sumac_buffer_free(buffers[k]));
    check(sumac_reducer_free(reducer));
    if (fflush(stdout) == 0 && !ferror(stdout)) return EXIT_SUCCESS;
    fputs("cannot write to standard output\n", stderr);
    return EXIT_FAILURE;
}
