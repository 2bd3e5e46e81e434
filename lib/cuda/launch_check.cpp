// Reads the stream and the error of a caller's launch.
#include <sumac/detail/cuda/launch_check.hpp>

#include <cstdint>

#include <sumac/detail/cuda/shared_reservation.hpp>
#include <sumac/error.hpp>

#include "base/text.hpp"
#include "cuda/runtime.hpp"

// nvcc and clang compile `kernel<<<configuration>>>(arguments)` to a push of the configuration, then the arguments, and
// then a stub that pops it and launches. The toolkit declares these two in crt/, for nvcc alone.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, CUstream_st* stream);
extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace sumac::detail {
namespace {

thread_local LaunchCheck* innermost = nullptr;

/// Each `LaunchCheck` pushes a placeholder, so that there is always something to pop.
struct Configuration {
    dim3 grid;
    dim3 block;
    std::size_t shared_bytes = SIZE_MAX;
    cudaStream_t stream = nullptr;

    [[nodiscard]] bool is_placeholder() const { return shared_bytes == SIZE_MAX; }

    void push(const char* call) const {
        if (__cudaPushCallConfiguration(grid, block, shared_bytes, stream) != 0) out_of_host_memory(call);
    }

    static Configuration pop() noexcept {
        Configuration top;
        __cudaPopCallConfiguration(&top.grid, &top.block, &top.shared_bytes, static_cast<void*>(&top.stream));
        return top;
    }
};

}  // namespace

LaunchCheck::LaunchCheck(const char* call, CUstream_st* stream)
    : call_{call}, stream_{stream}, outer_{innermost}, earlier_error_{cudaPeekAtLastError()} {
    Configuration{}.push(call);
    innermost = this;
}

LaunchCheck::~LaunchCheck() {
    innermost = outer_;
    // An argument that throws leaves its launch's configuration behind.
    while (!Configuration::pop().is_placeholder()) {
    }
}

void LaunchCheck::note_used(CUstream_st* stream) noexcept {
    for (LaunchCheck* launch = innermost; launch != nullptr; launch = launch->outer_) {
        launch->stream_used_ = launch->stream_used_ || launch->stream_ == stream;
    }
}

void LaunchCheck::require_stream(CUstream_st* stream, bool null_is_per_thread) {
    if (innermost == nullptr) return;
    const Configuration top = Configuration::pop();
    top.push(innermost->call_);
    if (top.is_placeholder()) return;
    cudaStream_t null_stream = null_is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
    if ((top.stream != nullptr ? top.stream : null_stream) != stream) {
        throw KernelError{innermost->call_,
                          "the kernel is on another stream than the reducer's; launch it on arg.stream()"};
    }
    note_used(stream);
}

void LaunchCheck::check() const {
    // A launch that fails with the very error that was pending goes unseen here, and its future reports no result.
    if (const cudaError_t status = cudaPeekAtLastError();
        status != cudaSuccess && static_cast<int>(status) != earlier_error_) {
        const std::uint32_t reserved = SharedReservation::total();
        if (reserved == 0) fail(call_, "the kernel launch", status);
        fail(call_,
             text("the kernel launch, with ", reserved, " shared bytes for exact sums that shared_limit can lower,"),
             status);
    }
    if (!stream_used_) throw KernelError{call_, "arg.stream() was never called; launch the kernel on that stream"};
}

}  // namespace sumac::detail
