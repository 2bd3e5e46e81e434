// What a CUDA reducer owns, and the checks around each of its launches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <unordered_map>

#include <sumac/backend.hpp>
#include <sumac/completion.hpp>
#include <sumac/detail/cuda/driver_context.hpp>
#include <sumac/detail/runtime/context.hpp>

namespace sumac::detail {

struct LaunchShape {
    std::int64_t blocks;
    unsigned threads;
    std::size_t shared_bytes = 0;
    /// Programmatic dependent launch, from sm_90 on: the kernel calls `wait_for_dependencies` before it touches memory.
    bool dependent_launch = false;
    unsigned rows = 1;  // the grid is `blocks` by `rows` by `layers`
    unsigned layers = 1;
};

class Stream;
struct PointerAttributes;

/// Throws `CudaError` if there is no GPU, or no CUDA in this build.
std::shared_ptr<Context> make_cuda_context(Cuda backend, Completion completion);

class CudaContext final : public Context {
public:
    CudaContext(const DriverContext& driver_context, Cuda backend, Completion completion);

    /// Its stream is never null, which would mean another stream in code built with `--default-stream per-thread`.
    [[nodiscard]] Cuda backend() const { return backend_; }
    [[nodiscard]] const DriverContext& driver_context() const { return driver_context_; }
    [[nodiscard]] int multiprocessors() const { return multiprocessors_; }

    /// The most shared memory that a block can have, static and dynamic together. A multiprocessor has about as much.
    [[nodiscard]] int shared_limit() const { return shared_limit_; }

    std::size_t require_readable(const char* call, const VectorView& array) override;
    std::size_t require_accessible(const char* call, const VectorView& array) override;
    std::byte* workspace(const char* call, std::span<const std::byte> contents, std::size_t spare) override;
    void copy(const char* call, void* to, const void* from, std::size_t bytes) override;
    void synchronize() override;
    void load_kernels(const char* call) override;
    [[nodiscard]] bool is_captured() const override;
    [[nodiscard]] bool push_current() const noexcept override { return driver_context_.push(); }
    void pop_current() const noexcept override { DriverContext::pop(); }

    /// Throws `InvalidArgument` if the stream is being captured.
    void require_no_capture(const char* call) const;

    /// `LaunchQueue::launch` for one of Sumac's own kernels.
    FutureHandle launch(LaunchRequest request, FunctionRef<void(const ExactLaunchParams&)> start_kernel) {
        request.always_delivers = true;
        return queue().launch(request, start_kernel);
    }

    /// Queues one of Sumac's own kernels.
    template <class... Parameters>
    void start(const char* call, void (*kernel)(Parameters...), const LaunchShape& shape,
               const std::type_identity_t<Parameters>&... arguments) {
        void* addresses[] = {static_cast<void*>(const_cast<Parameters*>(std::addressof(arguments)))...};
        start_erased(call, reinterpret_cast<const void*>(kernel), shape, addresses);
    }

    /// The architecture for which `function` was written, as 90 for sm_90. It can be older than the GPU's.
    int architecture_of(const char* call, const void* function);

    /// Lets `function` be launched with all the dynamic shared memory that `shared_limit` leaves it, and returns that.
    int allow_most_shared(const char* call, const void* function);

    /// The largest block with which `function` can be launched.
    static int most_threads_of(const char* call, const void* function);

private:
    [[nodiscard]] Stream& stream() const;
    [[nodiscard]] PointerAttributes locate_checked(const char* call, const VectorView& array) const;
    void start_erased(const char* call, const void* kernel, const LaunchShape& shape, void** arguments);

    DriverContext driver_context_;
    Cuda backend_;
    int multiprocessors_ = 0;
    int shared_limit_ = 0;
    int reads_pageable_memory_ = 0;
    std::unordered_map<const void*, int> architectures_;
    std::unordered_map<const void*, int> dynamic_shared_limits_;
};

}  // namespace sumac::detail
