// The protocol's `Device`, on a real CUDA stream.
#pragma once

#include <thread>

#include <cuda_runtime_api.h>

#include <sumac/cuda/context.hpp>
#include <sumac/error.hpp>
#include <sumac/protocol/device.hpp>

#include "core/text.hpp"
#include "cuda/runtime.hpp"

namespace sumac::detail {

class Stream final : public Device {
public:
    Stream(cudaStream_t stream, int device) : stream_{stream}, device_{device} {}

    void* allocate(Memory kind, std::size_t bytes) override {
        const RelaxedCapture relaxed;
        void* memory = nullptr;
        if (kind == Memory::device) {
            check(call, text("allocating ", bytes, " bytes of device memory"), cudaMalloc(&memory, bytes));
        } else {
            check(call, text("allocating ", bytes, " bytes of mapped memory"),
                  cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
        }
        return memory;
    }

    // These fail only when the context is gone, and the memory with it.
    void release(Memory kind, void* memory) noexcept override {
        const RelaxedCapture relaxed;
        kind == Memory::device ? cudaFree(memory) : cudaFreeHost(memory);
    }

    void clear(void* memory, std::size_t bytes) override {
        check(call, "clearing device memory", cudaMemsetAsync(memory, 0, bytes, stream_));
    }

    Event create_event() override {
        cudaEvent_t event = nullptr;
        check(call, "creating an event", cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        return event;
    }

    void destroy_event(Event event) noexcept override { cudaEventDestroy(static_cast<cudaEvent_t>(event)); }

    bool record(Event event) override {
        const DeviceScope scope{call, device_};
        require_right_thread("Future");
        const cudaError_t status = require_no_capture("Future", "a wait is not possible while the stream is captured");
        if (status == cudaErrorStreamCaptureImplicit) {
            // The legacy stream is out of bounds for as long as any blocking stream is being captured.
            cudaGetLastError();
            return false;
        }
        check(call, "work on the stream", cudaEventRecord(static_cast<cudaEvent_t>(event), stream_));
        return true;
    }

    void require_right_thread(const char* caller) const {
        if (stream_ == cudaStreamPerThread && std::this_thread::get_id() != maker_) {
            throw InvalidArgument{caller, "cudaStreamPerThread is another stream in this thread than in the reducer's"};
        }
    }

    /// Throws unless a reduction can be queued on the stream now, from this thread.
    void require_launchable(const char* launcher) const {
        require_right_thread(launcher);
        // A replay would write to a slot that has since gone to another call.
        check(launcher, "asking the stream",
              require_no_capture(launcher, "this call cannot be captured in a CUDA graph"));
    }

    bool passed(Event event) override {
        const RelaxedCapture relaxed;
        const cudaError_t status = cudaEventQuery(static_cast<cudaEvent_t>(event));
        if (status == cudaErrorNotReady) return false;
        check(call, "work on the stream", status);
        return true;
    }

private:
    static constexpr const char* call = "Reducer";

    /// Returns the status of the question.
    cudaError_t require_no_capture(const char* caller, const char* refusal) const {
        cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
        const cudaError_t status = cudaStreamIsCapturing(stream_, &capture);
        if (status == cudaSuccess && capture != cudaStreamCaptureStatusNone) throw InvalidArgument{caller, refusal};
        return status;
    }

    std::thread::id maker_ = std::this_thread::get_id();
    cudaStream_t stream_;
    int device_;
};

}  // namespace sumac::detail
