// Compiles the kernel that opens each replay of a graph.
#include "cuda/replay_count.hpp"

#include <sumac/detail/cuda/module.cuh>
#include <sumac/detail/runtime/mailbox_writer.hpp>

namespace sumac::detail {
namespace {

__global__ void count_replay(Word* replays, Word* announced) {
    begin_replay(*replays, *announced);
}

}  // namespace

const void* replay_counting_kernel() {
    return reinterpret_cast<const void*>(&count_replay);
}

}  // namespace sumac::detail
