// Many sums at once: block dots and their updates, slices, segments, keys and images.
//
// A floating-point sum is a double, or a complex double if its terms are complex. A matrix is stored row after row.
#ifndef SUMAC_C_MANY_H
#define SUMAC_C_MANY_H

#include <stdint.h>

#include <sumac/c/arrays.h>
#include <sumac/c/reducer.h>
#include <sumac/c/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The dot of xs[i] with ys[j], as element (i, j) of a matrix. A list is an array on the host, of up to 4096 vectors of
/// one size and type, and a call has up to 2^20 pairs.
sumac_status sumac_block_dot(sumac_reducer* reducer, const sumac_vector* xs, int64_t x_count, const sumac_vector* ys,
                             int64_t y_count, const sumac_call_options* options, sumac_future** future);

/// The block dot of a list with itself, from one triangle, so that it is exactly Hermitian.
sumac_status sumac_gram(sumac_reducer* reducer, const sumac_vector* xs, int64_t x_count,
                        const sumac_call_options* options, sumac_future** future);

/// ys[j] += Σ a(i, j) xs[i]. The matrix is on the host, of doubles or complex doubles, and is free again on return.
/// The ys are different vectors. One that is among the xs is read before it is written.
sumac_status sumac_block_axpy(sumac_reducer* reducer, sumac_vector a, const sumac_vector* xs, int64_t x_count,
                              const sumac_vector* ys, int64_t y_count);

/// The same for `sumac_resident` of a whole matrix, as `sumac_block_dot` leaves it in an `into`, or for its negative.
sumac_status sumac_block_axpy_resident(sumac_reducer* reducer, sumac_coefficient a, const sumac_vector* xs,
                                       int64_t x_count, const sumac_vector* ys, int64_t y_count);

/// Sums each slice across `axis`, as a matrix of slices by components. The field's last axis is the components
/// of a site, even if there is only one.
sumac_status sumac_slice_sums(sumac_reducer* reducer, const sumac_grid* field, int32_t axis,
                              const sumac_call_options* options, sumac_future** future);

/// The same for a lattice that the ranks split along `axis`. It has `whole` slices, and this rank's start at `first`.
/// Every rank gets the sums of them all.
sumac_status sumac_slice_sums_slab(sumac_reducer* reducer, const sumac_grid* field, int32_t axis, int64_t first,
                                   int64_t whole, const sumac_call_options* options, sumac_future** future);

/// The sum of the values from each offset up to the next, so one result fewer than there are offsets. Those are
/// integers of 32 or 64 bits in the back end's memory. If one falls, or leaves the values, the call or its future
/// fails.
sumac_status sumac_segmented_sums(sumac_reducer* reducer, sumac_vector values, sumac_vector offsets,
                                  const sumac_call_options* options, sumac_future** future);

/// The exact sum of the values for each key below `count`. The keys are integers of 32 or 64 bits in the back end's
/// memory, one for each value. If one is out of range, the call or its future fails.
sumac_status sumac_keyed_sums(sumac_reducer* reducer, sumac_vector values, sumac_vector keys, int64_t count,
                              const sumac_call_options* options, sumac_future** future);

typedef struct sumac_image_sums_result {
    uint64_t word_sum;        ///< Of the pixels as numbers, modulo 2^64.
    uint64_t solid_pixels;    ///< Those whose alpha is above 0.
    uint64_t solid_grey_sum;  ///< Of (r + g + b) / 3 in integers, over the solid pixels.
} sumac_image_sums_result;

/// Those sums of rows by columns of `SUMAC_UINT32`. A pixel has red in its low byte, and alpha in its high one.
sumac_status sumac_image_sums(sumac_reducer* reducer, const sumac_grid* image, const sumac_call_options* options,
                              sumac_future** future);

#ifdef __cplusplus
}
#endif

#endif
