// The kernel that opens each replay of a graph.
#pragma once

namespace sumac::detail {

/// One thread runs it, on the addresses of the two arguments of `begin_replay`.
const void* replay_counting_kernel();

}  // namespace sumac::detail
