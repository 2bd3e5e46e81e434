// The interface that a reducer needs of either back end, so that the checks of a call are compiled once.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include <sumac/completion.hpp>
#include <sumac/detail/base/array_view.hpp>
#include <sumac/detail/runtime/device.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>

namespace sumac::detail {

/// Throws `InvalidArgument` unless the host can address `array`.
void require_on_host(const char* call, const VectorView& array);

/// The base of `CpuContext` and `CudaContext`. But for the accessors, its members are for use within `run_call`.
class Context {
public:
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    virtual ~Context() = default;

    [[nodiscard]] bool is_gpu() const { return device_ != nullptr; }
    [[nodiscard]] LaunchQueue& queue() { return queue_; }

    /// Throws `InvalidArgument` unless the back end can address `array`. Returns the bytes from its start that it can.
    virtual std::size_t require_readable(const char* call, const VectorView& array) = 0;

    /// The same for an array that the call may write. If the host can address it, the next result is fenced.
    virtual std::size_t require_accessible(const char* call, const VectorView& array) {
        return require_readable(call, array);
    }

    /// Memory for the next launch alone: a copy of `contents`, then `spare` bytes more. It is aligned for any scalar.
    virtual std::byte* workspace(const char* call, std::span<const std::byte> contents, std::size_t spare) = 0;

    /// Copies between the host and the back end after the stream's earlier work, and waits for that.
    virtual void copy(const char* call, void* to, const void* from, std::size_t bytes) = 0;

    virtual void synchronize() {}
    virtual void load_kernels(const char* /*call*/) {}

    /// Whether the stream is being captured in a graph. False too if CUDA cannot say, which leaves the error to the
    /// launch.
    [[nodiscard]] virtual bool is_captured() const { return false; }

    /// Makes the CUDA context current, and returns whether `pop_current` must undo that.
    [[nodiscard]] virtual bool push_current() const noexcept { return false; }
    virtual void pop_current() const noexcept {}

protected:
    Context() = default;
    Context(std::unique_ptr<Device> device, Completion completion)
        : device_{std::move(device)}, queue_{*device_, completion} {}

    [[nodiscard]] Device& device() const { return *device_; }

private:
    std::unique_ptr<Device> device_;
    LaunchQueue queue_;
};

}  // namespace sumac::detail
