// Runs a functor over an index range on the GPU, in one launch.
#pragma once

#include <cstdint>

#include <sumac/cuda/context.hpp>
#include <sumac/cuda/reduce_arg.cuh>
#include <sumac/cuda/sweep.cuh>
#include <sumac/protocol/ledger.hpp>

namespace sumac::detail {

template <class Op, class Functor>
__global__ void __launch_bounds__(Sweep<Functor>::threads)
    reduce_kernel(const ReduceArg<Op> arg, const std::int64_t n, const Functor functor) {
    auto terms = arg.accumulator();
    // `gridDim` says the same, but lies in another line of the constant cache, which each launch finds cold.
    Sweep<Functor>::walk(n, arg.blocks(), functor, terms);
    arg.reduce(terms, CudaBlock<Sweep<Functor>::threads>{});
}

/// Lets a functor with no result ride the same sweep.
template <class Functor>
struct Effect {
    Functor functor;

    __device__ bool operator()(std::int64_t i) const {
        functor(i);
        return true;
    }

    __device__ static void add(bool /*term*/) {}
};

template <class Functor>
__global__ void __launch_bounds__(Sweep<Effect<Functor>>::threads)
    for_each_kernel(const std::int64_t n, const Effect<Functor> effect) {
    Sweep<Effect<Functor>>::walk(n, gridDim.x, effect, effect);
}

template <class Functor>
void for_each_index(CudaContext& context, const char* call, std::int64_t n, const Functor& functor) {
    using Plan = Sweep<Effect<Functor>>;
    if (n == 0) return;
    Effect<Functor> effect{functor};
    void* arguments[] = {&n, &effect};
    const DeviceScope scope{call, context.device()};
    context.start(call,
                  {.function = reinterpret_cast<const void*>(&for_each_kernel<Functor>),
                   .blocks = Plan::grid(n, context.multiprocessors(), 0),
                   .threads = Plan::threads},
                  arguments);
}

template <class Op, class Functor>
Ticket reduce_indices(CudaContext& context, const char* call, std::int64_t n, const Op& op, Functor functor,
                      const Destination& destination) {
    const std::int64_t blocks = Sweep<Functor>::grid(n, context.multiprocessors(), sizeof(ValueOf<Op>));
    return context.launch(demand<Op>(call, blocks, 1, destination.address(context, call, 1)), [&](const Route& route) {
        ReduceArg<Op> arg{op, route, context.backend().stream};
        void* arguments[] = {&arg, &n, &functor};
        context.start(call,
                      {.function = reinterpret_cast<const void*>(&reduce_kernel<Op, Functor>),
                       .blocks = blocks,
                       .threads = Sweep<Functor>::threads,
                       .shared_bytes = arg.shared_bytes(),
                       .waits_itself = Sweep<Functor>::waits_itself},
                      arguments);
    });
}

}  // namespace sumac::detail
