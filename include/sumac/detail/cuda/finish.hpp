// Runs a reduction on a GPU, with the kernel that finishes it if it is global. finish.cuh defines that kernel.
#pragma once

#include <cstdint>

#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/ops/sum.hpp>
#include <sumac/detail/runtime/call.hpp>

namespace sumac::detail {

template <class Op, class Layout>
void start_global_kernel(CudaContext& context, const char* call, const Op& op, const Layout& layout,
                         const GlobalStep& step, std::int64_t blocks);

// The library has those of real sums, which spares its callers' compilers, and serves its own C++ files.
#define SUMAC_GLOBAL_SUM_KERNEL(accuracy)                                                                \
    template void start_global_kernel(CudaContext&, const char*, const Sum<double, Accuracy::accuracy>&, \
                                      const InOrder&, const GlobalStep&, std::int64_t)
extern SUMAC_GLOBAL_SUM_KERNEL(double_precision);
extern SUMAC_GLOBAL_SUM_KERNEL(double_double);
extern SUMAC_GLOBAL_SUM_KERNEL(exact);

template <class Op, class Layout = InOrder>
FutureHandle run_reduction_on(CudaContext& context, const Call& call, const Op& op, StartReduction start,
                              const Layout& layout = {}) {
    // An epilogue that may touch the GPU's memory cannot run on the host.
    const OpEraser<Op, Layout, !EpilogueTraits<Op>::touches_memory> eraser{op, layout};
    return run_erased_reduction(call, eraser.erased(call.name), start,
                                [&](const GlobalStep& step, std::int64_t blocks) {
                                    start_global_kernel(context, call.name, op, layout, step, blocks);
                                });
}

}  // namespace sumac::detail
