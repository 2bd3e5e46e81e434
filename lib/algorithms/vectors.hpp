// What the calls on vectors share: their checks, and the step from a functor to a launch on either back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include <sumac/blas/resident.hpp>
#include <sumac/detail/base/operand.hpp>
#include <sumac/reduce.hpp>

#ifdef __CUDACC__
#include <sumac/reduce.cuh>
#endif

#include "algorithms/dispatch.hpp"

namespace sumac::detail {

struct NamedFactor {
    const char* name;
    const Factor& factor;
    bool must_be_real = false;  // even if the vectors are complex
};

/// Throws `InvalidArgument` unless the vectors have one type and size, the back end can reach them and the factors, the
/// outputs are apart from each other and from the factors, and each output is apart from or the same as each input.
void require_vectors(const Call& call, std::initializer_list<VectorView> inputs,
                     std::initializer_list<VectorView> outputs = {}, std::initializer_list<NamedFactor> factors = {});

/// Whether the operands are single vectors of one `Scalar` type, and each coefficient is a `Factor`. Some calls have a
/// kernel for that case, which starts sooner than a fusion's.
bool are_plain(std::initializer_list<const Operand*> operands, std::initializer_list<const Formula*> coefficients = {});

/// The checks that may fail on one rank alone.
using Check = FunctionRef<void()>;

/// Reduces the terms of `functor` over all ranks, once `check()` has passed on this one.
template <class Op, class Functor>
FutureHandle reduce_terms(const Call& call, Check check, std::int64_t n, const Op& op, const Functor& functor) {
    return run_reduction(call, op, [&](const Delivery& delivery) {
        check();
        return with_backend(
            call, [&](auto& context) { return reduce_indices(context, call.name, n, op, functor, delivery); });
    });
}

/// The same with `op_from(sum)`, where `sum` is the `Sum` of `T` in the call's accuracy.
template <class T = double, class OpFrom, class Functor>
FutureHandle reduce_sums(const Call& call, Check check, std::int64_t n, const OpFrom& op_from, const Functor& functor) {
    return with_accuracy(call.accuracy, [&](auto accuracy) {
        return reduce_terms(call, check, n, op_from(Sum<T, decltype(accuracy)::value>{}), functor);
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

/// `reduce_terms` with one sum of `T`, which the call may ask for unrounded.
template <Scalar T, class Functor>
FutureHandle sum_terms(Call call, Check check, std::int64_t n, const Functor& functor) {
    const bool unrounded = std::exchange(call.unrounded, false);
    return with_accuracy(call.accuracy, [&](auto accuracy) {
        constexpr Accuracy chosen = decltype(accuracy)::value;
        if constexpr (chosen != Accuracy::double_precision) {
            if (unrounded) return reduce_terms(call, check, n, UnroundedSum<T, chosen>{}, functor);
        }
        if (unrounded) throw InvalidArgument{call.name, "a sum in double precision keeps no unrounded value"};
        return reduce_terms(call, check, n, Sum<T, chosen>{}, functor);
    });
}

/// The one sweep of a call that has no result, once `check()` has passed.
template <class Functor>
void update_elements(const Call& call, Check check, std::int64_t n, const Functor& functor) {
    run_call(call.context, call.name, [&] {
        check();
        with_backend(call, [&](auto& context) { for_each_index(context, call.name, n, functor); });
    });
}

}  // namespace sumac::detail
