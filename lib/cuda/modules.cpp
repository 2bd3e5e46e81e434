// Loads the kernels that CUDA would otherwise load at their first launch.
#include <sumac/detail/cuda/modules.hpp>

#include <mutex>
#include <utility>
#include <vector>

#include "cuda/driver.hpp"
#include "cuda/runtime.hpp"

namespace sumac::detail {
namespace {

constinit std::mutex list_mutex;
constinit KernelModule* first = nullptr;

struct Driver {
    decltype(&cuFuncGetModule) find_module = SUMAC_DRIVER(cuFuncGetModule);
    decltype(&cuModuleGetFunctionCount) count_kernels = SUMAC_DRIVER(cuModuleGetFunctionCount);
    decltype(&cuModuleEnumerateFunctions) list_kernels = SUMAC_DRIVER(cuModuleEnumerateFunctions);
    decltype(&cuFuncLoad) load = SUMAC_DRIVER(cuFuncLoad);

    void load_module(const char* call, void (*kernel)()) const {
        constexpr const char* step = "loading the kernels";
        CUfunction member = nullptr;
        if (const cudaError_t status = cudaGetFuncBySymbol(&member, reinterpret_cast<const void*>(kernel));
            status != cudaSuccess) {
            if (status == cudaErrorMemoryAllocation) fail(call, step, status);
            // The file is for another GPU or driver, which is an error only if one of its kernels is launched.
            cudaGetLastError();
            return;
        }
        CUmodule whole = nullptr;
        unsigned count = 0;
        check(call, step, find_module(&whole, member));
        check(call, step, count_kernels(&count, whole));
        std::vector<CUfunction> kernels(count);
        check(call, step, list_kernels(kernels.data(), count, whole));
        for (CUfunction each : kernels) check(call, step, load(each));
    }
};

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

void KernelModule::load_all(const char* call, const DriverContext& driver_context) {
    // A driver from before CUDA 12.4 cannot list a module's kernels.
    const Driver driver;
    if (driver.load == nullptr) return;
    const RelaxedCapture relaxed;
    const std::scoped_lock lock{list_mutex};
    for (KernelModule* each = first; each != nullptr; each = each->next_) {
        if (each->loaded_in_ != driver_context.number()) driver.load_module(call, each->kernel_);
        each->loaded_in_ = driver_context.number();
    }
}

}  // namespace sumac::detail
