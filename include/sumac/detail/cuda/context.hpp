// What a CUDA reducer owns, and the checks around each of its launches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>

#include <sumac/backend.hpp>
#include <sumac/completion.hpp>
#include <sumac/detail/cuda/driver_context.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/range.hpp>

namespace sumac::detail {

struct Kernel {
    const void* function;
    std::int64_t blocks;
    unsigned threads;
    std::size_t shared_bytes = 0;
    /// From sm_90 on, it waits for the stream's earlier work before it touches memory, so the launch need not.
    bool dependent_launch = false;
    unsigned rows = 1;  // of `blocks` blocks, in the y of the grid
    unsigned layers = 1;
};

class Stream;
struct PointerAttributes;

/// But for `make_current` and the accessors, its members are for use within `run_call`.
class CudaContext {
public:
    CudaContext(Cuda backend, Completion completion);
    CudaContext(const CudaContext&) = delete;
    CudaContext& operator=(const CudaContext&) = delete;
    ~CudaContext();

    /// Its stream is never null, which would mean another stream in code built with `--default-stream per-thread`.
    [[nodiscard]] Cuda backend() const { return backend_; }
    [[nodiscard]] const DriverContext& driver_context() const { return driver_context_; }
    [[nodiscard]] DriverContext::Scope make_current() const { return DriverContext::Scope{driver_context_}; }
    [[nodiscard]] int multiprocessors() const { return multiprocessors_; }
    LaunchQueue& queue() { return queue_; }
    void synchronize();
    void load_kernels(const char* call) const;

    /// Throws `InvalidArgument` unless the GPU can address `array`. Returns the bytes from its start that it can.
    /// If the host can address it too, the next result also covers the writes to it.
    std::size_t require_accessible(const char* call, const VectorView& array) const;  // NOLINT(modernize-use-nodiscard)

    /// The same for an array that the call does not write.
    void require_readable(const char* call, const VectorView& array) const;

    /// False too if CUDA cannot say, which leaves the error to the launch.
    [[nodiscard]] bool is_captured() const;

    /// Copies `bytes` to memory that the GPU can address, after the stream's earlier work, and waits for that.
    void copy_in(const char* call, void* address, std::span<const std::byte> bytes) const;

    /// Throws `InvalidArgument` if the stream is being captured.
    void require_no_capture(const char* call) const;

    /// `LaunchQueue::launch` for one of Sumac's own kernels.
    FutureHandle launch(LaunchRequest request, FunctionRef<void(const ExactLaunchParams&)> start) {
        request.always_delivers = true;
        return queue_.launch(request, start);
    }

    /// Queues one of Sumac's own kernels.
    void start(const char* call, const Kernel& kernel, void** arguments);

    /// The architecture for which `function` was written, as 90 for sm_90. It can be older than the GPU's.
    int architecture_of(const char* call, const void* function);

    /// The largest block with which `function` can be launched.
    static int most_threads_of(const char* call, const void* function);

    /// Device memory for the next launch alone: a copy of `contents`, then `spare` bytes more.
    std::byte* workspace(const char* call, std::span<const std::byte> contents, std::size_t spare = 0);

private:
    [[nodiscard]] PointerAttributes locate_checked(const char* call, const VectorView& array) const;

    DriverContext driver_context_;
    Cuda backend_;
    int multiprocessors_ = 0;
    int reads_pageable_memory_ = 0;
    std::unordered_map<const void*, int> architectures_;
    std::unique_ptr<Stream> stream_;
    LaunchQueue queue_;
};

}  // namespace sumac::detail
