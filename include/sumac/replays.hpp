// The results of a call that was captured in a CUDA graph.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include <sumac/future.hpp>

namespace sumac {

/// The result of one replay, and that replay's number. The first is 1.
template <class T>
struct Replayed {
    std::int64_t number;
    T result;
};

template <>
struct Replayed<void> {
    std::int64_t number;
};

/// Follows a captured call from replay to replay. The results of the last four are kept. It is move-only, and using
/// it counts as using the reducer.
template <class T>
class Replays {
public:
    /// Takes the future of a captured call, before the graph's first launch. Throws `InvalidArgument` otherwise.
    explicit Replays(Future<T> captured) : captured_{std::move(captured)} {
        detail::allocating("Replays", [&] { captured_.handle_.subscribe(); });
    }

    /// The future of replay `number`, which has been launched on the reducer's stream. It throws `InvalidArgument` if
    /// that is not so, or if it is first polled after four more replays have begun.
    [[nodiscard]] Future<T> of(std::int64_t number) const {
        return detail::allocating("Replays",
                                  [&] { return Future<T>{captured_.handle_.replay(number), captured_.decode_}; });
    }

    /// The newest whole result, unless there is none yet, or later replays overtook the reading. It only reads mapped
    /// memory, so the graph may be on any stream. It throws that replay's `KernelError`, but cannot see a fault of the
    /// GPU.
    [[nodiscard]] std::optional<Replayed<T>> latest() const {
        return detail::allocating("Replays", [&]() -> std::optional<Replayed<T>> {
            const auto [number, bytes] = captured_.handle_.latest();
            if (number == 0) return std::nullopt;
            if constexpr (std::same_as<T, void>) {
                return Replayed<T>{number};
            } else {
                return Replayed<T>{number, captured_.decode_.from(bytes)};
            }
        });
    }

    /// Call it before launching replay `number`, and no future from `of` is ever too late: it waits for those that
    /// this replay would overtake.
    void make_room_for(std::int64_t number) const { captured_.handle_.make_room_for(number); }

private:
    Future<T> captured_;
};

}  // namespace sumac
