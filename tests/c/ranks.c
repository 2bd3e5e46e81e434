// The C API over real MPI ranks, on each back end, against sums in closed form.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sumac/sumac_mpi.h>
#ifdef SUMAC_WITH_NCCL
#include <sumac/sumac_nccl_mpi.h>
#endif

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == SUMAC_SUCCESS)
#ifdef SUMAC_MPI_STANDARD_ABI
#define MPI_Comm_c2f MPI_Comm_toint
#endif

enum { MOST_RANKS = 16 };

static void expect(int holds, const char* words, int line) {
    if (holds) return;
    fprintf(stderr, "ranks.c:%d: %s is false; the last error is: %s\n", line, words, sumac_last_error());
    exit(EXIT_FAILURE);
}

static int refused(sumac_status status, const char* words) {
    return status == SUMAC_INVALID_ARGUMENT && strstr(sumac_last_error(), words) != NULL;
}

static sumac_status collect(sumac_future* future, void* results, int64_t bytes) {
    const sumac_status status = sumac_future_get(future, results, bytes);
    OK(sumac_future_free(future));
    return status;
}

static int fails_on(int culprit, int rank, sumac_status status, sumac_future* future) {
    if (status == SUMAC_SUCCESS) status = collect(future, NULL, 0);
    return status == (rank == culprit ? SUMAC_INVALID_ARGUMENT : SUMAC_RANK_ERROR);
}

// Rank r holds 2r + 1 and 2r + 2, so the ranks together hold 1 to n.
static void test_reducer(sumac_reducer* reducer, int rank, int ranks) {
    const double n = 2 * ranks;
    const double mine[] = {(2 * rank) + 1, (2 * rank) + 2};
    sumac_buffer* buffer = NULL;
    sumac_vector x;
    OK(sumac_buffer_create(reducer, 2, SUMAC_DOUBLE, &buffer));
    OK(sumac_buffer_copy_from(buffer, sumac_vector_of(mine, 2, SUMAC_DOUBLE), 0));
    OK(sumac_buffer_vector(buffer, &x));

    int32_t figure = -1;
    EXPECT(sumac_reducer_rank(reducer, &figure) == SUMAC_SUCCESS && figure == rank);
    EXPECT(sumac_reducer_ranks(reducer, &figure) == SUMAC_SUCCESS && figure == ranks);

    // The first rank may block in MPI while the others wait for the sum.
    sumac_future* future = NULL;
    double sum = 0;
    OK(sumac_sum(reducer, x, NULL, &future));
    if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
    OK(collect(future, &sum, sizeof sum));
    if (rank != 0) MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(sum == n * (n + 1) / 2);

    sumac_reducer* local = NULL;
    OK(sumac_reducer_local(reducer, &local));
    if (rank == 1) {
        OK(sumac_sum(local, x, NULL, &future));
        EXPECT(collect(future, &sum, sizeof sum) == SUMAC_SUCCESS && sum == 3 + 4);
    }

    sumac_argmax_abs_result greatest;
    EXPECT(refused(sumac_argmax_abs(reducer, x, NULL, &future), "use sumac_argmax_abs_offset"));
    OK(sumac_argmax_abs_offset(reducer, x, INT64_C(2) * rank, NULL, &future));
    OK(collect(future, &greatest, sizeof greatest));
    EXPECT(greatest.value == n && greatest.index == n - 1);

    const sumac_grid field = {.data = x.data, .type = x.type, .axes = 2, .extents = {2, 1}};
    double slices[2 * MOST_RANKS];
    OK(sumac_slice_sums_slab(reducer, &field, 0, INT64_C(2) * rank, INT64_C(2) * ranks, NULL, &future));
    OK(collect(future, slices, (int64_t)sizeof(double) * 2 * ranks));
    for (int k = 0; k < 2 * ranks; ++k) EXPECT(slices[k] == k + 1);

    sumac_status status = sumac_dot(reducer, x, sumac_vector_of(x.data, rank == 1 ? 1 : 2, x.type), NULL, &future);
    EXPECT(fails_on(1, rank, status, future));
    EXPECT(strncmp(sumac_last_error(), "sumac_dot: ", strlen("sumac_dot: ")) == 0);

    // A null struct, a bad type and bad options are refused before the call's size is known.
    const sumac_call_options reserved = {.reserved = {rank == 1}};
    status = sumac_slice_sums(reducer, rank == 1 ? NULL : &field, 0, NULL, &future);
    EXPECT(fails_on(1, rank, status, future));
    status = sumac_sum(reducer, sumac_vector_of(x.data, 2, rank == 0 ? 99 : x.type), NULL, &future);
    EXPECT(fails_on(0, rank, status, future));
    status = sumac_max(reducer, x, &reserved, &future);
    EXPECT(fails_on(1, rank, status, future));

    const sumac_call_options into_first = {.accuracy = SUMAC_ACCURACY_EXACT, .into = x.data, .into_bytes = sizeof sum};
    OK(sumac_norm_squared(reducer, x, &into_first, NULL));
    OK(sumac_buffer_copy_to(buffer, sumac_vector_of(&sum, 1, SUMAC_DOUBLE), 0));
    EXPECT(sum == n * (n + 1) * ((2 * n) + 1) / 6);

    OK(sumac_min(reducer, sumac_vector_of((double*)x.data + 1, 1, x.type), NULL, &future));
    OK(sumac_reducer_free(reducer));
    EXPECT(collect(future, &sum, sizeof sum) == SUMAC_SUCCESS && sum == 2);
    OK(sumac_buffer_free(buffer));
}

static void test_refused_creation(int rank,
                                  sumac_status (*create)(MPI_Comm, const sumac_reducer_options*, sumac_reducer**),
                                  sumac_reducer_options good) {
    sumac_reducer_options bad[] = {good, good, good, good, good};
    bad[0].backend = 7;
    bad[1].accuracy = 7;
    bad[2].completion = 7;
    bad[3].reserved[0] = 7;
    for (int k = 0; k < 5; ++k) {
        sumac_reducer* reducer = NULL;
        const sumac_status status =
            create(MPI_COMM_WORLD, rank == 1 ? &bad[k] : &good, rank == 1 && k == 4 ? NULL : &reducer);
        EXPECT(status == (rank == 1 ? SUMAC_INVALID_ARGUMENT : SUMAC_RANK_ERROR) && reducer == NULL);
    }
}

int main(int argc, char** argv) {
    sumac_reducer* reducer = NULL;
    EXPECT(refused(sumac_mpi_reducer_create(MPI_COMM_WORLD, NULL, &reducer), "MPI_Init has not been called"));
    EXPECT(refused(sumac_mpi_reducer_create_fortran(0, NULL, &reducer), "MPI_Init has not been called"));
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    EXPECT(ranks >= 2 && ranks <= MOST_RANKS);
    EXPECT(refused(sumac_mpi_reducer_create(MPI_COMM_NULL, NULL, &reducer), "MPI_COMM_NULL"));
    EXPECT(refused(sumac_mpi_reducer_create(MPI_COMM_WORLD, NULL, NULL), "reducer is a null pointer"));
#ifdef OPEN_MPI
    EXPECT(refused(sumac_mpi_reducer_create_fortran(-7, NULL, &reducer), "comm is -7"));
#endif

    const char* const required = getenv("SUMAC_REQUIRE_GPU");
    EXPECT(sumac_cuda_available() || required == NULL || strcmp(required, "1") != 0);
    for (int on_gpu = 0; on_gpu <= sumac_cuda_available(); ++on_gpu) {
        const sumac_reducer_options options = {.backend = on_gpu ? SUMAC_BACKEND_CUDA : SUMAC_BACKEND_CPU};
        OK(sumac_mpi_reducer_create(MPI_COMM_WORLD, &options, &reducer));
        test_reducer(reducer, rank, ranks);
        OK(sumac_mpi_reducer_create_fortran(MPI_Comm_c2f(MPI_COMM_WORLD), &options, &reducer));
        test_reducer(reducer, rank, ranks);
        test_refused_creation(rank, sumac_mpi_reducer_create, options);
    }
    const sumac_reducer_options no_time = {.deadline = -1};
    EXPECT(refused(sumac_mpi_reducer_create(MPI_COMM_WORLD, &no_time, &reducer), "the deadline is -1 s"));
#ifdef SUMAC_WITH_NCCL
    if (sumac_cuda_available()) {
        const sumac_reducer_options options = {.backend = SUMAC_BACKEND_CUDA, .deadline = 60};
        OK(sumac_nccl_reducer_create_mpi(MPI_COMM_WORLD, &options, &reducer));
        test_reducer(reducer, rank, ranks);
        test_refused_creation(rank, sumac_nccl_reducer_create_mpi, options);
    }
#endif
    MPI_Finalize();
    return EXIT_SUCCESS;
}
