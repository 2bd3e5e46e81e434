// The C calls on vectors.
#include <sumac/c/blas.h>

#include <bit>
#include <optional>

#include <sumac/blas/fused.hpp>
#include <sumac/blas/norms.hpp>
#include <sumac/blas/sums.hpp>
#include <sumac/blas/updates.hpp>

#include "bindings/c/call.hpp"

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

namespace {

sumac_status start_dot(const Reduction& reduction, DotKind kind, sumac_vector x, sumac_vector y) {
    return reduction.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        const Request request =
            kind == DotKind::real_part ? call.template sum_request<double>() : call.template sum_request<Wide<T>>();
        return CompiledSums<B, T>::dot(call.reducer, reduction.name, kind, call.vector("x", x), call.vector("y", y),
                                       request);
    });
}

sumac_status start_weighted(const Reduction& reduction, sumac_vector x, sumac_vector weights,
                            const sumac_vector* mask) {
    return reduction.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        const Types real = only(std::same_as<RealOf<T>, float> ? SUMAC_FLOAT : SUMAC_DOUBLE);
        const VectorView chosen = mask != nullptr ? to_operand("mask", *mask, real) : VectorView{};
        return CompiledNorms<B, T>::weighted_norm_squared(call.reducer, call.vector("x", x),
                                                          to_operand("weights", weights, real),
                                                          mask != nullptr ? &chosen : nullptr, call.request());
    });
}

sumac_status start_argmax(const Reduction& reduction, sumac_vector x, std::optional<Offset> offset) {
    return reduction.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        if (!offset && call.reducer.ranks() > 1) refuse("over several ranks, use sumac_argmax_abs_offset");
        return CompiledNorms<B, T>::argmax_abs(call.reducer, call.vector("x", x), offset,
                                               call.request(sizeof(Indexed<double>)));
    });
}

sumac_status run_axpby(const char* name, sumac_reducer* reducer, sumac_coefficient a, sumac_vector x,
                       sumac_coefficient b, sumac_vector y) {
    return run(name, reducer, "x", x.type, [&]<class B, class T>(Call<B, T> call) {
        CompiledUpdates<B, T>::axpby(call.reducer, name, call.factor("a", a), call.vector("x", x), call.factor("b", b),
                                     call.vector("y", y));
    });
}

/// The output is y, unless there is an `out`.
sumac_status start_axpby(const Reduction& reduction, sumac_coefficient a, sumac_vector x, sumac_coefficient b,
                         sumac_vector y, const sumac_vector* out = nullptr) {
    return reduction.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        const VectorView written = out != nullptr ? call.vector("out", *out) : call.vector("y", y);
        return CompiledSteps<B, T>::axpby_norm_squared(call.reducer, reduction.name, call.factor("a", a),
                                                       call.vector("x", x), call.factor("b", b), call.vector("y", y),
                                                       written, call.request());
    });
}

sumac_status start_cg_sums(const Reduction& reduction, bool four, sumac_vector r, sumac_vector ap, sumac_vector p) {
    return reduction.start("r", r.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledGauges<B, T>::cg_sums(call.reducer, four, call.vector("r", r), call.vector("ap", ap),
                                             call.vector("p", p),
                                             call.request(four ? sizeof(CgFourSums) : sizeof(CgThreeSums)));
    });
}

}  // namespace

sumac_status sumac_sum(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                       sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start<summand_types>(
        "x", x.type, [&]<class B, class T>(Call<B, T> call) {
            return CompiledSums<B, T>::sum(call.reducer, call.vector("x", x), call.template sum_request<Wide<T>>());
        });
}

sumac_status sumac_dot(sumac_reducer* reducer, sumac_vector x, sumac_vector y, const sumac_call_options* options,
                       sumac_future** future) {
    return start_dot({__func__, reducer, options, future}, DotKind::conjugated, x, y);
}

sumac_status sumac_unconjugated_dot(sumac_reducer* reducer, sumac_vector x, sumac_vector y,
                                    const sumac_call_options* options, sumac_future** future) {
    return start_dot({__func__, reducer, options, future}, DotKind::unconjugated, x, y);
}

sumac_status sumac_real_dot(sumac_reducer* reducer, sumac_vector x, sumac_vector y, const sumac_call_options* options,
                            sumac_future** future) {
    return start_dot({__func__, reducer, options, future}, DotKind::real_part, x, y);
}

sumac_status sumac_norm_squared(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                                sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledSums<B, T>::norm_squared(call.reducer, call.vector("x", x), call.template sum_request<double>());
    });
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
    return Reduction{__func__, reducer, options, future}.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledNorms<B, T>::norm(call.reducer, call.vector("x", x), call.request());
    });
}

sumac_status sumac_norm1(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                         sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledNorms<B, T>::norm1(call.reducer, call.vector("x", x), call.request());
    });
}

sumac_status sumac_weighted_norm_squared(sumac_reducer* reducer, sumac_vector x, sumac_vector weights,
                                         const sumac_call_options* options, sumac_future** future) {
    return start_weighted({__func__, reducer, options, future}, x, weights, nullptr);
}

sumac_status sumac_weighted_norm_squared_masked(sumac_reducer* reducer, sumac_vector x, sumac_vector weights,
                                                sumac_vector mask, const sumac_call_options* options,
                                                sumac_future** future) {
    return start_weighted({__func__, reducer, options, future}, x, weights, &mask);
}

sumac_status sumac_max_abs(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                           sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledNorms<B, T>::max_abs(call.reducer, call.vector("x", x), call.request());
    });
}

sumac_status sumac_argmax_abs(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                              sumac_future** future) {
    return start_argmax({__func__, reducer, options, future}, x, std::nullopt);
}

sumac_status sumac_argmax_abs_offset(sumac_reducer* reducer, sumac_vector x, int64_t first,
                                     const sumac_call_options* options, sumac_future** future) {
    return start_argmax({__func__, reducer, options, future}, x, Offset{first});
}

sumac_status sumac_max_deviation(sumac_reducer* reducer, sumac_vector x, sumac_vector y,
                                 const sumac_call_options* options, sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledNorms<B, T>::max_deviation(call.reducer, call.vector("x", x), call.vector("y", y),
                                                  call.request());
    });
}

sumac_status sumac_min(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                       sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledNorms<B, T>::min(call.reducer, call.vector("x", x), call.request());
    });
}

sumac_status sumac_max(sumac_reducer* reducer, sumac_vector x, const sumac_call_options* options,
                       sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledNorms<B, T>::max(call.reducer, call.vector("x", x), call.request());
    });
}

sumac_status sumac_fill(sumac_reducer* reducer, sumac_coefficient value, sumac_vector x) {
    return run(__func__, reducer, "x", x.type, [&]<class B, class T>(Call<B, T> call) {
        CompiledUpdates<B, T>::fill(call.reducer, call.vector("x", x), call.factor("value", value));
    });
}

sumac_status sumac_copy(sumac_reducer* reducer, sumac_vector x, sumac_vector y) {
    return run(__func__, reducer, "x", x.type, [&]<class B, class T>(Call<B, T> call) {
        CompiledUpdates<B, T>::copy(call.reducer, call.vector("x", x), call.vector("y", y));
    });
}

sumac_status sumac_scale(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x) {
    return run(__func__, reducer, "x", x.type, [&]<class B, class T>(Call<B, T> call) {
        CompiledUpdates<B, T>::scale(call.reducer, call.factor("a", a), call.vector("x", x));
    });
}

sumac_status sumac_axpy(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_vector y) {
    return run_axpby(__func__, reducer, a, x, sumac_real(1), y);
}

sumac_status sumac_axpby(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_coefficient b,
                         sumac_vector y) {
    return run_axpby(__func__, reducer, a, x, b, y);
}

sumac_status sumac_cg_direction(sumac_reducer* reducer, sumac_coefficient alpha, sumac_coefficient beta, sumac_vector r,
                                sumac_vector p, sumac_vector x) {
    return run(__func__, reducer, "r", r.type, [&]<class B, class T>(Call<B, T> call) {
        CompiledUpdates<B, T>::cg_direction(call.reducer, to_factor("alpha", alpha, false),
                                            to_factor("beta", beta, false), call.vector("r", r), call.vector("p", p),
                                            call.vector("x", x));
    });
}

sumac_status sumac_axpy_norm_squared(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_vector y,
                                     const sumac_call_options* options, sumac_future** future) {
    return start_axpby({__func__, reducer, options, future}, a, x, sumac_real(1), y);
}

sumac_status sumac_axpby_norm_squared(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_coefficient b,
                                      sumac_vector y, const sumac_call_options* options, sumac_future** future) {
    return start_axpby({__func__, reducer, options, future}, a, x, b, y);
}

sumac_status sumac_subtract_norm_squared(sumac_reducer* reducer, sumac_vector x, sumac_vector y, sumac_vector out,
                                         const sumac_call_options* options, sumac_future** future) {
    return start_axpby({__func__, reducer, options, future}, sumac_real(1), x, sumac_real(-1), y, &out);
}

sumac_status sumac_axpy_dot(sumac_reducer* reducer, sumac_coefficient a, sumac_vector x, sumac_vector y, sumac_vector z,
                            const sumac_call_options* options, sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledSteps<B, T>::axpy_dot(call.reducer, call.factor("a", a), call.vector("x", x),
                                             call.vector("y", y), call.vector("z", z), call.request(sizeof(Wide<T>)));
    });
}

sumac_status sumac_cg_step(sumac_reducer* reducer, sumac_coefficient alpha, sumac_vector p, sumac_vector ap,
                           sumac_vector x, sumac_vector r, const sumac_call_options* options, sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start("p", p.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledSteps<B, T>::cg_step(call.reducer, to_factor("alpha", alpha, false), call.vector("p", p),
                                            call.vector("ap", ap), call.vector("x", x), call.vector("r", r),
                                            call.request(sizeof(CgStepSums)));
    });
}

sumac_status sumac_dot_with_norms(sumac_reducer* reducer, sumac_vector x, sumac_vector y,
                                  const sumac_call_options* options, sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledGauges<B, T>::dot_with_norms(call.reducer, call.vector("x", x), call.vector("y", y),
                                                    call.request(sizeof(DotWithNorms<Wide<T>>)));
    });
}

sumac_status sumac_cg_three_sums(sumac_reducer* reducer, sumac_vector r, sumac_vector ap, sumac_vector p,
                                 const sumac_call_options* options, sumac_future** future) {
    return start_cg_sums({__func__, reducer, options, future}, false, r, ap, p);
}

sumac_status sumac_cg_four_sums(sumac_reducer* reducer, sumac_vector r, sumac_vector ap, sumac_vector p,
                                const sumac_call_options* options, sumac_future** future) {
    return start_cg_sums({__func__, reducer, options, future}, true, r, ap, p);
}

sumac_status sumac_heavy_quark_residual(sumac_reducer* reducer, sumac_vector x, sumac_vector r, int64_t site_size,
                                        const sumac_call_options* options, sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start("x", x.type, [&]<class B, class T>(Call<B, T> call) {
        return CompiledGauges<B, T>::heavy_quark_residual(call.reducer, call.vector("x", x), call.vector("r", r),
                                                          site_size, call.request());
    });
}
