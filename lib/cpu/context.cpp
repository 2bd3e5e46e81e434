// Shares a CPU reducer's chunks out among threads, and gives them memory.

#include <sumac/detail/cpu/context.hpp>

#include <algorithm>
#include <cstring>

#include "base/default_modes.hpp"
#include "cpu/thread_pool.hpp"
#include "runtime/reducer_lock.hpp"

namespace sumac::detail {

CpuContext::CpuContext(Cpu backend) : backend_{backend} {
    require_threads("Reducer", backend);
}

std::size_t CpuContext::require_readable(const char* call, const VectorView& array) {
    require_on_host(call, array);
    return array.size * array.element_bytes;
}

std::byte* CpuContext::workspace(const char* call, std::span<const std::byte> contents, std::size_t spare) {
    std::byte* const memory = fit(call, workspace_, contents.size() + spare);
    std::ranges::copy(contents, memory);
    return memory;
}

void CpuContext::copy(const char* /*call*/, void* to, const void* from, std::size_t bytes) {
    if (bytes != 0) std::memmove(to, from, bytes);
}

FutureHandle CpuContext::deliver(const char* call, const Delivery& delivery, std::size_t bytes,
                                 FunctionRef<void(const HostWriter&)> fill) {
    auto [handle, results] = queue().finished(delivery.to_host ? bytes : 0);
    if (bytes != 0) fill({call, delivery.address, delivery.to_host ? results : nullptr, delivery.records});
    return std::move(handle);
}

int CpuContext::threads_for(std::int64_t count) const {
    return shares_for(backend_, count);
}

int CpuContext::run(std::int64_t count, FunctionRef<void(Share)> body) {
    const ReducerLock::Sealed sealed{*queue().lock()};
    return run_on_threads(backend_, count, [&](int share, int shares) {
        const DefaultModes modes;
        body({share, count * share / shares, count * (share + 1) / shares});
    });
}

}  // namespace sumac::detail
