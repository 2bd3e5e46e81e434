// The memory that `cudaMallocAsync` has allocated within a capture, of which the driver knows nothing until a replay.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include <cuda_runtime_api.h>

#include "runtime/pointer.hpp"

namespace sumac::detail {

class GraphMemory {
public:
    /// Looks for the `bytes` at `address` in the allocations of `graph`, which is that of capture number `capture`.
    PointerAttributes locate(const char* call, std::uint64_t capture, cudaGraph_t graph, const void* address,
                             std::size_t bytes);

private:
    struct Allocation {
        std::uintptr_t start;
        int device;
    };

    void read_nodes(const char* call, cudaGraph_t graph);
    [[nodiscard]] PointerAttributes find(std::uintptr_t address) const;

    std::uint64_t capture_ = 0;
    std::map<std::uintptr_t, Allocation> allocations_;  // by their ends
};

}  // namespace sumac::detail
