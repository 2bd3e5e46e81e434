// Reducers, their futures and buffers, and the options of a call.
#ifndef SUMAC_C_REDUCER_H
#define SUMAC_C_REDUCER_H

#include <stdint.h>

#include <sumac/c/arrays.h>
#include <sumac/c/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Owns all that calls on one back end and stream need. One thread uses it, with its futures, at a time.
typedef struct sumac_reducer sumac_reducer;

/// A call's result, which may still be on its way. It may be freed unread, and may outlive its reducer.
typedef struct sumac_future sumac_future;

/// An array in a back end's memory. It may outlive its reducer, but not its stream.
typedef struct sumac_buffer sumac_buffer;

typedef int32_t sumac_backend;
enum {
    SUMAC_BACKEND_CPU = 0,  ///< A call finishes before it returns.
    SUMAC_BACKEND_CUDA = 1  ///< A call returns once its kernel is queued.
};

/// What a floating-point sum accumulates in.
typedef int32_t sumac_accuracy;
enum {
    SUMAC_ACCURACY_DEFAULT = 0,           ///< For a call, its reducer's. For a reducer, double.
    SUMAC_ACCURACY_DOUBLE_PRECISION = 1,  ///< One double, for float terms too.
    SUMAC_ACCURACY_DOUBLE_DOUBLE = 2,     ///< Two doubles; products keep their error term.
    SUMAC_ACCURACY_EXACT = 3              ///< Rounded once: the same bits in any order, on any processor.
};

/// How a GPU result reaches the host.
typedef int32_t sumac_completion;
enum {
    SUMAC_COMPLETION_ATOMIC = 0,  ///< The host polls mapped memory. The result can arrive before its kernel has ended.
    SUMAC_COMPLETION_EVENT = 1    ///< The host polls a CUDA event.
};

/// All zero, or a null pointer to it, means the CPU with its defaults.
typedef struct sumac_reducer_options {
    sumac_backend backend;
    sumac_accuracy accuracy;
    sumac_completion completion;
    int32_t threads;  ///< For the CPU: at most 1024, or 0 for OMP_NUM_THREADS or else all cores.
    void* stream;     ///< For CUDA: a `cudaStream_t` that outlives the reducer, or null for the legacy default stream.
    double deadline;  ///< The seconds that a global call waits for a silent rank: 0 for 30 minutes, or INFINITY.
    int64_t reserved[3];  ///< Zero.
} sumac_reducer_options;

/// All zero, or a null pointer to it, means the reducer's accuracy and a rounded result in the future.
typedef struct sumac_call_options {
    sumac_accuracy accuracy;  ///< It changes no extreme and no integer.
    int32_t unrounded;        ///< Non-zero asks a sum or dot for a `sumac_double_double` or a `sumac_exact_sum`.
    void* into;               ///< Stores the results here, in the back end's memory, for later work on the stream.
    int64_t into_bytes;       ///< Exactly their size. With `into`, the call's `future` may be null.
    int64_t also_to_host;     ///< Non-zero gives the future the results as well as `into`.
    int64_t reserved[3];      ///< Zero.
} sumac_call_options;

/// 1 if this process has a CUDA driver and a GPU, else 0.
int32_t sumac_cuda_available(void);

/// Makes a reducer. Like every call that gives a handle, it sets that to null if it fails.
sumac_status sumac_reducer_create(const sumac_reducer_options* options, sumac_reducer** reducer);

/// Waits for the calls in flight, so that their futures keep their results. Freeing null does nothing.
sumac_status sumac_reducer_free(sumac_reducer* reducer);

/// Waits until all work on the reducer's stream has ended.
sumac_status sumac_reducer_synchronize(sumac_reducer* reducer);

/// Loads Sumac's kernels. CUDA otherwise loads each at its first launch, which then waits for all running kernels.
sumac_status sumac_reducer_load_kernels(sumac_reducer* reducer);

/// Moves the collectives in flight along, without waiting. No program needs it to be right.
sumac_status sumac_reducer_flush(sumac_reducer* reducer);

/// This rank's number, and how many there are: 0 and 1 without a communicator.
sumac_status sumac_reducer_rank(sumac_reducer* reducer, int32_t* rank);
sumac_status sumac_reducer_ranks(sumac_reducer* reducer, int32_t* ranks);

/// Gives this reducer without its communicator: calls on `local` share the stream, and stay on this rank. It is freed
/// with `reducer`, and cannot be freed itself.
sumac_status sumac_reducer_local(sumac_reducer* reducer, sumac_reducer** local);

/// Sets `ready` to 1 if `sumac_future_get` would return at once, with a result or an error, and else to 0.
sumac_status sumac_future_ready(sumac_future* future, int32_t* ready);

/// The same, after polling for up to `seconds`.
sumac_status sumac_future_wait_for(sumac_future* future, double seconds, int32_t* ready);

/// Polls until the call has ended, and copies its results to the host or returns its error. It may be called again.
/// `bytes` is exactly their size. With null and 0 it only waits, which is all that it can do after an `into` alone.
sumac_status sumac_future_get(sumac_future* future, void* results, int64_t bytes);

/// Drops the result or the error, without waiting. Freeing null does nothing.
sumac_status sumac_future_free(sumac_future* future);

/// Makes `size` elements of zero bytes, on the reducer's back end.
sumac_status sumac_buffer_create(sumac_reducer* reducer, int64_t size, sumac_type type, sumac_buffer** buffer);

/// Freeing null does nothing.
sumac_status sumac_buffer_free(sumac_buffer* buffer);

/// Describes all of the buffer. On CUDA, the data is a device pointer.
sumac_status sumac_buffer_vector(sumac_buffer* buffer, sumac_vector* vector);

/// Overwrites the elements from `offset` on with `values`, of the buffer's type. It waits for the stream.
sumac_status sumac_buffer_copy_from(sumac_buffer* buffer, sumac_vector values, int64_t offset);

/// Fills `values`, of the buffer's type, with the elements from `offset` on. It waits for the stream.
sumac_status sumac_buffer_copy_to(const sumac_buffer* buffer, sumac_vector values, int64_t offset);

#ifdef __cplusplus
}
#endif

#endif
