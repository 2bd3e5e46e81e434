// Sums, norms and updates of vectors, each in one pass.
//
// The vectors of a call have one size, and lie in the back end's memory. A result is a
// double unless it says otherwise; a wide one is a complex double if the vectors are complex. An output may be the same
// vector as an input, which is then read first. A partial overlap is refused.
//
// Each call takes any mix of floating-point types, as `sumac_fuse` does.
#ifndef SUMAC_C_BLAS_H
#define SUMAC_C_BLAS_H

#include <stdint.h>

#include <sumac/c/arrays.h>
#include <sumac/c/reducer.h>
#include <sumac/c/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Σ x[i], wide. Integers of 32 or 64 bits give an `int64_t` or a `uint64_t`. Unsigned ones add modulo 2^64, and a
/// signed total that does not fit is `SUMAC_INVALID_ARGUMENT`.
sumac_status sumac_sum(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                       sumac_future** future);

/// Σ conj(x[i]) y[i], wide.
sumac_status sumac_dot(sumac_reducer* reducer, sumac_vector x, sumac_vector y, const sumac_call_options* options,
                       sumac_future** future);

/// Σ x[i] y[i], wide.
sumac_status sumac_unconjugated_dot(sumac_reducer* reducer, sumac_vector x, sumac_vector y,
                                    const sumac_call_options* options, sumac_future** future);

/// The real part of `sumac_dot`.
sumac_status sumac_real_dot(sumac_reducer* reducer, sumac_vector x, sumac_vector y, const sumac_call_options* options,
                            sumac_future** future);

/// Σ |x[i]|².
sumac_status sumac_norm_squared(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                                sumac_future** future);

/// What those five give `unrounded` in `SUMAC_ACCURACY_DOUBLE_DOUBLE`. A complex result is two of them.
typedef struct sumac_double_double {
    double high;
    double low;
} sumac_double_double;

/// The same in `SUMAC_ACCURACY_EXACT`: the true sum, which can be copied as bytes. All zero is the empty sum.
typedef struct sumac_exact_sum {
    int64_t opaque[128];
} sumac_exact_sum;

/// Adds all the terms of `other` to `sum`. Both are on the host.
sumac_status sumac_exact_sum_merge(sumac_exact_sum* sum, const sumac_exact_sum* other);

/// The nearest double, with ties to even.
sumac_status sumac_exact_sum_rounded(const sumac_exact_sum* sum, double* rounded);

/// √Σ |x[i]|². It overflows or underflows only if the norm itself does.
sumac_status sumac_norm(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                        sumac_future** future);

/// Σ |x[i]|. The magnitude of a complex element is its modulus.
sumac_status sumac_norm1(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                         sumac_future** future);

/// Σ |weights[i] x[i]|², for real weights.
sumac_status sumac_weighted_norm_squared(sumac_reducer* reducer, sumac_vector x, sumac_vector weights,
                                         const sumac_call_options* options, sumac_future** future);

/// The same over the i where mask[i] > 0. The mask is real. What it leaves out may be NaN.
sumac_status sumac_weighted_norm_squared_masked(sumac_reducer* reducer, sumac_vector x, sumac_vector weights,
                                                sumac_vector mask, const sumac_call_options* options,
                                                sumac_future** future);

/// The greatest |x[i]|, or 0 if there is none. Any NaN makes an extreme NaN.
sumac_status sumac_max_abs(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                           sumac_future** future);

typedef struct sumac_argmax_abs_result {
    double value;
    int64_t index;  ///< It counts from 0.
} sumac_argmax_abs_result;

/// The greatest |x[i]| and the lowest i that has it, or {0, -1} if there is none.
sumac_status sumac_argmax_abs(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                              sumac_future** future);

/// The same with indices that count from `first`, the global one of x[0]. A call over several ranks needs this form.
sumac_status sumac_argmax_abs_offset(sumac_reducer* reducer, sumac_vector x, int64_t first,
                                     const sumac_call_options* options, sumac_future** future);

/// The greatest |x[i] - y[i]|, or 0 if there is none.
sumac_status sumac_max_deviation(sumac_reducer* reducer, sumac_vector x, sumac_vector y,
                                 const sumac_call_options* options, sumac_future** future);

/// The least element, or the least part of a complex one. It is +inf if there is none.
sumac_status sumac_min(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                       sumac_future** future);

/// The greatest element, or the greatest part of a complex one. It is -inf if there is none.
sumac_status sumac_max(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                       sumac_future** future);

/// x[i] = value. An update has no result, and later work on the reducer's stream sees what it wrote.
sumac_status sumac_fill(sumac_reducer* reducer, sumac_coefficient value, sumac_vector x);

/// y = x.
sumac_status sumac_copy(sumac_reducer* reducer, sumac_vector x, sumac_vector y);

/// x = a x.
sumac_status sumac_scale(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x);

/// y += a x.
sumac_status sumac_axpy(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_vector y);

/// y = a x + b y. A zero coefficient does not hide an infinity or NaN.
sumac_status sumac_axpby(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_coefficient b,
                         sumac_vector y);

/// x += alpha p, and then p = r + beta p. The coefficients are real, and x and p are different vectors.
sumac_status sumac_cg_direction(sumac_reducer* reducer, sumac_coefficient alpha, sumac_coefficient beta, sumac_vector r,
                                sumac_vector p, sumac_vector x);

/// y += a x, and gives |y|².
sumac_status sumac_axpy_norm_squared(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_vector y,
                                     const sumac_call_options* options, sumac_future** future);

/// y = a x + b y, and gives |y|².
sumac_status sumac_axpby_norm_squared(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_coefficient b,
                                      sumac_vector y, const sumac_call_options* options, sumac_future** future);

/// out = x - y, and gives |out|².
sumac_status sumac_subtract_norm_squared(sumac_reducer* reducer, sumac_vector x, sumac_vector y, sumac_vector out,
                                         const sumac_call_options* options, sumac_future** future);

/// y += a x, and gives the dot of z with y, wide. If z is y, it too has the new values.
sumac_status sumac_axpy_dot(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_vector y, sumac_vector z,
                            const sumac_call_options* options, sumac_future** future);

typedef struct sumac_cg_step_result {
    double r_norm_squared;
    double r_dot_change;  ///< Re⟨r_new, r_new - r_old⟩.
} sumac_cg_step_result;

/// x += alpha p and r -= alpha ap. The coefficient is real, and x and r are different vectors.
sumac_status sumac_cg_step(sumac_reducer* reducer, sumac_coefficient alpha, sumac_vector p, sumac_vector ap,
                           sumac_vector x, sumac_vector r, const sumac_call_options* options, sumac_future** future);

typedef struct sumac_dot_with_norms_result {
    double dot;
    double x_norm_squared;
    double y_norm_squared;
} sumac_dot_with_norms_result;

typedef struct sumac_dot_with_norms_complex_result {
    double dot_real;
    double dot_imag;
    double x_norm_squared;
    double y_norm_squared;
} sumac_dot_with_norms_complex_result;

/// The dot of x with y, |x|² and |y|², as the first of those for real vectors and the second for complex ones.
sumac_status sumac_dot_with_norms(sumac_reducer* reducer, sumac_vector x, sumac_vector y,
                                  const sumac_call_options* options, sumac_future** future);

typedef struct sumac_cg_three_sums_result {
    double r_norm_squared;
    double ap_norm_squared;
    double p_dot_ap;  ///< Its real part.
} sumac_cg_three_sums_result;

/// The sums of an iteration of pipelined CG.
sumac_status sumac_cg_three_sums(sumac_reducer* reducer, sumac_vector r, sumac_vector ap, sumac_vector p,
                                 const sumac_call_options* options, sumac_future** future);

typedef struct sumac_cg_four_sums_result {
    double r_norm_squared;
    double ap_norm_squared;
    double p_dot_ap;  ///< Its real part.
    double p_norm_squared;
} sumac_cg_four_sums_result;

/// The same with |p|², which reliable updates need.
sumac_status sumac_cg_four_sums(sumac_reducer* reducer, sumac_vector r, sumac_vector ap, sumac_vector p,
                                const sumac_call_options* options, sumac_future** future);

/// The mean over sites of |r|² / |x|². A site is `site_size` elements, at most 1024; one where |x|² is 0 counts as 1.
sumac_status sumac_heavy_quark_residual(sumac_reducer* reducer, sumac_vector x, sumac_vector r, int64_t site_size,
                                        const sumac_call_options* options, sumac_future** future);

#ifdef __cplusplus
}
#endif

#endif
