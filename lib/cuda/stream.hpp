// The protocol's `Device`, on a real CUDA stream.
#pragma once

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

    // Both calls wait for the device. They fail only when the context is gone, and the memory with it.
    void release(Memory kind, void* memory) noexcept override {
        const RelaxedCapture relaxed;
        kind == Memory::device ? cudaFree(memory) : cudaFreeHost(memory);
    }

    void clear(void* memory, std::size_t bytes) override {
        check(call, "clearing the counters", cudaMemsetAsync(memory, 0, bytes, stream_));
    }

    Event create_event() override {
        cudaEvent_t event = nullptr;
        check(call, "creating an event", cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        return event;
    }

    void destroy_event(Event event) noexcept override { cudaEventDestroy(static_cast<cudaEvent_t>(event)); }

    void record(Event event) override {
        const DeviceScope scope{call, device_};
        if (is_capturing(call, stream_))
            throw InvalidArgument{"Future", "cannot wait while the stream is being captured"};
        check(call, "work on the stream", cudaEventRecord(static_cast<cudaEvent_t>(event), stream_));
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

    cudaStream_t stream_;
    int device_;
};

}  // namespace sumac::detail
