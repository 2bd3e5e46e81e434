// Takes the place of this folder's other sources in a build without CUDA, and refuses every way to a GPU.
#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/graph.hpp>
#include <sumac/error.hpp>

#include "cuda/memory.hpp"
#include "runtime/pointer.hpp"

bool sumac::cuda_available() noexcept {
    return false;
}

namespace sumac::detail {
namespace {

[[noreturn]] void refuse(const char* call) {
    constexpr int not_supported = 801;  // cudaErrorNotSupported
    throw CudaError{call,
                    "Sumac was built without CUDA; use Cpu{} in place of Cuda{}, or build it with -DSUMAC_CUDA=ON",
                    not_supported};
}

}  // namespace

PointerAttributes locate(const void* /*address*/) {
    return {};
}

std::shared_ptr<Context> make_cuda_context(Cuda /*backend*/, Completion /*completion*/) {
    refuse("Reducer");
}

std::pair<void*, DriverContext> allocate_on_device(const char* call, Cuda& /*backend*/, std::size_t /*bytes*/) {
    refuse(call);
}

// The rest need one of those two, and so are only there for the linker.

void free_on_device(const DriverContext& /*context*/, void* /*memory*/) noexcept {}

void copy_on_stream(const char* call, const DriverContext& /*context*/, Cuda /*backend*/, void* /*to*/,
                    const void* /*from*/, std::size_t /*bytes*/) {
    refuse(call);
}

CudaGraph::CudaGraph(const std::shared_ptr<Context>& /*context*/, Exchange* /*exchange*/,
                     const std::function<void()>& /*body*/) {
    refuse("Graph");
}

void CudaGraph::launch() const {  // NOLINT(readability-convert-member-functions-to-static)
    refuse("Graph");
}

void CudaGraph::Destroy::operator()(CUgraphExec_st* /*graph*/) const noexcept {}

}  // namespace sumac::detail
