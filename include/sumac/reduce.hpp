// Reductions and loops over a caller's functor. On `Cuda` they also need reduce.cuh, and so nvcc.
#pragma once

#include <concepts>
#include <cstdint>

#include <sumac/cpu/engine.hpp>
#include <sumac/future.hpp>
#include <sumac/ops.hpp>
#include <sumac/range.hpp>
#include <sumac/reducer.hpp>

namespace sumac {

/// Calls `functor(i)` exactly once for each i from 0 up to `n`, in no set order, and joins the terms it returns.
/// The functor may write to what belongs to its index, and must not use `reducer`.
template <Backend B, Operation Op, class Functor>
Future<ResultOf<Op>> reduce(Reducer<B>& reducer, std::int64_t n, const Op& op, const Functor& functor) {
    detail::require_count("reduce", "n", n);
    return Future<ResultOf<Op>>{reduce_indices(reducer.context(), "reduce", n, op, functor, {})};
}

/// The same, with a result that stays in the back end's memory.
template <Backend B, Operation Op, class Functor>
Future<void> reduce(Reducer<B>& reducer, std::int64_t n, const Op& op, const Functor& functor,
                    Into<ResultOf<Op>> into) {
    detail::require_count("reduce", "n", n);
    return Future<void>{reduce_indices(reducer.context(), "reduce", n, op, functor, detail::Destination{into})};
}

/// `reduce` with no result. Later work on the reducer's stream sees its writes.
template <Backend B, class Functor>
void for_each(Reducer<B>& reducer, std::int64_t n, const Functor& functor) {
    detail::require_count("for_each", "n", n);
    for_each_index(reducer.context(), "for_each", n, functor);
}

}  // namespace sumac
