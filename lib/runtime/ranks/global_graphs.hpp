// The graphs that hold a reducer's global calls. The caller may launch them unseen, for as long as they exist.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/graph_storage.hpp"

namespace sumac::detail {

/// Any thread may call any member.
class GlobalGraphs {
public:
    struct Graph {
        std::weak_ptr<void> token;
        Word* announced;  // mapped memory, the replays that have begun
        Word* progress;   // mapped memory, the replay and the number of the last call that has ended
        std::uint32_t calls = 0;
        std::vector<std::shared_ptr<void>> kept{};
    };

    /// Adds a call to the graph under capture, and keeps `state` for as long as that can be replayed. Returns the
    /// graph's `progress`, and the call's number.
    std::pair<Word*, std::uint32_t> add_call(GraphStorage& storage, std::shared_ptr<void> state = {}) {
        const std::scoped_lock lock{mutex_};
        if (!storage.has_global_calls) {
            graphs_.remove_if([](const Graph& graph) { return graph.token.expired(); });
            graphs_.push_back({storage.token(), storage.announced(), storage.mapped_word()});
            storage.has_global_calls = true;
        }
        Graph& graph = graphs_.back();
        if (state) graph.kept.push_back(std::move(state));
        return {graph.progress, ++graph.calls};
    }

    template <class Visit>
    void each_alive(const Visit& visit) {
        const std::scoped_lock lock{mutex_};
        for (const Graph& graph : graphs_) {
            if (const auto alive = graph.token.lock()) visit(graph);
        }
    }

    [[nodiscard]] bool any_alive() {
        const std::scoped_lock lock{mutex_};
        return std::ranges::any_of(graphs_, [](const Graph& graph) { return !graph.token.expired(); });
    }

private:
    std::mutex mutex_;
    std::list<Graph> graphs_;
};

}  // namespace sumac::detail
