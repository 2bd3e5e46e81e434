// The C calls for the norms and extremes of batches.
#include <sumac/c/batch_norms.h>

#include <optional>

#include <sumac/blas/fused.hpp>
#include <sumac/blas/norms.hpp>

#include "bindings/c/arguments.hpp"

using namespace sumac;
using namespace sumac::c;
using namespace sumac::detail;

sumac_status sumac_batch_norm(sumac_reducer* reducer, sumac_symbol x, const sumac_call_options* options,
                              sumac_future** future) {
    return SUMAC_REDUCTION(entry::norm, SUMAC_SYMBOL(x));
}

sumac_status sumac_batch_norm1(sumac_reducer* reducer, sumac_symbol x, const sumac_call_options* options,
                               sumac_future** future) {
    return SUMAC_REDUCTION(entry::norm1, SUMAC_SYMBOL(x));
}

sumac_status sumac_batch_weighted_norm_squared(sumac_reducer* reducer, sumac_symbol x, sumac_symbol weights,
                                               const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::weighted_norm_squared, SUMAC_SYMBOL(x), SUMAC_SYMBOL(weights), std::nullopt);
}

sumac_status sumac_batch_weighted_norm_squared_masked(sumac_reducer* reducer, sumac_symbol x, sumac_symbol weights,
                                                      sumac_symbol mask, const sumac_call_options* options,
                                                      sumac_future** future) {
    return SUMAC_REDUCTION(entry::weighted_norm_squared, SUMAC_SYMBOL(x), SUMAC_SYMBOL(weights), SUMAC_SYMBOL(mask));
}

sumac_status sumac_batch_max_abs(sumac_reducer* reducer, sumac_symbol x, const sumac_call_options* options,
                                 sumac_future** future) {
    return SUMAC_REDUCTION(entry::max_abs, SUMAC_SYMBOL(x));
}

sumac_status sumac_batch_argmax_abs(sumac_reducer* reducer, sumac_symbol x, int64_t first,
                                    const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::argmax_abs, SUMAC_SYMBOL(x), Offset{first});
}

sumac_status sumac_batch_max_deviation(sumac_reducer* reducer, sumac_symbol x, sumac_symbol y,
                                       const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::max_deviation, SUMAC_SYMBOL(x), SUMAC_SYMBOL(y));
}

sumac_status sumac_batch_min(sumac_reducer* reducer, sumac_symbol x, const sumac_call_options* options,
                             sumac_future** future) {
    return SUMAC_REDUCTION(entry::min, SUMAC_SYMBOL(x));
}

sumac_status sumac_batch_max(sumac_reducer* reducer, sumac_symbol x, const sumac_call_options* options,
                             sumac_future** future) {
    return SUMAC_REDUCTION(entry::max, SUMAC_SYMBOL(x));
}

sumac_status sumac_batch_heavy_quark_residual(sumac_reducer* reducer, sumac_symbol x, sumac_symbol r, int64_t site_size,
                                              const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::heavy_quark_residual, SUMAC_SYMBOL(x), SUMAC_SYMBOL(r), site_size);
}
