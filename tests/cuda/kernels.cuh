// What the tests' own kernels share.
#pragma once

#include <cstdint>

#include <sumac/sumac.hpp>

using Total = sumac::Sum<std::int64_t>;

__device__ inline unsigned block_threads() {
    return blockDim.x * blockDim.y * blockDim.z;
}

__device__ inline unsigned thread_in_block() {
    return (((threadIdx.z * blockDim.y) + threadIdx.y) * blockDim.x) + threadIdx.x;
}

__device__ inline std::int64_t block_in_grid() {
    return (((std::int64_t{blockIdx.z} * gridDim.y) + blockIdx.y) * gridDim.x) + blockIdx.x;
}

__device__ inline std::int64_t thread_in_grid() {
    return (block_in_grid() * block_threads()) + thread_in_block();
}

/// Each thread's term is `functor` of its linear index.
template <class Op, class Functor>
__global__ void __launch_bounds__(1024) one_term_each(sumac::ReduceArg<Op> arg, Functor functor) {
    arg.reduce(functor(thread_in_grid()));
}

inline std::int64_t volume(dim3 shape) {
    return std::int64_t{shape.x} * shape.y * shape.z;
}

/// The `start` of a launch of `kernel(arg, arguments...)`.
template <class Kernel, class... Arguments>
auto starter(Kernel kernel, dim3 grid, dim3 block, Arguments... arguments) {
    return [=](auto arg) { kernel<<<grid, block, arg.shared_bytes(), arg.stream()>>>(arg, arguments...); };
}

template <class Op, class Functor>
auto launch_terms(sumac::Reducer<sumac::Cuda>& reducer, Op op, Functor functor, dim3 grid, dim3 block) {
    return reducer.launch(op, {.blocks = volume(grid)}, starter(one_term_each<Op, Functor>, grid, block, functor));
}
