// Runs a functor over an index range on the GPU, in one launch.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sumac/cuda/context.hpp>
#include <sumac/cuda/reduce_arg.cuh>
#include <sumac/cuda/sweep.cuh>
#include <sumac/protocol/ledger.hpp>

namespace sumac::detail {

template <class Op>
inline constexpr Burden burden_of{sizeof(RestValue<Op>), HasExactSums<Op>};

template <class Op, class Functor>
__global__ void __launch_bounds__(Sweep<Functor>::threads, Sweep<Functor>::least_resident(burden_of<Op>))
    reduce_kernel(const ReduceArg<Op> arg, const std::int64_t n, const Functor functor) {
    // Threads that share a column can each add only so much unchecked. Columns in device memory check every piece.
    static_assert(own_columns<Op> == 0 || Sweep<Functor>::threads * Sweep<Functor>::together <= 1024 * own_columns<Op>);
    const CudaBlock<Sweep<Functor>::threads> block;
    auto terms = arg.accumulator(block);
    // `gridDim` says the same, but lies in another line of the constant cache, which each launch finds cold.
    Sweep<Functor>::walk(n, arg.blocks(), functor, terms);
    arg.reduce(terms, block);
}

/// Lets a functor with no result ride the same sweep.
template <class Functor>
struct Effect {
    Functor functor;

    __device__ Nothing operator()(std::int64_t i) const {
        functor(i);
        return {};
    }
};

struct Discard {
    __device__ static void add(Nothing /*term*/) {}
};

template <class Functor>
__global__ void __launch_bounds__(Sweep<Functor>::threads)
    for_each_kernel(const std::int64_t n, const __grid_constant__ Functor functor) {
    const Discard sink;
    Sweep<Functor>::walk(n, gridDim.x, functor, sink);
}

template <class Functor>
void for_each_index(CudaContext& context, const char* call, std::int64_t n, const Functor& functor) {
    using Swept = std::conditional_t<is_elementwise<Functor>, Functor, Effect<Functor>>;
    if (n == 0) return;
    Swept swept{functor};
    void* arguments[] = {&n, &swept};
    const DeviceScope scope{call, context.device()};
    context.start(call,
                  {.function = reinterpret_cast<const void*>(&for_each_kernel<Swept>),
                   .blocks = Sweep<Swept>::grid(n, context.multiprocessors(), {}),
                   .threads = Sweep<Swept>::threads,
                   .waits_itself = Sweep<Swept>::waits_itself},
                  arguments);
}

template <class Op, class Functor>
Ticket reduce_indices(CudaContext& context, const char* call, std::int64_t n, const Op& op, Functor functor,
                      const Destination& destination) {
    const std::int64_t blocks = Sweep<Functor>::grid(n, context.multiprocessors(), burden_of<Op>);
    Demand needs = demand<Op>(call, blocks, 1, destination.address(context, call, 1));
    needs.columns = own_columns<Op>;
    // Columns in device memory are cleared before the wait, while an earlier launch may still be using them.
    constexpr bool starts_early = Sweep<Functor>::waits_itself && (!HasExactSums<Op> || own_columns<Op> != 0);
    return context.launch(needs, [&](const RouteOf<Op>& route) {
        ReduceArg<Op> arg{op, route, context.backend().stream};
        void* arguments[] = {&arg, &n, &functor};
        context.start(call,
                      {.function = reinterpret_cast<const void*>(&reduce_kernel<Op, Functor>),
                       .blocks = blocks,
                       .threads = Sweep<Functor>::threads,
                       .shared_bytes = shared_column_bytes(needs.exact_sums, needs.columns),
                       .waits_itself = starts_early},
                      arguments);
    });
}

}  // namespace sumac::detail
