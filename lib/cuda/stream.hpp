// The `Device` interface, on a real CUDA stream.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <thread>

#include <cuda_runtime_api.h>

#include <sumac/detail/base/array_view.hpp>
#include <sumac/detail/cuda/driver_context.hpp>
#include <sumac/detail/runtime/device.hpp>
#include <sumac/error.hpp>

#include "cuda/graph_memory.hpp"
#include "cuda/runtime.hpp"

namespace sumac::detail {

class Stream final : public Device {
public:
    Stream(cudaStream_t stream, const DriverContext& driver_context)
        : driver_context_{driver_context}, stream_{stream} {}
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    ~Stream() override {
        if (aside_ != nullptr) driver_context_.release([&] { cudaStreamDestroy(aside_); });
    }

    void* allocate(Memory kind, std::size_t bytes) override {
        const DriverContext::Scope scope{driver_context_};
        const RelaxedCapture relaxed;
        return detail::allocate(call, kind, bytes);
    }

    void release(Memory kind, void* memory) noexcept override {
        driver_context_.release([&] { kind == Memory::device ? cudaFree(memory) : cudaFreeHost(memory); });
    }

    [[nodiscard]] bool is_usable() const noexcept override { return !driver_context_.is_gone(); }
    [[noreturn]] void refuse(const char* caller) const override { DriverContext::refuse(caller); }

    void clear(void* memory, std::size_t bytes) override {
        check(call, "clearing device memory", cudaMemsetAsync(memory, 0, bytes, stream_));
    }

    Event create_event() override {
        const DriverContext::Scope scope{driver_context_};
        cudaEvent_t event = nullptr;
        check(call, "creating an event", cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        return event;
    }

    void destroy_event(Event event) noexcept override {
        driver_context_.release([&] { cudaEventDestroy(static_cast<cudaEvent_t>(event)); });
    }

    void record(Event event) override {
        const DriverContext::Scope scope{driver_context_};
        if (capture("Future")) throw InvalidArgument{"Future", "a wait is not possible while the stream is captured"};
        check(call, "work on the stream", cudaEventRecord(static_cast<cudaEvent_t>(event), stream_));
    }

    void require_right_thread(const char* caller) const {
        if (stream_ == cudaStreamPerThread && std::this_thread::get_id() != maker_) {
            throw InvalidArgument{caller, "cudaStreamPerThread is another stream in this thread than in the reducer's"};
        }
    }

    bool passed(Event event) override {
        const DriverContext::Scope scope{driver_context_};
        const RelaxedCapture relaxed;
        const cudaError_t status = cudaEventQuery(static_cast<cudaEvent_t>(event));
        if (status == cudaErrorNotReady) return false;
        check(call, "work on the stream", status);
        return true;
    }

    std::optional<std::uint64_t> capture(const char* caller) override {
        require_right_thread(caller);
        cudaStreamCaptureStatus capturing = cudaStreamCaptureStatusNone;
        check(caller, "asking the stream", cudaStreamIsCapturing(stream_, &capturing));
        if (capturing == cudaStreamCaptureStatusNone) [[likely]]
            return std::nullopt;
        if (capturing == cudaStreamCaptureStatusInvalidated) {
            fail(caller, "the capture", cudaErrorStreamCaptureInvalidated);
        }
        unsigned long long number = 0;
        check(caller, "asking the stream", cudaStreamGetCaptureInfo(stream_, &capturing, &number));
        return number;
    }

    /// Where `array` is, if it was allocated within the capture under way.
    PointerAttributes locate_in_capture(const char* caller, const VectorView& array) {
        const auto number = capture(caller);
        if (!number) return {};
        return graph_memory_.locate(caller, *number, captured_graph(), array.data, array.size * array.element_bytes);
    }

    void give_to_graph(std::shared_ptr<void> token) override {
        using Token = std::shared_ptr<void>;
        cudaGraph_t graph = captured_graph();
        auto owned = std::make_unique<Token>(std::move(token));
        const auto let_go = [](void* held) { delete static_cast<Token*>(held); };
        cudaUserObject_t object = nullptr;
        check(call, "making a user object",
              cudaUserObjectCreate(&object, owned.get(), let_go, 1, cudaUserObjectNoDestructorSync));
        static_cast<void>(owned.release());
        const cudaError_t status = cudaGraphRetainUserObject(graph, object);
        cudaUserObjectRelease(object);
        check(call, "tying storage to the graph", status);
    }

    void count_replay(Word* replays, Word* announced) override {
        check(call, "the kernel launch", start_replay_count(stream_, replays, announced));
    }

    void pack_records(const PackStep& step, std::int64_t blocks) override {
        check(call, "the kernel launch", start_packing(stream_, step, blocks));
    }

    void agree(const Agreement& agreement) override {
        check(call, "the kernel launch", start_agreement(stream_, agreement));
    }

    void wait_until_idle() noexcept override {
        driver_context_.release([] {
            if (cudaDeviceSynchronize() != cudaSuccess) cudaGetLastError();
        });
    }

    void write_now(void* memory, std::span<const std::byte> bytes) override {
        const DriverContext::Scope scope{driver_context_};
        const RelaxedCapture relaxed;
        if (aside_ == nullptr)
            check(call, "making a stream", cudaStreamCreateWithFlags(&aside_, cudaStreamNonBlocking));
        check(call, "a copy", cudaMemcpyAsync(memory, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, aside_));
        check(call, "a copy", cudaStreamSynchronize(aside_));
    }

private:
    static constexpr const char* call = "Reducer";

    [[nodiscard]] cudaGraph_t captured_graph() const {
        cudaStreamCaptureStatus capturing = cudaStreamCaptureStatusNone;
        cudaGraph_t graph = nullptr;
        check(call, "asking the stream", cudaStreamGetCaptureInfo(stream_, &capturing, nullptr, &graph));
        return graph;
    }

    DriverContext driver_context_;
    std::thread::id maker_ = std::this_thread::get_id();
    cudaStream_t stream_;
    cudaStream_t aside_ = nullptr;  // for copies that must stay out of a capture
    GraphMemory graph_memory_;
};

}  // namespace sumac::detail
