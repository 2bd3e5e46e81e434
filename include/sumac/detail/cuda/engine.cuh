// Runs a functor over an index range on the GPU, in one launch.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/reduce_arg.cuh>
#include <sumac/detail/cuda/sweep.cuh>
#include <sumac/detail/ops/requirements.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>

namespace sumac::detail {

template <class Op>
inline constexpr ReductionCost cost_of{sizeof(RestValue<Op>), HasExactSums<Op>};

template <class Op, class Functor>
using SweepOf = Sweep<Functor, cost_of<Op>.is_light()>;

template <class Op, class Functor>
__global__ void __launch_bounds__(SweepOf<Op, Functor>::threads,
                                  resident_blocks(SweepOf<Op, Functor>::least_resident(cost_of<Op>),
                                                  SweepOf<Op, Functor>::threads))
    reduce_kernel(const ReduceArg<Op> arg, const std::int64_t n, const Functor functor) {
    using Walk = SweepOf<Op, Functor>;
    // Threads that share a column can each add only so much unchecked. Columns in device memory check every piece.
    static_assert(own_columns<Op> == 0 || Walk::threads * Walk::together <= 1024 * own_columns<Op>);
    const CudaBlock<Walk::threads> block;
    auto terms = arg.accumulator(block);
    // `gridDim` says the same, but lies in another line of the constant cache, which each launch finds cold.
    if constexpr (is_term<decltype(prepared(functor)(n))>()) Walk::walk(n, arg.blocks(), functor, terms);
    arg.reduce(terms, block);
}

/// Gives a functor with no result an empty term, so that it can use the same sweep.
template <class Functor>
struct EmptyTerm {
    Functor functor;

    __device__ Nothing operator()(std::int64_t i) const {
        functor(i);
        return {};
    }
};

struct Discard {
    template <class Term>
    __device__ static void add(const Term& /*term*/) {}
};

template <class Functor>
__global__ void __launch_bounds__(Sweep<Functor>::threads)
    for_each_kernel(const std::int64_t n, const __grid_constant__ Functor functor) {
    const Discard sink;
    Sweep<Functor>::walk(n, gridDim.x, functor, sink);
}

#ifdef __CUDACC_EXTENDED_LAMBDA__
/// It is never launched. Its bound is worked out where a `__device__` lambda's signature can be seen: 1, 2 or 32 warps.
template <class Functor>
__global__ void __launch_bounds__(32 * (index_bits<Functor> == 63 ? 32 : index_bits<Functor> - 30)) index_probe() {}

template <class Functor>
    requires(__nv_is_extended_device_lambda_closure_type(Functor))
int index_bits_of(CudaContext& /*context*/, const char* call, const Functor& /*functor*/) {
    const int warps = CudaContext::most_threads_of(call, reinterpret_cast<const void*>(&index_probe<Functor>)) / 32;
    return warps == 32 ? 63 : warps + 30;
}
#endif

struct SideEffects {
    bool writes = false;
    InputError input_error{};  // if it checks its input
};

/// Queues one of Sumac's own kernels that reduces once, and takes its `ReduceArg` ahead of `arguments`.
template <class Op, class Kernel, class... Arguments>
FutureHandle launch_reduction(CudaContext& context, const char* call, const Op& op, const Delivery& delivery,
                              SideEffects effects, Kernel* kernel, LaunchShape shape, const Arguments&... arguments) {
    LaunchRequest request = scalar_request<Op>(call, shape.blocks, 1, delivery, own_columns<Op>);
    request.input_error = effects.input_error;
    request.has_side_effects = request.has_side_effects || effects.writes;
    // An epilogue may write anywhere. Several blocks release their writes to the device as they arrive at the counter,
    // and a lone one would not.
    request.fences = EpilogueTraits<Op>::touches_memory || (effects.writes && shape.blocks == 1);
    shape.shared_bytes = shared_column_bytes(Split<Op>::sums, own_columns<Op>);
    // Columns in device memory are cleared before `wait_for_dependencies`, while an earlier launch may be using them.
    if (HasExactSums<Op> && own_columns<Op> == 0) shape.dependent_launch = false;
    return context.launch(request, [&](const LaunchParamsOf<Op>& params) {
        context.start(call, kernel, shape, ReduceArg<Op>{op, params, context.backend().stream}, arguments...);
    });
}

template <class Functor>
void for_each_index(CudaContext& context, const char* call, std::int64_t n, const Functor& functor) {
    using WithTerm = std::conditional_t<is_elementwise<Functor>, Functor, EmptyTerm<Functor>>;
    if (n == 0) return;
    context.start(call, &for_each_kernel<WithTerm>,
                  {.blocks = Sweep<WithTerm>::grid(n, context.multiprocessors(), {}),
                   .threads = Sweep<WithTerm>::threads,
                   .dependent_launch = Sweep<WithTerm>::dependent_launch},
                  n, WithTerm{functor});
}

template <class Op, class Functor>
FutureHandle reduce_indices(CudaContext& context, const char* call, std::int64_t n, const Op& op,
                            const Functor& functor, const Delivery& delivery) {
    using Walk = SweepOf<Op, Functor>;
    return launch_reduction(context, call, op, delivery, {.writes = has_outputs<Functor>}, &reduce_kernel<Op, Functor>,
                            {.blocks = Walk::grid(n, context.multiprocessors(), cost_of<Op>),
                             .threads = Walk::threads,
                             .dependent_launch = Walk::dependent_launch},
                            n, functor);
}

}  // namespace sumac::detail
