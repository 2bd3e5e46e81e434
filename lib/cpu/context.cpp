// Shares a CPU reducer's chunks out among threads, and keeps device pointers away from them.
#include <sumac/detail/cpu/context.hpp>

#include <sumac/error.hpp>

#include "base/default_modes.hpp"
#include "base/text.hpp"
#include "cpu/thread_pool.hpp"
#include "runtime/pointer.hpp"
#include "runtime/reducer_lock.hpp"

namespace sumac::detail {

CpuContext::CpuContext(Cpu backend, Completion /*completion*/) : backend_{backend} {
    require_threads("Reducer", backend);
}

std::size_t CpuContext::require_accessible(const char* call, const VectorView& array) {
    require_addressable(call, array);
    if (array.size != 0 && locate(array.data).kind == PointerAttributes::Kind::device) {
        throw InvalidArgument{call, text(array.name, " is in device memory, which the CPU cannot read")};
    }
    return array.size * array.element_bytes;
}

int CpuContext::threads_for(std::int64_t count) const {
    return shares_for(backend_, count);
}

int CpuContext::run(std::int64_t count, FunctionRef<void(Share)> body) const {
    const ReducerLock::Sealed sealed{*queue_.lock()};
    return run_on_threads(backend_, count, [&](int share, int shares) {
        const DefaultModes modes;
        body({share, count * share / shares, count * (share + 1) / shares});
    });
}

}  // namespace sumac::detail
