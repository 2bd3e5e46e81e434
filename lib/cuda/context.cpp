// Sets a CUDA reducer up, and checks and queues its launches.
#include <sumac/detail/cuda/context.hpp>

#include <sumac/detail/cuda/modules.hpp>
#include <sumac/error.hpp>

#include "base/text.hpp"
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

CudaContext::CudaContext(Cuda backend, Completion completion)
    : driver_context_{"Reducer", backend},
      backend_{spelled_out(backend, driver_context_.device())},
      stream_{std::make_unique<Stream>(backend_.stream, driver_context_)},
      queue_{*stream_, completion} {
    check("Reducer", "counting multiprocessors",
          cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, driver_context_.device()));
    check("Reducer", "asking the GPU",
          cudaDeviceGetAttribute(&reads_pageable_memory_, cudaDevAttrPageableMemoryAccess, driver_context_.device()));
}

CudaContext::~CudaContext() = default;

void CudaContext::synchronize() {
    require_no_capture("synchronize");
    check("synchronize", "work on the stream", cudaStreamSynchronize(backend_.stream));
    queue_.settle_all();
}

void CudaContext::load_kernels(const char* call) const {
    KernelModule::load_all(call, driver_context_);
}

std::size_t CudaContext::require_accessible(const char* call, const VectorView& array) const {
    const PointerAttributes where = locate_checked(call, array);
    if (where.kind == PointerAttributes::Kind::shared) queue_.expect_host_visible_writes();
    return where.bytes_left;
}

void CudaContext::require_readable(const char* call, const VectorView& array) const {
    static_cast<void>(locate_checked(call, array));
}

PointerAttributes CudaContext::locate_checked(const char* call, const VectorView& array) const {
    require_addressable(call, array);
    if (array.size == 0) return {};
    const auto refuse = [&](const auto&... cause) { throw InvalidArgument{call, text(array.name, cause...)}; };
    PointerAttributes where = locate(array.data);
    if (where.kind == PointerAttributes::Kind::pageable) where = stream_->locate_in_capture(call, array);
    if (where.kind == PointerAttributes::Kind::pageable) {
        // The driver also disowns an address once a fault has taken the context, which is then the cause to name.
        // The question would end a capture.
        const cudaError_t status = stream_->capture(call) ? cudaSuccess : cudaStreamQuery(backend_.stream);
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

void CudaContext::copy_in(const char* call, void* address, std::span<const std::byte> bytes) const {
    check(call, "copying the results",
          cudaMemcpyAsync(address, bytes.data(), bytes.size(), cudaMemcpyDefault, backend_.stream));
    check(call, "work on the stream", cudaStreamSynchronize(backend_.stream));
}

void CudaContext::require_no_capture(const char* call) const {
    if (stream_->capture(call)) throw InvalidArgument{call, "this cannot be done while the stream is captured"};
}

void CudaContext::start(const char* call, const Kernel& kernel, void** arguments) {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t configuration{
        .gridDim = {static_cast<unsigned>(kernel.blocks), kernel.rows, kernel.layers},
        .blockDim = kernel.threads,
        .dynamicSmemBytes = kernel.shared_bytes,
        .stream = backend_.stream,
        .attrs = &early,
        .numAttrs = kernel.dependent_launch && architecture_of(call, kernel.function) >= 90 ? 1U : 0U};
    check(call, "the kernel launch", cudaLaunchKernelExC(&configuration, kernel.function, arguments));
}

int CudaContext::architecture_of(const char* call, const void* function) {
    auto known = architectures_.find(function);
    if (known == architectures_.end()) {
        known = architectures_.emplace(function, attributes_of(call, function).ptxVersion).first;
    }
    return known->second;
}

int CudaContext::most_threads_of(const char* call, const void* function) {
    return attributes_of(call, function).maxThreadsPerBlock;
}

std::byte* CudaContext::workspace(const char* call, std::span<const std::byte> contents, std::size_t spare) {
    if (std::byte* const persistent = queue_.graph_workspace(call, contents.size() + spare)) {
        stream_->write_now(persistent, contents);
        return persistent;
    }
    std::byte* const memory = queue_.workspace(contents.size() + spare);
    if (contents.empty()) return memory;
    check(call, "copying the arguments",
          cudaMemcpyAsync(memory, contents.data(), contents.size(), cudaMemcpyHostToDevice, backend_.stream));
    // The caller frees `contents`. A GPU that cannot read pageable memory must have had them staged by now.
    if (reads_pageable_memory_ != 0) check(call, "work on the stream", cudaStreamSynchronize(backend_.stream));
    return memory;
}

}  // namespace sumac::detail
