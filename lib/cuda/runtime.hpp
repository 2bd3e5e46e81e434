// Turns the CUDA runtime's status codes into exceptions, and finds a stream's device.
#pragma once

#include <string_view>

#include <cuda_runtime_api.h>

#include <sumac/backend.hpp>

namespace sumac::detail {

/// Throws `OutOfMemory` or `CudaError`, and takes the error off the thread, where it would be met a second time.
[[noreturn]] void fail(const char* call, std::string_view step, cudaError_t status);

inline void check(const char* call, std::string_view step, cudaError_t status) {
    if (status != cudaSuccess) fail(call, step, status);
}

/// `backend` with the legacy default stream spelled out in place of null.
inline Cuda spelled_out(Cuda backend) {
    return backend.stream == nullptr ? Cuda{cudaStreamLegacy} : backend;
}

int device_of(const char* call, Cuda backend);

/// Lets this thread allocate and query while some stream is being captured, without breaking that capture.
class RelaxedCapture {
public:
    RelaxedCapture() noexcept { cudaThreadExchangeStreamCaptureMode(&mode_); }
    RelaxedCapture(const RelaxedCapture&) = delete;
    RelaxedCapture& operator=(const RelaxedCapture&) = delete;
    ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

private:
    cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace sumac::detail
