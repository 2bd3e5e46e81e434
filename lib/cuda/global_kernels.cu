// Compiles the kernels of global calls that every program needs.
#include <sumac/detail/cuda/finish.cuh>
#include <sumac/detail/runtime/agreement.hpp>
#include <sumac/detail/runtime/pack_step.hpp>

#include "cuda/runtime.hpp"

namespace sumac::detail {
namespace {

__global__ void __launch_bounds__(PackStep::threads) pack_kernel(const __grid_constant__ PackStep step) {
    pack_records(CudaBlock<PackStep::threads>{}, step);
}

__global__ void __launch_bounds__(GlobalStep::threads) agreement_kernel(const __grid_constant__ Agreement agreement) {
    agree(CudaBlock<GlobalStep::threads>{}, agreement);
}

}  // namespace

cudaError_t start_packing(cudaStream_t stream, const PackStep& step, std::int64_t blocks) {
    const cudaLaunchConfig_t configuration{static_cast<unsigned>(blocks), PackStep::threads, 0, stream, nullptr, 0};
    return cudaLaunchKernelEx(&configuration, pack_kernel, step);
}

cudaError_t start_agreement(cudaStream_t stream, const Agreement& agreement) {
    const cudaLaunchConfig_t configuration{1, GlobalStep::threads, 0, stream, nullptr, 0};
    return cudaLaunchKernelEx(&configuration, agreement_kernel, agreement);
}

SUMAC_GLOBAL_SUM_KERNEL(double_precision);
SUMAC_GLOBAL_SUM_KERNEL(double_double);
SUMAC_GLOBAL_SUM_KERNEL(exact);

}  // namespace sumac::detail
