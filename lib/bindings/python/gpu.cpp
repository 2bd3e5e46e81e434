// Checks and orders streams, and allocates arrays on a GPU.
#include "bindings/python/gpu.hpp"

#ifdef SUMAC_WITH_CUDA

#include <algorithm>
#include <memory>
#include <vector>

#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <sumac/detail/cuda/driver_context.hpp>

#include "cuda/memory.hpp"
#include "cuda/runtime.hpp"

namespace sumac::python {
namespace {

struct DeviceMemory {
    detail::DriverContext context;
    void* data = nullptr;

    // cudaFree waits for the GPU, and so for whichever streams still read the array.
    ~DeviceMemory() { detail::free_on_device(context, data); }
};

/// Unlike a `Buffer`, it is not zeroed, which would wait for the stream.
nb::ndarray<nb::array_api> device_array(int device, const std::vector<std::size_t>& shape, std::string_view type) {
    constexpr const char* call = "a result";
    const ElementType& element = element_type(type);
    std::size_t bytes = element.bytes;
    for (const std::size_t extent : shape) {
        if (__builtin_mul_overflow(bytes, extent, &bytes)) throw OutOfMemory{call, "it is larger than any memory"};
    }
    std::unique_ptr<DeviceMemory> memory;
    without_gil([&] {
        memory = std::make_unique<DeviceMemory>(detail::DriverContext{call, Cuda{.device = device}});
        const detail::DriverContext::Scope scope{memory->context};
        memory->data = detail::allocate(call, detail::Memory::device, std::max<std::size_t>(bytes, 1));
    });
    void* const data = memory->data;
    const nb::capsule owner{
        memory.release(), [](void* owned) noexcept { without_gil([&] { delete static_cast<DeviceMemory*>(owned); }); }};
    const nb::dlpack::dtype dtype{element.dlpack_code, static_cast<std::uint8_t>(8 * element.bytes), 1};
    return {data, shape.size(), shape.data(), owner, nullptr, dtype, nb::device::cuda::value, device};
}

}  // namespace

void require_no_capture(const char* call, Place place) {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    detail::check(call, "asking the stream", cudaStreamIsCapturing(place.cuda_stream(), &capture));
    if (capture != cudaStreamCaptureStatusNone)
        throw InvalidArgument{call, "a call cannot be captured in a CUDA graph"};
}

void order_streams(const char* call, Place waiter, Place other) {
    cudaEvent_t event = nullptr;
    detail::check(call, "creating an event", cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    cudaError_t status = cudaEventRecord(event, other.cuda_stream());
    if (status == cudaSuccess) status = cudaStreamWaitEvent(waiter.cuda_stream(), event);
    cudaEventDestroy(event);
    detail::check(call, "ordering two streams", status);
}

void bind_device_arrays(nb::module_& module) {
    module.def("device_array", device_array);
}

}  // namespace sumac::python

#else

// No reducer can be made on a GPU, so none is reached.
void sumac::python::require_no_capture(const char* /*call*/, Place /*place*/) {}
void sumac::python::order_streams(const char* /*call*/, Place /*waiter*/, Place /*other*/) {}
void sumac::python::bind_device_arrays(nb::module_& /*module*/) {}

#endif
