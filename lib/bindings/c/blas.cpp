// The C calls on vectors.
#include <sumac/c/blas.h>

#include <bit>
#include <optional>

#include <sumac/blas/fused.hpp>
#include <sumac/blas/norms.hpp>
#include <sumac/blas/sums.hpp>
#include <sumac/blas/updates.hpp>

#include "bindings/c/arguments.hpp"

using namespace sumac;
using namespace sumac::c;
using namespace sumac::detail;

static_assert(sizeof(sumac_double_double) == sizeof(DoubleDouble));
static_assert(sizeof(sumac_argmax_abs_result) == sizeof(Indexed<double>));
static_assert(sizeof(sumac_cg_step_result) == sizeof(CgStepSums));
static_assert(sizeof(sumac_dot_with_norms_result) == sizeof(DotWithNorms<double>));
static_assert(sizeof(sumac_dot_with_norms_complex_result) == sizeof(DotWithNorms<std::complex<double>>));
static_assert(sizeof(sumac_cg_three_sums_result) == sizeof(CgThreeSums));
static_assert(sizeof(sumac_cg_four_sums_result) == sizeof(CgFourSums));

sumac_status sumac_sum(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                       sumac_future** future) {
    return SUMAC_REDUCTION(entry::sum, SUMAC_VECTOR(x));
}

sumac_status sumac_dot(sumac_reducer* reducer, sumac_vector x, sumac_vector y, const sumac_call_options* options,
                       sumac_future** future) {
    return SUMAC_REDUCTION(entry::dot, entry::DotKind::conjugated, SUMAC_VECTOR(x), SUMAC_VECTOR(y));
}

sumac_status sumac_unconjugated_dot(sumac_reducer* reducer, sumac_vector x, sumac_vector y,
                                    const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::dot, entry::DotKind::unconjugated, SUMAC_VECTOR(x), SUMAC_VECTOR(y));
}

sumac_status sumac_real_dot(sumac_reducer* reducer, sumac_vector x, sumac_vector y, const sumac_call_options* options,
                            sumac_future** future) {
    return SUMAC_REDUCTION(entry::dot, entry::DotKind::real_part, SUMAC_VECTOR(x), SUMAC_VECTOR(y));
}

sumac_status sumac_norm_squared(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                                sumac_future** future) {
    return SUMAC_REDUCTION(entry::norm_squared, SUMAC_VECTOR(x));
}

sumac_status sumac_exact_sum_merge(sumac_exact_sum* sum, const sumac_exact_sum* other) {
    return guarded(__func__, [&] {
        auto total = std::bit_cast<ExactSum>(required("sum", sum));
        total.merge(std::bit_cast<ExactSum>(required("other", other)));
        *sum = std::bit_cast<sumac_exact_sum>(total);
    });
}

sumac_status sumac_exact_sum_rounded(const sumac_exact_sum* sum, double* rounded) {
    return guarded(__func__,
                   [&] { required("rounded", rounded) = std::bit_cast<ExactSum>(required("sum", sum)).rounded(); });
}

sumac_status sumac_norm(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                        sumac_future** future) {
    return SUMAC_REDUCTION(entry::norm, SUMAC_VECTOR(x));
}

sumac_status sumac_norm1(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                         sumac_future** future) {
    return SUMAC_REDUCTION(entry::norm1, SUMAC_VECTOR(x));
}

sumac_status sumac_weighted_norm_squared(sumac_reducer* reducer, sumac_vector x, sumac_vector weights,
                                         const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::weighted_norm_squared, SUMAC_VECTOR(x), SUMAC_VECTOR(weights), std::nullopt);
}

sumac_status sumac_weighted_norm_squared_masked(sumac_reducer* reducer, sumac_vector x, sumac_vector weights,
                                                sumac_vector mask, const sumac_call_options* options,
                                                sumac_future** future) {
    return SUMAC_REDUCTION.as("weighted_norm_squared")(entry::weighted_norm_squared, SUMAC_VECTOR(x),
                                                       SUMAC_VECTOR(weights), SUMAC_VECTOR(mask));
}

sumac_status sumac_max_abs(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                           sumac_future** future) {
    return SUMAC_REDUCTION(entry::max_abs, SUMAC_VECTOR(x));
}

sumac_status sumac_argmax_abs(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                              sumac_future** future) {
    return SUMAC_REDUCTION([&](const Call& call) {
        if (call.exchange != nullptr) refuse("over several ranks, use sumac_argmax_abs_offset");
        return entry::argmax_abs(call, SUMAC_VECTOR(x), std::nullopt);
    });
}

sumac_status sumac_argmax_abs_offset(sumac_reducer* reducer, sumac_vector x, int64_t first,
                                     const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION.as("argmax_abs")(entry::argmax_abs, SUMAC_VECTOR(x), Offset{first});
}

sumac_status sumac_max_deviation(sumac_reducer* reducer, sumac_vector x, sumac_vector y,
                                 const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::max_deviation, SUMAC_VECTOR(x), SUMAC_VECTOR(y));
}

sumac_status sumac_min(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                       sumac_future** future) {
    return SUMAC_REDUCTION(entry::min, SUMAC_VECTOR(x));
}

sumac_status sumac_max(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                       sumac_future** future) {
    return SUMAC_REDUCTION(entry::max, SUMAC_VECTOR(x));
}

sumac_status sumac_fill(sumac_reducer* reducer, sumac_coefficient value, sumac_vector x) {
    return update(__func__, reducer, entry::fill, SUMAC_FACTOR(value), SUMAC_VECTOR(x));
}

sumac_status sumac_copy(sumac_reducer* reducer, sumac_vector x, sumac_vector y) {
    return update(__func__, reducer, entry::copy, SUMAC_VECTOR(x), SUMAC_VECTOR(y));
}

sumac_status sumac_scale(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x) {
    return update(__func__, reducer, entry::scale, SUMAC_FACTOR(a), SUMAC_VECTOR(x));
}

sumac_status sumac_axpy(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_vector y) {
    return update(__func__, reducer, entry::axpby, SUMAC_FACTOR(a), SUMAC_VECTOR(x), Formula{}, SUMAC_VECTOR(y));
}

sumac_status sumac_axpby(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_coefficient b,
                         sumac_vector y) {
    return update(__func__, reducer, entry::axpby, SUMAC_FACTOR(a), SUMAC_VECTOR(x), SUMAC_FACTOR(b), SUMAC_VECTOR(y));
}

sumac_status sumac_cg_direction(sumac_reducer* reducer, sumac_coefficient alpha, sumac_coefficient beta, sumac_vector r,
                                sumac_vector p, sumac_vector x) {
    return update(__func__, reducer, entry::cg_direction, SUMAC_FACTOR(alpha), SUMAC_FACTOR(beta), SUMAC_VECTOR(r),
                  SUMAC_VECTOR(p), SUMAC_VECTOR(x));
}

sumac_status sumac_axpy_norm_squared(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_vector y,
                                     const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::axpby_norm_squared, SUMAC_FACTOR(a), SUMAC_VECTOR(x), Formula{}, SUMAC_VECTOR(y),
                           SUMAC_VECTOR(y));
}

sumac_status sumac_axpby_norm_squared(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_coefficient b,
                                      sumac_vector y, const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::axpby_norm_squared, SUMAC_FACTOR(a), SUMAC_VECTOR(x), SUMAC_FACTOR(b),
                           SUMAC_VECTOR(y), SUMAC_VECTOR(y));
}

sumac_status sumac_subtract_norm_squared(sumac_reducer* reducer, sumac_vector x, sumac_vector y, sumac_vector out,
                                         const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::axpby_norm_squared, Formula{}, SUMAC_VECTOR(x), -Formula{}, SUMAC_VECTOR(y),
                           SUMAC_VECTOR(out));
}

sumac_status sumac_axpy_dot(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_vector y, sumac_vector z,
                            const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::axpy_dot, SUMAC_FACTOR(a), SUMAC_VECTOR(x), SUMAC_VECTOR(y), SUMAC_VECTOR(z));
}

sumac_status sumac_cg_step(sumac_reducer* reducer, sumac_coefficient alpha, sumac_vector p, sumac_vector ap,
                           sumac_vector x, sumac_vector r, const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::cg_step, SUMAC_FACTOR(alpha), SUMAC_VECTOR(p), SUMAC_VECTOR(ap), SUMAC_VECTOR(x),
                           SUMAC_VECTOR(r));
}

sumac_status sumac_dot_with_norms(sumac_reducer* reducer, sumac_vector x, sumac_vector y,
                                  const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::dot_with_norms, SUMAC_VECTOR(x), SUMAC_VECTOR(y));
}

sumac_status sumac_cg_three_sums(sumac_reducer* reducer, sumac_vector r, sumac_vector ap, sumac_vector p,
                                 const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::cg_sums, false, SUMAC_VECTOR(r), SUMAC_VECTOR(ap), SUMAC_VECTOR(p));
}

sumac_status sumac_cg_four_sums(sumac_reducer* reducer, sumac_vector r, sumac_vector ap, sumac_vector p,
                                const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::cg_sums, true, SUMAC_VECTOR(r), SUMAC_VECTOR(ap), SUMAC_VECTOR(p));
}

sumac_status sumac_heavy_quark_residual(sumac_reducer* reducer, sumac_vector x, sumac_vector r, int64_t site_size,
                                        const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION(entry::heavy_quark_residual, SUMAC_VECTOR(x), SUMAC_VECTOR(r), site_size);
}
