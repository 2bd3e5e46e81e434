// Finds a context and makes it current through the driver, since the runtime would start a primary context instead.
#include <sumac/detail/cuda/driver_context.hpp>

#include <sumac/detail/base/array_view.hpp>
#include <sumac/error.hpp>

#include "base/text.hpp"
#include "cuda/driver.hpp"
#include "cuda/runtime.hpp"

namespace sumac::detail {
namespace {

CUresult number_of(CUcontext context, unsigned long long& number) noexcept {
    return SUMAC_DRIVER(cuCtxGetId)(context, &number);
}

CUcontext current_context() noexcept {
    CUcontext context = nullptr;
    SUMAC_DRIVER(cuCtxGetCurrent)(&context);
    return context;
}

CUcontext primary_context(const char* call, int device) {
    const RelaxedCapture relaxed;
    check(call, "starting the GPU", cudaInitDevice(device, 0, 0));
    CUdevice handle = 0;
    CUcontext context = nullptr;
    check(call, "finding the GPU", SUMAC_DRIVER(cuDeviceGet)(&handle, device));
    check(call, "finding the GPU's context", SUMAC_DRIVER(cuDevicePrimaryCtxRetain)(&context, handle));
    // The runtime holds it too.
    SUMAC_DRIVER(cuDevicePrimaryCtxRelease)(handle);
    return context;
}

}  // namespace

DriverContext::DriverContext(const char* call, Cuda backend) {
    int count = 0;
    check(call, "counting the GPUs", cudaGetDeviceCount(&count));
    if (is_forked_from_cuda()) refuse(call);
    if (backend.device) require_within(call, "the device", *backend.device, 0, count - 1);

    if (backend.stream == nullptr || backend.stream == cudaStreamLegacy || backend.stream == cudaStreamPerThread) {
        int current = 0;
        check(call, "finding the current GPU", cudaGetDevice(&current));
        device_ = backend.device.value_or(current);
        context_ = current_context();
        if (device_ != current || context_ == nullptr || number_of(context_, number_) != CUDA_SUCCESS) {
            context_ = primary_context(call, device_);
        }
    } else {
        check(call, "finding the stream's context", SUMAC_DRIVER(cuStreamGetCtx)(backend.stream, &context_));
        const Scope scope{*this};
        check(call, "finding the stream's GPU", cudaGetDevice(&device_));
        if (backend.device && *backend.device != device_) {
            throw InvalidArgument{call, text("the device is ", *backend.device, " and the stream is on GPU ", device_)};
        }
    }
    check(call, "asking the context", number_of(context_, number_));
}

bool DriverContext::is_gone() const noexcept {
    if (!is_known()) return false;
    unsigned long long number = 0;
    switch (number_of(context_, number)) {
        case CUDA_SUCCESS: return number != number_;
        case CUDA_ERROR_CONTEXT_IS_DESTROYED:
        case CUDA_ERROR_INVALID_CONTEXT:
        case CUDA_ERROR_NOT_INITIALIZED:
        case CUDA_ERROR_DEINITIALIZED: return true;
        default: return false;  // A context that has faulted keeps its memory.
    }
}

void DriverContext::refuse(const char* call) {
    if (is_forked_from_cuda()) {
        throw CudaError{call,
                        "CUDA cannot be used in a process that was forked after its parent used it; use Cpu{} in the "
                        "child, or start the child with exec",
                        cudaErrorInitializationError};
    }
    throw CudaError{call, "the GPU was reset, its context was destroyed, or CUDA has shut down",
                    cudaErrorContextIsDestroyed};
}

void DriverContext::release(FunctionRef<void()> destroy) const noexcept {
    if (is_gone()) return;
    const Scope scope{*this};
    const RelaxedCapture relaxed;
    destroy();
}

bool DriverContext::push() const noexcept {
    return current_context() != context_ && SUMAC_DRIVER(cuCtxPushCurrent)(context_) == CUDA_SUCCESS;
}

void DriverContext::pop() noexcept {
    CUcontext popped = nullptr;
    SUMAC_DRIVER(cuCtxPopCurrent)(&popped);
}

}  // namespace sumac::detail
