// Sets a CUDA reducer up, and checks and queues its launches.
#include <sumac/cuda/context.hpp>

#include <sumac/error.hpp>

#include "core/text.hpp"
#include "cuda/runtime.hpp"
#include "cuda/stream.hpp"

namespace sumac::detail {
namespace {

bool gpu_can_address(const char* call, const void* address) {
    cudaPointerAttributes attributes{};
    check(call, "cudaPointerGetAttributes", cudaPointerGetAttributes(&attributes, address));
    return attributes.type != cudaMemoryTypeUnregistered && attributes.devicePointer == address;
}

}  // namespace

CudaContext::CudaContext(Cuda backend, Completion completion)
    : backend_{spelled_out(backend)},
      device_{device_of("Reducer", backend_)},
      stream_{std::make_unique<Stream>(backend_.stream, device_)},
      ledger_{*stream_, completion} {
    check("Reducer", "counting multiprocessors",
          cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device_));
}

void CudaContext::synchronize() const {
    const DeviceScope scope{"synchronize", device_};
    check("synchronize", "work on the stream", cudaStreamSynchronize(backend_.stream));
}

void CudaContext::require_accessible(const char* call, const Operand& array) const {
    require_addressable(call, array);
    if (array.size == 0) return;
    const DeviceScope scope{call, device_};
    if (!gpu_can_address(call, array.data)) {
        throw InvalidArgument{call, text(array.name, " is not in memory that GPU ", device_,
                                         " can read; use a Buffer, or device, managed or pinned memory")};
    }
    if (!gpu_can_address(call, static_cast<const std::byte*>(array.data) + (array.size * array.element_bytes) - 1)) {
        throw InvalidArgument{call, text(array.name, " has ", array.size, " elements, which run past its allocation")};
    }
}

void CudaContext::start(const char* call, const void* kernel, unsigned blocks, unsigned threads,
                        std::size_t shared_bytes, void** arguments) const {
    check(call, "the kernel launch", cudaLaunchKernel(kernel, blocks, threads, arguments, shared_bytes, backend_.stream));
}

void CudaContext::require_no_capture(const char* call) const {
    // A replay would write to a slot that has since gone to another call.
    if (is_capturing(call, backend_.stream)) throw InvalidArgument{call, "a reduction cannot be captured in a CUDA graph"};
}

}  // namespace sumac::detail
