// Reductions and loops over a caller's functor. On `Cuda` they also need reduce.cuh, and so nvcc.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <sumac/detail/cpu/engine.hpp>
#include <sumac/detail/cpu/table_engine.hpp>
#include <sumac/detail/ops/requirements.hpp>
#include <sumac/detail/ops/table.hpp>
#include <sumac/future.hpp>
#include <sumac/ops.hpp>
#include <sumac/range.hpp>
#include <sumac/reducer.hpp>

namespace sumac {
namespace detail {

/// reduce.cuh has an overload for the functors whose signature only the GPU can see.
template <class Context, class Functor>
int index_bits_of(Context& /*context*/, const char* /*call*/, const Functor& /*functor*/) {
    return index_bits<Functor>;
}

/// Overload resolution prefers the real engine wherever reduce.cuh has declared it.
template <class... Arguments>
FutureHandle reduce_indices(CudaContext& /*context*/, const Arguments&... /*arguments*/) {
    static_assert(sizeof...(Arguments) == 0, "sumac: a functor on the GPU needs nvcc, and sumac.hpp or reduce.cuh");
    return {};
}

template <class... Arguments>
void for_each_index(CudaContext& context, const Arguments&... arguments) {
    reduce_indices(context, arguments...);
}

template <class... Arguments>
FutureHandle reduce_table(CudaContext& context, const Arguments&... arguments) {
    return reduce_indices(context, arguments...);
}

template <class Op>
inline constexpr bool is_dynamic_array = false;

template <class Op>
inline constexpr bool is_dynamic_array<DynamicArray<Op>> = true;

/// The table whose column k has the terms `functor(i, k)`.
template <class Functor>
struct FunctorTable {
    Functor functor;
    std::int64_t n;

    struct Column : TableColumn {
        const Functor& functor;
        int k;

        SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const { return functor(i, k); }
    };

    [[nodiscard]] SUMAC_HOST_DEVICE Column column(std::int64_t /*group*/, int k) const { return {{n}, functor, k}; }
};

/// The checks of a call on a caller's functor, which may write anywhere.
template <class Context, class Functor>
void check_functor(Context& context, const char* call, std::int64_t n, const Functor& functor) {
    require_count(call, "n", n);
    if (n - 1 > INT32_MAX && (n - 1) >> index_bits_of(context, call, functor) != 0) {
        throw InvalidArgument{call, "n is " + std::to_string(n) + ", and the functor's index has only 32 bits"};
    }
    context.queue().expect_host_visible_writes();
}

/// On the GPU the kernel checks the term, since the host cannot see a `__device__` lambda's result.
template <Backend B, class Functor>
constexpr bool gives_terms() {
    if constexpr (std::same_as<B, Cpu> && Takes<Functor, std::int64_t>) {
        return is_term<std::invoke_result_t<const Functor&, std::int64_t>>();
    } else {
        return takes_index<Functor>();
    }
}

template <Backend B, class Op, class Functor>
FutureHandle reduce_functor(Reducer<B>& reducer, std::int64_t n, const Op& op, const Functor& functor,
                            std::optional<Destination> into) {
    if constexpr (gives_terms<B, Functor>()) {
        const Call call = reducer.call("reduce", into);
        const GlobalScope scope{call};
        return with_reducer_accuracy(call.name, call.accuracy, op, [&](const auto& named) {
            return run_reduction_on(reducer.context(), call, named, [&](const Delivery& delivery) {
                check_functor(reducer.context(), call.name, n, functor);
                return reduce_indices(reducer.context(), call.name, n, named, functor, delivery);
            });
        });
    } else {
        return {};
    }
}

template <Backend B, class Op, class Functor>
FutureHandle reduce_array(Reducer<B>& reducer, std::int64_t n, const DynamicArray<Op>& array, const Functor& functor,
                          std::optional<Destination> into) {
    const Call call = reducer.call("reduce", into);
    const GlobalScope scope{call};
    require_within("reduce", "the width", array.width, 0, most_results);
    // Four columns of doubles use whole sectors of memory, whether it runs along i or along k.
    const TableShape shape{.width = array.width, .n = n, .side_by_side = 4};
    if constexpr (takes_index_and_column<Functor>()) {
        return with_reducer_accuracy(call.name, call.accuracy, array.op, [&](const auto& op) {
            const auto here = [&](const Delivery& delivery) {
                check_functor(reducer.context(), call.name, n, functor);
                return reduce_table(reducer.context(), call.name, shape, op, FunctorTable<Functor>{functor, n},
                                    delivery);
            };
            return run_reduction_on(reducer.context(), call, op, here, InOrder{array.width});
        });
    } else {
        return {};
    }
}

}  // namespace detail

/// Calls `functor(i)` exactly once for each i from 0 up to `n`, in no set order, and joins the terms it returns.
/// The functor may write to what belongs to its index. Its writes are there once the future is ready.
template <Backend B, Operation Op, class Functor>
Future<ResultOf<Op>> reduce(Reducer<B>& reducer, std::int64_t n, const Op& op, const Functor& functor) {
    return Future<ResultOf<Op>>{detail::reduce_functor(reducer, n, op, functor, {})};
}

/// The same, with a result that stays in the back end's memory.
template <Backend B, Operation Op, class Functor, bool AlsoToHost>
detail::FutureIf<AlsoToHost, ResultOf<Op>> reduce(Reducer<B>& reducer, std::int64_t n, const Op& op,
                                                  const Functor& functor, Into<ResultOf<Op>, AlsoToHost> into) {
    return detail::FutureIf<AlsoToHost, ResultOf<Op>>{
        detail::reduce_functor(reducer, n, op, functor, detail::view_of(into))};
}

/// Calls `functor(i, k)` exactly once for each i below `n` and each `int` k below the array's width, which is at most
/// 2^24. Result k joins the terms of that k.
template <Backend B, Operation Op, class Functor>
Future<std::vector<ResultOf<Op>>> reduce(Reducer<B>& reducer, std::int64_t n, const DynamicArray<Op>& array,
                                         const Functor& functor) {
    return Future<std::vector<ResultOf<Op>>>{detail::reduce_array(reducer, n, array, functor, {})};
}

/// The same, with results that stay in the back end's memory, apart from all that the functor reads.
template <Backend B, Operation Op, class Functor, bool AlsoToHost>
detail::FutureIf<AlsoToHost, std::vector<ResultOf<Op>>> reduce(Reducer<B>& reducer, std::int64_t n,
                                                               const DynamicArray<Op>& array, const Functor& functor,
                                                               Into<ResultOf<Op>, AlsoToHost> into) {
    return detail::FutureIf<AlsoToHost, std::vector<ResultOf<Op>>>{
        detail::reduce_array(reducer, n, array, functor, detail::view_of(into))};
}

/// Only to say what `op` lacks.
template <Backend B, class Op, class... Rest>
    requires(!Operation<Op> && !detail::is_dynamic_array<Op>)
Future<int> reduce(Reducer<B>& /*reducer*/, std::int64_t /*n*/, const Op& /*op*/, const Rest&... /*rest*/) {
    detail::refuse_operation<Op>();
    return {};
}

/// `reduce` with no result. Later work on the reducer's stream sees its writes.
template <Backend B, class Functor>
void for_each(Reducer<B>& reducer, std::int64_t n, const Functor& functor) {
    if constexpr (detail::takes_index<Functor>()) {
        detail::run_call(reducer.context(), "for_each", [&] {
            detail::check_functor(reducer.context(), "for_each", n, functor);
            for_each_index(reducer.context(), "for_each", n, functor);
        });
    }
}

}  // namespace sumac
