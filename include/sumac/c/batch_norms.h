// The calls of blas.h that `sumac_fuse` cannot make, on batches. Each gives its usual result for one member after
// another.
#ifndef SUMAC_C_BATCH_NORMS_H
#define SUMAC_C_BATCH_NORMS_H

#include <stdint.h>

#include <sumac/c/fuse.h>

#ifdef __cplusplus
extern "C" {
#endif

/// `sumac_norm` of each member.
sumac_status sumac_batch_norm(sumac_reducer* reducer, sumac_symbol x, const sumac_call_options* options,
                              sumac_future** future);

/// `sumac_norm1` of each member.
sumac_status sumac_batch_norm1(sumac_reducer* reducer, sumac_symbol x, const sumac_call_options* options,
                               sumac_future** future);

/// `sumac_weighted_norm_squared` of each member.
sumac_status sumac_batch_weighted_norm_squared(sumac_reducer* reducer, sumac_symbol x, sumac_symbol weights,
                                               const sumac_call_options* options, sumac_future** future);

/// `sumac_weighted_norm_squared_masked` of each member.
sumac_status sumac_batch_weighted_norm_squared_masked(sumac_reducer* reducer, sumac_symbol x, sumac_symbol weights,
                                                      sumac_symbol mask, const sumac_call_options* options,
                                                      sumac_future** future);

/// `sumac_max_abs` of each member.
sumac_status sumac_batch_max_abs(sumac_reducer* reducer, sumac_symbol x, const sumac_call_options* options,
                                 sumac_future** future);

/// `sumac_argmax_abs_offset` of each member.
sumac_status sumac_batch_argmax_abs(sumac_reducer* reducer, sumac_symbol x, int64_t first,
                                    const sumac_call_options* options, sumac_future** future);

/// `sumac_max_deviation` of each member.
sumac_status sumac_batch_max_deviation(sumac_reducer* reducer, sumac_symbol x, sumac_symbol y,
                                       const sumac_call_options* options, sumac_future** future);

/// `sumac_min` of each member.
sumac_status sumac_batch_min(sumac_reducer* reducer, sumac_symbol x, const sumac_call_options* options,
                             sumac_future** future);

/// `sumac_max` of each member.
sumac_status sumac_batch_max(sumac_reducer* reducer, sumac_symbol x, const sumac_call_options* options,
                             sumac_future** future);

/// `sumac_heavy_quark_residual` of each member.
sumac_status sumac_batch_heavy_quark_residual(sumac_reducer* reducer, sumac_symbol x, sumac_symbol r, int64_t site_size,
                                              const sumac_call_options* options, sumac_future** future);

#ifdef __cplusplus
}
#endif

#endif
