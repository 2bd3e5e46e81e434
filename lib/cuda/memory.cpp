// Allocates, frees and copies device memory in its own context.
#include "cuda/memory.hpp"

#include <memory>

#include "cuda/runtime.hpp"

namespace sumac::detail {

std::pair<void*, DriverContext> allocate_on_device(const char* call, Cuda& backend, std::size_t bytes) {
    const DriverContext context{call, backend};
    backend = spelled_out(backend, context.device());
    const DriverContext::Scope scope{context};
    const auto free = [&](void* memory) { free_on_device(context, memory); };
    std::unique_ptr<void, decltype(free)> memory{allocate(call, Memory::device, bytes), free};
    check(call, "zeroing", cudaMemsetAsync(memory.get(), 0, bytes, backend.stream));
    // The zeros must not land after a write from another stream.
    check(call, "work on the stream", cudaStreamSynchronize(backend.stream));
    return {memory.release(), context};
}

void free_on_device(const DriverContext& context, void* memory) noexcept {
    context.release([&] { cudaFree(memory); });
}

void copy_on_stream(const char* call, const DriverContext& context, Cuda backend, void* to, const void* from,
                    std::size_t bytes) {
    if (context.is_gone()) DriverContext::refuse(call);
    const DriverContext::Scope scope{context};
    check(call, "the copy", cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, backend.stream));
    check(call, "work on the stream", cudaStreamSynchronize(backend.stream));
}

}  // namespace sumac::detail
