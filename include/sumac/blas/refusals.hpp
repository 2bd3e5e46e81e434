// Overloads that only say, in one line, that a call on vectors cannot take its arguments.
#pragma once

#include <sumac/future.hpp>
#include <sumac/reducer.hpp>

namespace sumac {
namespace detail {

/// Every other match is better than conversions to this and to `AnyReducer`.
struct Anything {
    Anything() = default;

    template <class T>
    Anything(const T& /*argument*/) {}  // NOLINT(google-explicit-constructor)
};

template <class Later>
Future<double> refuse_vectors() {
    static_assert(sizeof(Later) == 0,
                  "sumac: this call takes no such arguments; a vector is a contiguous range of floating-point numbers "
                  "or has a sumac::Adapt, an output is writable and is complex if an input is, and weights are real");
    return {};
}

}  // namespace detail

// NOLINTBEGIN(readability-named-parameter)
#define SUMAC_REFUSE(call)                                                                                            \
    template <class Later = char>                                                                                     \
    Future<double> call(detail::AnyReducer&, detail::Anything, detail::Anything = {}, detail::Anything = {},          \
                        detail::Anything = {}, detail::Anything = {}, detail::Anything = {}, detail::Anything = {}) { \
        return detail::refuse_vectors<Later>();                                                                       \
    }
SUMAC_REFUSE(sum)
SUMAC_REFUSE(dot)
SUMAC_REFUSE(unconjugated_dot)
SUMAC_REFUSE(real_dot)
SUMAC_REFUSE(norm_squared)
SUMAC_REFUSE(norm)
SUMAC_REFUSE(norm1)
SUMAC_REFUSE(weighted_norm_squared)
SUMAC_REFUSE(max_abs)
SUMAC_REFUSE(argmax_abs)
SUMAC_REFUSE(max_deviation)
SUMAC_REFUSE(min)
SUMAC_REFUSE(max)
SUMAC_REFUSE(fill)
SUMAC_REFUSE(copy)
SUMAC_REFUSE(scale)
SUMAC_REFUSE(axpy)
SUMAC_REFUSE(axpby)
SUMAC_REFUSE(cg_direction)
SUMAC_REFUSE(axpy_norm_squared)
SUMAC_REFUSE(axpby_norm_squared)
SUMAC_REFUSE(subtract_norm_squared)
SUMAC_REFUSE(axpy_dot)
SUMAC_REFUSE(cg_step)
SUMAC_REFUSE(dot_with_norms)
SUMAC_REFUSE(cg_three_sums)
SUMAC_REFUSE(cg_four_sums)
SUMAC_REFUSE(heavy_quark_residual)
#undef SUMAC_REFUSE
// NOLINTEND(readability-named-parameter)

}  // namespace sumac
