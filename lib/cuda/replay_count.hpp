// The kernel that opens each replay of a graph.
#pragma once

#include <cuda_runtime_api.h>

#include <sumac/detail/runtime/launch_params.hpp>

namespace sumac::detail {

/// Queues `begin_replay` on one thread.
cudaError_t start_replay_count(cudaStream_t stream, Word* replays, Word* announced);

}  // namespace sumac::detail
