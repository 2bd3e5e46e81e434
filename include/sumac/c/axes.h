// Sums, means and dots over any axes of an array with any strides.
//
// There is a result for each index of the axes that are kept, and the last of those runs fastest. The arrays of a call
// have the same number of axes, and an extent of 1 in one of them stands for any.
#ifndef SUMAC_C_AXES_H
#define SUMAC_C_AXES_H

#include <stdint.h>

#include <sumac/c/arrays.h>
#include <sumac/c/reducer.h>
#include <sumac/c/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/// What to sum over, and how to round it.
typedef struct sumac_over {
    const int32_t* axes;  ///< They count from 0, and are on the host.
    int32_t count;
    const sumac_array* mask;  ///< Null, or integers of any size. An element at which it is 0 is left out.
    sumac_type result;        ///< A floating-point type that is complex just if the terms are, or 0 for the usual one.
} sumac_over;

/// The usual result is a double, a complex double, or for integers one of 64 bits with the same sign. Sums and dots of
/// integers also take the one with the other sign.
sumac_status sumac_sum_over(sumac_reducer* reducer, const sumac_array* x, const sumac_over* over,
                            const sumac_call_options* options, sumac_future** future);

/// The same sums, each divided by its number of terms before it is rounded. For integers too, the usual one is a
/// double.
sumac_status sumac_mean_over(sumac_reducer* reducer, const sumac_array* x, const sumac_over* over,
                             const sumac_call_options* options, sumac_future** future);

/// The sums of conj(x) y. The two are both floating-point or both integers, of any types.
sumac_status sumac_dot_over(sumac_reducer* reducer, const sumac_array* x, const sumac_array* y, const sumac_over* over,
                            const sumac_call_options* options, sumac_future** future);

#ifdef __cplusplus
}
#endif

#endif
