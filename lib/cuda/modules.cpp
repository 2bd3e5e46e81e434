// Loads the kernels that CUDA would otherwise load at their first launch.
#include <sumac/cuda/modules.hpp>

#include <mutex>
#include <utility>
#include <vector>

#include "cuda/driver.hpp"
#include "cuda/runtime.hpp"

namespace sumac::detail {
namespace {

constinit std::mutex list_mutex;
constinit KernelModule* first = nullptr;

}  // namespace

KernelModule::KernelModule(void (*kernel)()) noexcept : kernel_{kernel} {
    const std::scoped_lock lock{list_mutex};
    next_ = std::exchange(first, this);
}

KernelModule::~KernelModule() {
    const std::scoped_lock lock{list_mutex};
    KernelModule** link = &first;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
}

void KernelModule::load_all(const char* call, const Origin& origin) {
    const RelaxedCapture relaxed;
    const std::scoped_lock lock{list_mutex};
    for (KernelModule* each = first; each != nullptr; each = each->next_) {
        if (each->loaded_in_ != origin.number()) each->load(call);
        each->loaded_in_ = origin.number();
    }
}

void KernelModule::load(const char* call) const {
    constexpr const char* step = "loading the kernels";
    CUfunction member = nullptr;
    const cudaError_t status = cudaGetFuncBySymbol(&member, reinterpret_cast<const void*>(kernel_));
    if (status == cudaErrorNoKernelImageForDevice) {
        // The file is for another GPU, which is an error only if one of its kernels is launched here.
        cudaGetLastError();
        return;
    }
    check(call, step, status);
    CUmodule whole = nullptr;
    unsigned count = 0;
    check(call, step, SUMAC_DRIVER(cuFuncGetModule)(&whole, member));
    check(call, step, SUMAC_DRIVER(cuModuleGetFunctionCount)(&count, whole));
    std::vector<CUfunction> kernels(count);
    check(call, step, SUMAC_DRIVER(cuModuleEnumerateFunctions)(kernels.data(), count, whole));
    for (CUfunction kernel : kernels) check(call, step, SUMAC_DRIVER(cuFuncLoad)(kernel));
}

}  // namespace sumac::detail
