// What a CPU reducer owns, and the threads that run its chunks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <variant>
#include <vector>

#include <sumac/backend.hpp>
#include <sumac/completion.hpp>
#include <sumac/detail/base/function_ref.hpp>
#include <sumac/detail/cpu/exact_lanes.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/error.hpp>
#include <sumac/range.hpp>

namespace sumac::detail {

class CpuContext {
public:
    CpuContext(Cpu backend, Completion completion);

    [[nodiscard]] Cpu backend() const { return backend_; }
    LaunchQueue& queue() { return queue_; }
    static std::monostate make_current() { return {}; }
    static void synchronize() {}
    static void load_kernels(const char* /*call*/) {}
    static bool is_captured() { return false; }

    static void copy_in(const char* /*call*/, void* address, std::span<const std::byte> bytes) {
        std::ranges::copy(bytes, static_cast<std::byte*>(address));
    }

    /// Throws `InvalidArgument` unless the host can address `array`. Returns its bytes.
    static std::size_t require_accessible(const char* call, const VectorView& array);
    static void require_readable(const char* call, const VectorView& array) { require_accessible(call, array); }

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
    int run(std::int64_t count, FunctionRef<void(Share)> body) const;  // NOLINT(modernize-use-nodiscard)

    /// Room for `count` exact sums of the call in progress.
    ExactLanes* exact_sums(std::size_t count) { return fit("Reducer", exact_sums_, count); }

    /// Room for the partials of the call in progress, with no alignment.
    std::byte* partials(std::size_t bytes) { return fit("Reducer", partials_, bytes); }

    /// Memory for the call in progress: a copy of `contents`, then `spare` bytes more. It is aligned for any scalar.
    std::byte* workspace(const char* call, std::span<const std::byte> contents, std::size_t spare = 0) {
        fit(call, workspace_, contents.size() + spare);
        std::copy(contents.begin(), contents.end(), workspace_.begin());  // NOLINT(modernize-use-ranges)
        return workspace_.data();
    }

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
    LaunchQueue queue_;
    std::vector<std::byte> partials_;
    std::vector<std::byte> workspace_;
    std::vector<ExactLanes> exact_sums_;
};

}  // namespace sumac::detail
