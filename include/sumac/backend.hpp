// The two back ends, as small values that say where work runs and where memory lives.
#pragma once

#include <concepts>
#include <optional>
#include <variant>

struct CUstream_st;

namespace sumac {

/// The host's cores. A call finishes before it returns.
struct Cpu {
    /// The most threads that a call uses, or 0 for `OMP_NUM_THREADS` or else all cores. No result depends on it.
    int threads = 0;
};

/// One stream of one GPU. A call returns once its kernel is queued.
struct Cuda {
    /// A `cudaStream_t` that exists whenever a call is made on it. Null is the legacy default stream.
    CUstream_st* stream = nullptr;
    /// The GPU. Without it, that is the stream's own, or the current one for a default stream.
    std::optional<int> device{};
};

template <class B>
concept Backend = std::same_as<B, Cpu> || std::same_as<B, Cuda>;

namespace detail {
using AnyBackend = std::variant<Cpu, Cuda>;
}  // namespace detail

/// Whether this build has CUDA, and this process has a CUDA driver and a GPU.
bool cuda_available() noexcept;

}  // namespace sumac
