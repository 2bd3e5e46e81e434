// Captures, instantiates and launches a CUDA graph.
#include <sumac/detail/cuda/graph.hpp>

#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/runtime/call.hpp>
#include <sumac/error.hpp>

#include "cuda/runtime.hpp"

namespace sumac::detail {
namespace {

constexpr const char* call = "Graph";

cudaGraphExec_t instantiate(cudaStream_t stream, const std::function<void()>& body) {
    check(call, "beginning the capture", cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    cudaGraph_t captured = nullptr;
    try {
        body();
    } catch (...) {
        const bool ended = cudaStreamEndCapture(stream, &captured) == cudaSuccess;
        const RelaxedCapture relaxed;
        if (ended) cudaGraphDestroy(captured);
        cudaGetLastError();
        throw;
    }
    check(call, "the capture", cudaStreamEndCapture(stream, &captured));
    const RelaxedCapture relaxed;
    cudaGraphExec_t instance = nullptr;
    const cudaError_t status = cudaGraphInstantiate(&instance, captured);
    cudaGraphDestroy(captured);
    check(call, "instantiating the graph", status);
    return instance;
}

}  // namespace

CudaGraph::CudaGraph(const std::shared_ptr<Context>& context, Exchange* exchange, const std::function<void()>& body)
    : context_{context} {
    auto& gpu = static_cast<CudaContext&>(*context);
    run_call(gpu, call, [&] {
        cudaStream_t stream = gpu.backend().stream;
        if (stream == cudaStreamLegacy) {
            throw InvalidArgument{
                call,
                "the legacy default stream cannot be captured; give the reducer a stream of its own, or "
                "cudaStreamPerThread"};
        }
        gpu.require_no_capture(call);
        gpu.load_kernels(call);
        const std::uint64_t calls = exchange != nullptr ? exchange->calls() : 0;
        try {
            graph_ = {instantiate(stream, body), Destroy{gpu.driver_context()}};
        } catch (...) {
            if (exchange != nullptr) exchange->discard_capture(calls);
            throw;
        }
    });
}

void CudaGraph::launch() const {
    if (!graph_) throw InvalidArgument{call, "the graph was moved from"};
    const auto context = context_.lock();
    if (!context) throw InvalidArgument{call, "the reducer is gone"};
    auto& gpu = static_cast<CudaContext&>(*context);
    run_call(gpu, "Graph::launch", [&] {
        gpu.require_no_capture(call);
        check(call, "the launch", cudaGraphLaunch(graph_.get(), gpu.backend().stream));
    });
}

// A replay that is still running keeps what it needs.
void CudaGraph::Destroy::operator()(CUgraphExec_st* graph) const noexcept {
    driver_context.release([&] { cudaGraphExecDestroy(graph); });
}

}  // namespace sumac::detail
