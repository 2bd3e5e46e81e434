// The small steps around calls of the CUDA runtime.
#include "cuda/runtime.hpp"

#include <sumac/cuda/context.hpp>
#include <sumac/cuda/shared_claim.hpp>
#include <sumac/error.hpp>

#include "core/text.hpp"

namespace sumac {

bool cuda_available() noexcept {
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess) return count > 0;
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

int device_of(const char* call, Cuda backend) {
    std::optional<DeviceScope> scope;
    if (backend.device) {
        int count = 0;
        check(call, "counting the GPUs", cudaGetDeviceCount(&count));
        require_within(call, "the device", *backend.device, 0, count - 1);
        scope.emplace(call, *backend.device);
    }
    int device = 0;
    check(call, "finding the stream's GPU", cudaStreamGetDevice(backend.stream, &device));
    if (backend.device && *backend.device != device) {
        throw InvalidArgument{call, text("the device is ", *backend.device, " and the stream is on GPU ", device)};
    }
    return device;
}

DeviceScope::DeviceScope(const char* call, int device) : device_{device} {
    // With one GPU there is nothing to ask, and asking is 1% of a short call.
    static const bool lone_gpu = [] {
        int count = 0;
        return cudaGetDeviceCount(&count) == cudaSuccess && count == 1;
    }();
    if (lone_gpu) return;
    check(call, "cudaGetDevice", cudaGetDevice(&previous_));
    if (previous_ != device_) check(call, "cudaSetDevice", cudaSetDevice(device_));
}

DeviceScope::~DeviceScope() {
    if (previous_ != device_) cudaSetDevice(previous_);
}

LaunchWatch::LaunchWatch() noexcept : earlier_error_{cudaPeekAtLastError()} {}

void LaunchWatch::check(const char* call) const {
    // A launch that fails with the very error that was pending goes unseen here, and its future reports no result.
    const cudaError_t status = cudaPeekAtLastError();
    if (status == cudaSuccess || static_cast<int>(status) == earlier_error_) return;
    const std::uint32_t claimed = SharedClaim::total();
    if (claimed == 0) fail(call, "the kernel launch", status);
    fail(call, text("the kernel launch, with ", claimed, " shared bytes for exact sums that shared_limit can lower,"),
         status);
}

}  // namespace detail
}  // namespace sumac
