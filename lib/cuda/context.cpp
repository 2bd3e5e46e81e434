// Sets a CUDA reducer up, and checks and queues its launches.
#include <sumac/detail/cuda/context.hpp>

#include <sumac/detail/cuda/modules.hpp>
#include <sumac/error.hpp>

#include "base/text.hpp"
#include "cuda/memory.hpp"
#include "cuda/runtime.hpp"
#include "cuda/stream.hpp"
#include "runtime/pointer.hpp"

namespace sumac::detail {
namespace {

cudaFuncAttributes attributes_of(const char* call, const void* function) {
    cudaFuncAttributes attributes{};
    check(call, "loading the kernel", cudaFuncGetAttributes(&attributes, function));
    return attributes;
}

}  // namespace

std::shared_ptr<Context> make_cuda_context(Cuda backend, Completion completion) {
    const DriverContext driver_context{"Reducer", backend};
    return std::make_shared<CudaContext>(driver_context, spelled_out(backend, driver_context.device()), completion);
}

CudaContext::CudaContext(const DriverContext& driver_context, Cuda backend, Completion completion)
    : Context{std::make_unique<Stream>(backend.stream, driver_context), completion},
      driver_context_{driver_context},
      backend_{backend} {
    check("Reducer", "counting multiprocessors",
          cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, driver_context_.device()));
    check("Reducer", "asking the GPU",
          cudaDeviceGetAttribute(&reads_pageable_memory_, cudaDevAttrPageableMemoryAccess, driver_context_.device()));
    check("Reducer", "asking the GPU",
          cudaDeviceGetAttribute(&shared_limit_, cudaDevAttrMaxSharedMemoryPerBlockOptin, driver_context_.device()));
}

Stream& CudaContext::stream() const {
    return static_cast<Stream&>(device());
}

void CudaContext::synchronize() {
    require_no_capture("synchronize");
    check("synchronize", "work on the stream", cudaStreamSynchronize(backend_.stream));
    queue().settle_all();
}

void CudaContext::load_kernels(const char* call) {
    KernelModule::load_all(call, driver_context_);
}

std::size_t CudaContext::require_accessible(const char* call, const VectorView& array) {
    const PointerAttributes where = locate_checked(call, array);
    if (where.kind == PointerAttributes::Kind::shared) queue().expect_host_visible_writes();
    return where.bytes_left;
}

std::size_t CudaContext::require_readable(const char* call, const VectorView& array) {
    return locate_checked(call, array).bytes_left;
}

PointerAttributes CudaContext::locate_checked(const char* call, const VectorView& array) const {
    require_addressable(call, array);
    if (array.size == 0) return {};
    const auto refuse = [&](const auto&... cause) { throw InvalidArgument{call, text(array.name, cause...)}; };
    PointerAttributes where = locate(array.data);
    if (where.kind == PointerAttributes::Kind::pageable) where = stream().locate_in_capture(call, array);
    if (where.kind == PointerAttributes::Kind::pageable) {
        // The driver also forgets an address once a fault has destroyed the context, which is then the cause to name.
        // The query would end a capture.
        const cudaError_t status = stream().capture(call) ? cudaSuccess : cudaStreamQuery(backend_.stream);
        if (status != cudaErrorNotReady) check(call, "work on the stream", status);
        refuse(" is not in memory that the GPU can read; use a Buffer, or device, managed or pinned memory");
    }
    if (where.kind == PointerAttributes::Kind::device && where.device != driver_context_.device()) {
        refuse(" is on GPU ", where.device, " and the reducer is on GPU ", driver_context_.device());
    }
    if (array.size * array.element_bytes > where.bytes_left) {
        refuse(" has ", array.size, " elements, and its allocation ends after ",
               where.bytes_left / array.element_bytes);
    }
    return where;
}

bool CudaContext::is_captured() const {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(backend_.stream, &status) != cudaSuccess) cudaGetLastError();
    return status != cudaStreamCaptureStatusNone;
}

void CudaContext::copy(const char* call, void* to, const void* from, std::size_t bytes) {
    stream().require_right_thread(call);
    copy_on_stream(call, driver_context_, backend_, to, from, bytes);
}

void CudaContext::require_no_capture(const char* call) const {
    if (stream().capture(call)) throw InvalidArgument{call, "this cannot be done while the stream is captured"};
}

void CudaContext::start_erased(const char* call, const void* kernel, const LaunchShape& shape, void** arguments) {
    cudaLaunchAttribute dependent{};
    dependent.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    dependent.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t configuration{
        .gridDim = {static_cast<unsigned>(shape.blocks), shape.rows, shape.layers},
        .blockDim = shape.threads,
        .dynamicSmemBytes = shape.shared_bytes,
        .stream = backend_.stream,
        .attrs = &dependent,
        .numAttrs = shape.dependent_launch && architecture_of(call, kernel) >= 90 ? 1U : 0U};
    check(call, "the kernel launch", cudaLaunchKernelExC(&configuration, kernel, arguments));
}

int CudaContext::architecture_of(const char* call, const void* function) {
    auto known = architectures_.find(function);
    if (known == architectures_.end()) {
        known = architectures_.emplace(function, attributes_of(call, function).ptxVersion).first;
    }
    return known->second;
}

int CudaContext::allow_most_shared(const char* call, const void* function) {
    auto known = dynamic_shared_limits_.find(function);
    if (known == dynamic_shared_limits_.end()) {
        const int bytes = shared_limit_ - static_cast<int>(attributes_of(call, function).sharedSizeBytes);
        check(call, "loading the kernel",
              cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
        known = dynamic_shared_limits_.emplace(function, bytes).first;
    }
    return known->second;
}

int CudaContext::most_threads_of(const char* call, const void* function) {
    return attributes_of(call, function).maxThreadsPerBlock;
}

std::byte* CudaContext::workspace(const char* call, std::span<const std::byte> contents, std::size_t spare) {
    if (std::byte* const persistent = queue().graph_workspace(call, contents.size() + spare, !contents.empty())) {
        if (!contents.empty()) stream().write_now(persistent, contents);
        return persistent;
    }
    std::byte* const memory = queue().workspace(contents.size() + spare);
    if (contents.empty()) return memory;
    check(call, "copying the arguments",
          cudaMemcpyAsync(memory, contents.data(), contents.size(), cudaMemcpyHostToDevice, backend_.stream));
    // The caller frees `contents`. A GPU that cannot read pageable memory must have had them staged by now.
    if (reads_pageable_memory_ != 0) check(call, "work on the stream", cudaStreamSynchronize(backend_.stream));
    return memory;
}

}  // namespace sumac::detail
