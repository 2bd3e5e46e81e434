// Compiles the kernel that opens each replay of a graph.
#include <sumac/detail/cuda/module.cuh>
#include <sumac/detail/runtime/mailbox.hpp>

#include "cuda/runtime.hpp"

namespace sumac::detail {
namespace {

__global__ void count_replay(Word* replays, Word* announced) {
    begin_replay(*replays, *announced);
}

}  // namespace

cudaError_t start_replay_count(cudaStream_t stream, Word* replays, Word* announced) {
    const cudaLaunchConfig_t configuration{1, 1, 0, stream, nullptr, 0};
    return cudaLaunchKernelEx(&configuration, count_replay, replays, announced);
}

}  // namespace sumac::detail
