// What every compiled call does around its functor: it checks the vectors, and picks the accuracy.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include <sumac/call_options.hpp>
#include <sumac/reduce.hpp>

#ifdef __CUDACC__
#include <sumac/reduce.cuh>
#endif

namespace sumac::detail {

/// Throws `InvalidArgument` unless the vectors have one size, the back end can reach them, the outputs are apart, and
/// each output is apart from or the same as each input.
template <Backend B>
void require_vectors(Reducer<B>& reducer, const char* call, std::initializer_list<VectorView> inputs,
                     std::initializer_list<VectorView> outputs = {}) {
    const VectorView& first = inputs.size() != 0 ? *inputs.begin() : *outputs.begin();
    for (const VectorView& input : inputs) {
        require_same_size(call, first, input);
        reducer.context().require_readable(call, input);
    }
    for (const VectorView* output = outputs.begin(); output != outputs.end(); ++output) {
        require_same_size(call, first, *output);
        reducer.context().require_accessible(call, *output);
        for (const VectorView& input : inputs) require_same_or_apart(call, *output, input);
        for (const VectorView* other = outputs.begin(); other != output; ++other) require_apart(call, *other, *output);
    }
}

/// `reduce_checked` with `op_from(sum)`, where `sum` is the `Sum` of `T` that `request` asks for.
template <class T = double, Backend B, class Check, class OpFrom, class Functor>
FutureHandle reduce_sums(Reducer<B>& reducer, const char* call, const Check& check, std::int64_t n,
                         const OpFrom& op_from, const Functor& functor, const Request& request) {
    return with_accuracy(request.accuracy, [&](auto accuracy) {
        const auto op = op_from(Sum<T, decltype(accuracy)::value>{});
        return reduce_checked(reducer, call, check, n, op, functor, request.destination);
    });
}

/// Two choices of `op_from`.
struct OneSum {
    template <class Op>
    Op operator()(Op sum) const {
        return sum;
    }
};

template <std::size_t Width>
struct SumsOf {
    template <class Op>
    Array<Op, Width> operator()(Op sum) const {
        return {sum};
    }
};

}  // namespace sumac::detail

/// Compiles `Calls<B, T>` for each `Scalar`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SUMAC_COMPILE(Calls, B)                                          \
    template struct sumac::detail::Calls<sumac::B, float>;               \
    template struct sumac::detail::Calls<sumac::B, double>;              \
    template struct sumac::detail::Calls<sumac::B, std::complex<float>>; \
    template struct sumac::detail::Calls<sumac::B, std::complex<double>>
// NOLINTEND(bugprone-macro-parentheses)
