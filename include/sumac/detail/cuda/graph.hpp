// An instantiated CUDA graph.
#pragma once

#include <functional>
#include <memory>

#include <sumac/detail/cuda/driver_context.hpp>
#include <sumac/detail/runtime/context.hpp>

struct CUgraphExec_st;

namespace sumac::detail {

class Exchange;

class CudaGraph {
public:
    /// Captures the work that `body` queues on the stream of `context`, which is a `CudaContext`.
    CudaGraph(const std::shared_ptr<Context>& context, Exchange* exchange, const std::function<void()>& body);

    void launch() const;

private:
    struct Destroy {
        DriverContext driver_context;
        void operator()(CUgraphExec_st* graph) const noexcept;
    };

    std::weak_ptr<Context> context_;
    std::unique_ptr<CUgraphExec_st, Destroy> graph_;
};

}  // namespace sumac::detail
