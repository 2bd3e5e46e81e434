// The ways in which the host learns that a GPU result is there.
#pragma once

#include <cstdint>

namespace sumac {

/// How a GPU result reaches the host. The CPU back end finishes each call before it returns, under either.
enum class Completion : std::uint8_t {
    atomic,  ///< The host polls mapped memory. The result can arrive before its kernel has ended.
    event,   ///< The host polls a CUDA event. The kernel has ended, and all its writes are visible.
};

}  // namespace sumac
