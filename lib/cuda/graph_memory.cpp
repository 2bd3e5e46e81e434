// Reads the allocation nodes of a graph under capture.
#include "cuda/graph_memory.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "cuda/runtime.hpp"

namespace sumac::detail {

PointerAttributes GraphMemory::locate(const char* call, std::uint64_t capture, cudaGraph_t graph, const void* address,
                                      std::size_t bytes) {
    if (std::exchange(capture_, capture) != capture) allocations_.clear();
    const auto place = reinterpret_cast<std::uintptr_t>(address);
    if (find(place).bytes_left < bytes) read_nodes(call, graph);
    return find(place);
}

void GraphMemory::read_nodes(const char* call, cudaGraph_t graph) {
    constexpr const char* step = "reading the graph";
    std::size_t count = 0;
    check(call, step, cudaGraphGetNodes(graph, nullptr, &count));
    std::vector<cudaGraphNode_t> nodes(count);
    if (count != 0) check(call, step, cudaGraphGetNodes(graph, nodes.data(), &count));
    for (cudaGraphNode_t node : nodes) {
        cudaGraphNodeType type{};
        check(call, step, cudaGraphNodeGetType(node, &type));
        if (type != cudaGraphNodeTypeMemAlloc) continue;
        cudaMemAllocNodeParams made{};
        check(call, step, cudaGraphMemAllocNodeGetParams(node, &made));
        const auto start = reinterpret_cast<std::uintptr_t>(made.dptr);
        Allocation& known =
            allocations_.try_emplace(start + made.bytesize, Allocation{start, made.poolProps.location.id})
                .first->second;
        known.start = std::min(known.start, start);
    }
}

PointerAttributes GraphMemory::find(std::uintptr_t address) const {
    // A graph reuses the addresses that it has freed, so several allocations may hold one. The longest counts.
    PointerAttributes found;
    for (auto next = allocations_.upper_bound(address); next != allocations_.end(); ++next) {
        const auto& [end, allocation] = *next;
        if (allocation.start <= address) found = {PointerAttributes::Kind::device, allocation.device, end - address};
    }
    return found;
}

}  // namespace sumac::detail
