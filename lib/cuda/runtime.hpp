// Turns the CUDA runtime's status codes into exceptions, and allocates.
#pragma once

#include <string_view>

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <sumac/backend.hpp>
#include <sumac/detail/runtime/device.hpp>

namespace sumac::detail {

/// Throws `OutOfMemory` or `CudaError`, and clears the thread's last error, which would be reported a second time.
[[noreturn]] void fail(const char* call, std::string_view step, cudaError_t status);

inline void check(const char* call, std::string_view step, cudaError_t status) {
    if (status != cudaSuccess) fail(call, step, status);
}

/// The driver's codes have the numbers of the runtime's.
inline void check(const char* call, std::string_view step, CUresult status) {
    check(call, step, static_cast<cudaError_t>(status));
}

/// In the current context. It builds a message only if it fails: that takes host memory, which may have run out.
void* allocate(const char* call, Memory kind, std::size_t bytes);

/// Whether an ancestor of this process had started CUDA when it forked. The runtime must have found a GPU.
bool is_forked_from_cuda() noexcept;

/// Queues `begin_replay` on one thread.
cudaError_t start_replay_count(cudaStream_t stream, Word* replays, Word* announced);

/// These two queue `pack_records` and `agree`.
cudaError_t start_packing(cudaStream_t stream, const PackStep& step, std::int64_t blocks);
cudaError_t start_agreement(cudaStream_t stream, const Agreement& agreement);

/// `backend` with its GPU filled in, and the legacy default stream in place of null.
inline Cuda spelled_out(Cuda backend, int device) {
    return {backend.stream == nullptr ? cudaStreamLegacy : backend.stream, device};
}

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
