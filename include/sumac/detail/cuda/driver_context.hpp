// The CUDA context to which a reducer, a buffer or a graph belongs.
#pragma once

#include <sumac/backend.hpp>
#include <sumac/detail/base/function_ref.hpp>

struct CUctx_st;

namespace sumac::detail {

/// A context is destroyed with all that it holds when the device is reset, when CUDA shuts down at exit, and in a
/// forked child. Its addresses and handles may then belong to others.
class DriverContext {
public:
    DriverContext() = default;

    /// The context of the stream. For a default stream it is the current one, if that is on the right GPU, and else
    /// the GPU's primary context. Throws `InvalidArgument` for a GPU that does not exist, or is not the stream's.
    DriverContext(const char* call, Cuda backend);

    [[nodiscard]] bool is_known() const noexcept { return context_ != nullptr; }
    [[nodiscard]] int device() const noexcept { return device_; }

    /// An ID that no other context of the process ever has.
    [[nodiscard]] unsigned long long number() const noexcept { return number_; }

    [[nodiscard]] bool is_gone() const noexcept;

    /// Throws the `CudaError` that says why a context is gone.
    [[noreturn]] static void refuse(const char* call);

    /// Calls `destroy` in the context, unless that is gone. It breaks no capture.
    void release(FunctionRef<void()> destroy) const noexcept;

    /// Makes the context current, and returns whether `pop` must undo that. If it fails, so does the next CUDA call.
    [[nodiscard]] bool push() const noexcept;
    static void pop() noexcept;

    /// Makes the context current for a scope.
    class Scope {
    public:
        explicit Scope(const DriverContext& context) noexcept : pushed_{context.push()} {}
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope() {
            if (pushed_) pop();
        }

    private:
        bool pushed_;
    };

private:
    CUctx_st* context_ = nullptr;
    unsigned long long number_ = 0;
    int device_ = 0;
};

}  // namespace sumac::detail
