// Checks, on the host, how a caller launches the kernel that takes a `ReduceArg`.
#pragma once

#include <sumac/host_device.hpp>

struct CUstream_st;

namespace sumac::detail {

/// It lasts for one `launch`. Launches nest on the calling thread's stack, whatever their reducers.
class LaunchCheck {
public:
    LaunchCheck(const char* call, CUstream_st* stream);
    LaunchCheck(const LaunchCheck&) = delete;
    LaunchCheck& operator=(const LaunchCheck&) = delete;
    ~LaunchCheck();

    /// Throws `CudaError` if a launch has failed since construction, and `KernelError` if nothing has shown that the
    /// kernel is on the right stream.
    void check() const;

    /// Notes that the caller has taken `stream` from an arg.
    static void note_used(CUstream_st* stream) noexcept;

    /// If a `<<<...>>>` is reading its arguments, throws `KernelError` unless it is on `stream`. A null stream there
    /// means `cudaStreamPerThread` if `null_is_per_thread`.
    static void require_stream(CUstream_st* stream, bool null_is_per_thread);

private:
    const char* call_;
    CUstream_st* stream_;
    LaunchCheck* outer_;
    int earlier_error_;  // that an earlier call left with the thread
    bool stream_used_ = false;
};

/// The stream of an arg. A launch copies its arguments after it has named its stream, so the copy can compare the two.
class CheckedStream {
public:
    explicit CheckedStream(CUstream_st* stream) : stream_{stream} {}

    SUMAC_HOST_DEVICE CheckedStream(const CheckedStream& other) : stream_{other.stream_} {
#ifndef __CUDA_ARCH__
        LaunchCheck::require_stream(stream_, null_is_per_thread);
#endif
    }

    CheckedStream& operator=(const CheckedStream&) = default;
    ~CheckedStream() = default;

    [[nodiscard]] CUstream_st* get() const {
        LaunchCheck::note_used(stream_);
        return stream_;
    }

private:
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    static constexpr bool null_is_per_thread = true;
#else
    static constexpr bool null_is_per_thread = false;
#endif

    CUstream_st* stream_;
};

}  // namespace sumac::detail
