// The small steps around calls of the CUDA runtime.
#include "cuda/runtime.hpp"

#include <sumac/error.hpp>

#include "base/text.hpp"
#include "cuda/driver.hpp"

namespace sumac {

bool cuda_available() noexcept {
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess) return count > 0 && !detail::is_forked_from_cuda();
    cudaGetLastError();
    return false;
}

namespace detail {

void fail(const char* call, std::string_view step, cudaError_t status) {
    cudaGetLastError();
    const std::string cause =
        text(step, " failed with ", cudaGetErrorName(status), " (", cudaGetErrorString(status), ")");
    if (status == cudaErrorMemoryAllocation) throw OutOfMemory{call, cause};
    if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
        throw CudaError{call, "there is no GPU with a recent driver, so use Cpu{} in place of Cuda{}; " + cause,
                        status};
    }
    throw CudaError{call, cause, status};
}

void* allocate(const char* call, Memory kind, std::size_t bytes) {
    void* memory = nullptr;
    const bool mapped = kind == Memory::mapped;
    const cudaError_t status = mapped ? cudaHostAlloc(&memory, bytes, cudaHostAllocMapped) : cudaMalloc(&memory, bytes);
    if (status == cudaSuccess) return memory;
    fail(call, text("allocating ", bytes, " bytes of ", mapped ? "mapped" : "device", " memory"), status);
}

bool is_forked_from_cuda() noexcept {
    CUcontext context = nullptr;
    return SUMAC_DRIVER(cuCtxGetCurrent)(&context) == CUDA_ERROR_NOT_INITIALIZED;
}

}  // namespace detail
}  // namespace sumac
