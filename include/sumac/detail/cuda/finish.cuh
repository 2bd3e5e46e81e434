// The kernel that finishes a global call.
#pragma once

#include <cstdint>

#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/finish.hpp>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/runtime/global_step.hpp>

namespace sumac::detail {

template <class Op, class Layout>
__global__ void __launch_bounds__(GlobalStep::threads)
    global_kernel(const __grid_constant__ GlobalStep step, const Op op, const Layout layout) {
    wait_for_dependencies();
    finish_global(CudaBlock<GlobalStep::threads>{}, op, layout, step);
}

template <class Op, class Layout>
void start_global_kernel(CudaContext& context, const char* call, const Op& op, const Layout& layout,
                         const GlobalStep& step, std::int64_t blocks) {
    context.start(call, &global_kernel<Op, Layout>,
                  {.blocks = blocks, .threads = GlobalStep::threads, .dependent_launch = true}, step, op, layout);
}

}  // namespace sumac::detail
