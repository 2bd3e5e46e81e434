// Runs a CPU reducer's chunks under OpenMP, and keeps device pointers away from them.
#include <sumac/cpu/context.hpp>

#include <cfenv>
#include <exception>

#include <cuda.h>
#include <dlfcn.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include <sumac/error.hpp>

#include "core/text.hpp"

namespace sumac::detail {
namespace {

/// Sets IEEE 754's default modes for a scope. Linking any object built with -ffast-math flushes subnormals.
class DefaultModes {
public:
    DefaultModes() noexcept {
        fegetmode(&saved_);
        fesetmode(FE_DFL_MODE);  // NOLINT(performance-no-int-to-ptr)
    }
    DefaultModes(const DefaultModes&) = delete;
    DefaultModes& operator=(const DefaultModes&) = delete;
    ~DefaultModes() { fesetmode(&saved_); }

private:
    femode_t saved_{};
};

/// It asks the driver, which answers "not initialised" at once where the runtime would start CUDA to answer.
bool is_device_only(const void* address) {
    static const auto get_attributes = [] {
        void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
        return reinterpret_cast<decltype(&cuPointerGetAttributes)>(
            driver == nullptr ? nullptr : dlsym(driver, "cuPointerGetAttributes"));
    }();
    unsigned type = 0;
    unsigned managed = 0;
    CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
    void* answers[] = {&type, &managed};
    return get_attributes != nullptr &&
           get_attributes(2, questions, answers, reinterpret_cast<CUdeviceptr>(address)) == CUDA_SUCCESS &&
           type == CU_MEMORYTYPE_DEVICE && managed == 0;
}

constexpr int most_threads = 1024;

}  // namespace

CpuContext::CpuContext(Cpu backend, Completion /*completion*/) : backend_{backend} {
    if (backend.threads < 0 || backend.threads > most_threads) {
        throw InvalidArgument{"Reducer", text("threads is ", backend.threads, "; it must lie from 0 to ", most_threads)};
    }
}

void CpuContext::require_accessible(const char* call, const Operand& array) {
    require_addressable(call, array);
    if (array.size != 0 && is_device_only(array.data)) {
        throw InvalidArgument{call, text(array.name, " is in device memory, which the CPU cannot read")};
    }
}

void CpuContext::run(std::int64_t count, const void* closure, void (*body)(const void*, std::int64_t)) const {
    const auto run_share = [&](std::int64_t share, std::int64_t shares) {
        const DefaultModes modes;
        for (std::int64_t i = count * share / shares; i < count * (share + 1) / shares; ++i) body(closure, i);
    };
#ifdef _OPENMP
    // The team keeps its size for any count, since libgomp ends and restarts threads when the size changes.
    if (const int threads = backend_.threads != 0 ? backend_.threads : omp_get_max_threads(); count > 1 && threads > 1) {
        std::exception_ptr failure;
#pragma omp parallel num_threads(threads) default(none) shared(run_share, failure)
        try {
            run_share(omp_get_thread_num(), omp_get_num_threads());
        } catch (...) {
#pragma omp critical(sumac_failure)
            failure = std::current_exception();
        }
        if (failure) std::rethrow_exception(failure);
        return;
    }
#endif
    run_share(0, 1);
}

}  // namespace sumac::detail
