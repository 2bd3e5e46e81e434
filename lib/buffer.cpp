// Allocates, zeroes and copies the memory of a `Buffer`.
#include <sumac/buffer.hpp>

#include <algorithm>
#include <cstring>
#include <new>

#include <cuda/cmath>

#include <sumac/detail/runtime/context.hpp>
#include <sumac/error.hpp>

#include "base/text.hpp"
#include "cpu/thread_pool.hpp"
#include "cuda/memory.hpp"

namespace sumac::detail {

Allocation::Allocation(AnyBackend backend, std::int64_t size, std::size_t element_bytes)
    : backend_{backend}, size_{size}, element_bytes_{element_bytes} {
    constexpr const char* call = "Buffer";
    require_count(call, "the size", size);
    std::int64_t bytes = 0;
    if (__builtin_mul_overflow(size, element_bytes, &bytes)) {
        throw OutOfMemory{call, text(size, " elements of ", element_bytes, " bytes are more than any memory holds")};
    }
    if (bytes == 0) return;

    if (auto* const gpu = std::get_if<Cuda>(&backend_)) {
        const auto [memory, context] = allocate_on_device(call, *gpu, bytes);
        memory_ = {static_cast<std::byte*>(memory), Release{context}};
        return;
    }

    require_threads(call, std::get<Cpu>(backend_));
    memory_.reset(static_cast<std::byte*>(::operator new(bytes, std::align_val_t{alignment}, std::nothrow)));
    if (!memory_) out_of_host_memory(call, bytes);
    // The threads that will read each part touch it first, which puts its pages on their NUMA node.
    constexpr std::int64_t part = 1 << 20;
    const std::int64_t parts = cuda::ceil_div(bytes, part);
    run_on_threads(std::get<Cpu>(backend_), parts, [&](int share, int shares) {
        const std::int64_t begin = parts * share / shares * part;
        const std::int64_t end = std::min(parts * (share + 1) / shares * part, bytes);
        std::memset(memory_.get() + begin, 0, end - begin);
    });
}

void Allocation::Release::operator()(std::byte* memory) const noexcept {
    if (driver_context.is_known()) {
        free_on_device(driver_context, memory);
    } else {
        ::operator delete(memory, std::align_val_t{alignment});
    }
}

void Allocation::write(const void* from, std::int64_t count, std::int64_t offset) {
    copy("Buffer::copy_from", locate("Buffer::copy_from", count, offset), from, count);
}

void Allocation::read(void* to, std::int64_t count, std::int64_t offset) const {
    copy("Buffer::copy_to", to, locate("Buffer::copy_to", count, offset), count);
}

std::byte* Allocation::locate(const char* call, std::int64_t count, std::int64_t offset) const {
    if (offset < 0 || count > size() - offset) {
        throw InvalidArgument{call, text(count, " elements from offset ", offset, " do not fit a buffer of ", size())};
    }
    return memory_.get() + (offset * element_bytes_);
}

void Allocation::copy(const char* call, void* to, const void* from, std::int64_t count) const {
    if (count == 0) return;
    if (const auto* const gpu = std::get_if<Cuda>(&backend_)) {
        copy_on_stream(call, memory_.get_deleter().driver_context, *gpu, to, from, count * element_bytes_);
    } else {
        require_on_host(call, {"the source", from, count, element_bytes_, 1});
        require_on_host(call, {"the destination", to, count, element_bytes_, 1});
        std::memmove(to, from, count * element_bytes_);
    }
}

}  // namespace sumac::detail
