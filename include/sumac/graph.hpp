// A sequence of calls that is captured once, and then launched as a whole.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <sumac/detail/cuda/graph.hpp>
#include <sumac/reducer.hpp>
#include <sumac/replays.hpp>

namespace sumac {
namespace detail {

template <class T>
inline constexpr bool is_future = false;

template <class T>
inline constexpr bool is_future<Future<T>> = true;

}  // namespace detail

/// Replays the calls that a body makes on a reducer. `Returned` is the body's `void`, or the `Future` of one call.
/// A GPU calls the body once and a CPU at each launch, so it must make the same calls each time, and all that it
/// refers to must outlive the launches. A graph is move-only.
template <Backend B, class Returned>
class Graph {
    static_assert(sizeof(B) == 0, "sumac: the body of a Graph returns nothing, or the Future of one of its calls");
};

template <>
class Graph<Cuda, void> {
public:
    /// Calls `body` once, with the reducer's stream under capture. That must not be the legacy default stream.
    Graph(Reducer<Cuda>& reducer, const std::function<void()>& body)
        : graph_{reducer.shared_context(), reducer.exchange(), body} {}

    /// Queues one replay on the reducer's stream.
    void launch() { graph_.launch(); }  // NOLINT(readability-make-member-function-const)

private:
    detail::CudaGraph graph_;
};

template <class T>
class Graph<Cuda, Future<T>> {
public:
    Graph(Reducer<Cuda>& reducer, const std::function<Future<T>()>& body)
        : graph_{reducer.shared_context(), reducer.exchange(), [&] { replays_.emplace(body()); }} {}

    /// Queues one replay, and returns its own result. It first waits for the replay of four launches ago, if that
    /// one's future is still held.
    Future<T> launch() {
        const Replays<T>& replays = *replays_;  // NOLINT(bugprone-unchecked-optional-access)
        replays.make_room_for(launched_ + 1);
        graph_.launch();
        return replays.of(++launched_);
    }

private:
    std::optional<Replays<T>> replays_;
    detail::CudaGraph graph_;
    std::int64_t launched_ = 0;
};

/// The CPU has nothing to capture: it keeps the body, and calls it at each launch.
template <class Returned>
    requires std::is_void_v<Returned> || detail::is_future<Returned>
class Graph<Cpu, Returned> {
public:
    Graph(Reducer<Cpu>& reducer, std::function<Returned()> body)
        : context_{reducer.shared_context()}, body_{detail::allocating("Graph", [&] {
              return std::make_unique<std::function<Returned()>>(std::move(body));
          })} {}

    Returned launch() {
        if (!body_) throw InvalidArgument{"Graph", "the graph was moved from"};
        const auto context = context_.lock();
        if (!context) throw InvalidArgument{"Graph", "the reducer is gone"};
        if constexpr (std::is_void_v<Returned>) {
            detail::run_call(*context, "Graph::launch", *body_);
        } else {
            Returned future;
            detail::run_call(*context, "Graph::launch", [&] { future = (*body_)(); });
            return future;
        }
    }

private:
    std::weak_ptr<detail::Context> context_;
    std::unique_ptr<std::function<Returned()>> body_;
};

template <Backend B, std::invocable Body>
Graph(Reducer<B>&, Body) -> Graph<B, std::invoke_result_t<Body>>;

}  // namespace sumac
