// What a CPU reducer owns, and the threads that run its chunks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <vector>

#include <sumac/backend.hpp>
#include <sumac/detail/base/function_ref.hpp>
#include <sumac/detail/cpu/exact_lanes.hpp>
#include <sumac/detail/runtime/context.hpp>
#include <sumac/error.hpp>

namespace sumac::detail {

class CpuContext final : public Context {
public:
    explicit CpuContext(Cpu backend);

    [[nodiscard]] Cpu backend() const { return backend_; }

    std::size_t require_readable(const char* call, const VectorView& array) override;
    std::byte* workspace(const char* call, std::span<const std::byte> contents, std::size_t spare) override;
    void copy(const char* call, void* to, const void* from, std::size_t bytes) override;

    /// Calls `fill(writer)`, which writes `bytes` of results or records, and returns their handle.
    FutureHandle deliver(const char* call, const Delivery& delivery, std::size_t bytes,
                         FunctionRef<void(const HostWriter&)> fill);

    /// The indices from `begin` up to `end`, which one thread takes. No other share of the call has its `thread`.
    struct Share {
        int thread;
        std::int64_t begin;
        std::int64_t end;
    };

    /// The most threads that `run` uses for `count` indices.
    [[nodiscard]] int threads_for(std::int64_t count) const;

    /// Calls `body(share)` for shares that make up the indices, with subnormals kept and rounding to nearest, and
    /// returns how many there were. If any call throws, one of the exceptions is passed on.
    int run(std::int64_t count, FunctionRef<void(Share)> body);

    /// Room for `count` exact sums of the call in progress.
    ExactLanes* exact_sums(std::size_t count) { return fit("Reducer", exact_sums_, count); }

    /// Room for the partials of the call in progress, with no alignment.
    std::byte* partials(std::size_t bytes) { return fit("Reducer", partials_, bytes); }

private:
    template <class T>
    static T* fit(const char* call, std::vector<T>& store, std::size_t count) {
        try {
            if (store.size() < count) store.resize(count);
        } catch (const std::bad_alloc&) {
            out_of_host_memory(call, count * sizeof(T));
        }
        return store.data();
    }

    Cpu backend_;

    std::vector<std::byte> partials_;
    std::vector<std::byte> workspace_;
    std::vector<ExactLanes> exact_sums_;
};

}  // namespace sumac::detail
