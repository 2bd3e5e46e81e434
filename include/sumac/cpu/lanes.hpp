// Reduces one chunk in a fixed number of lanes, which the compiler maps onto vectors of any width.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sumac/accumulate/elementwise.hpp>
#include <sumac/accumulate/operation.hpp>
#include <sumac/accumulate/split.hpp>
#include <sumac/cpu/exact_lanes.hpp>

namespace sumac::detail {

/// Independent values, stored word by word, so that a vector load takes one member of several of them.
template <class Value>
class Lanes {
    using Piece = std::conditional_t<sizeof(Value) % sizeof(double) == 0 && std::is_class_v<Value>, double, Value>;
    using Pieces = std::array<Piece, sizeof(Value) / sizeof(Piece)>;  // NOLINT(bugprone-sizeof-expression)

public:
    [[nodiscard]] Value get(int lane) const {
        Pieces pieces;
        for (std::size_t i = 0; i < pieces.size(); ++i) pieces[i] = rows_[i][lane];
        return std::bit_cast<Value>(pieces);
    }

    void set(int lane, const Value& value) {
        const auto pieces = std::bit_cast<Pieces>(value);
        for (std::size_t i = 0; i < pieces.size(); ++i) rows_[i][lane] = pieces[i];
    }

private:
    alignas(64) Piece rows_[std::tuple_size_v<Pieces>][lane_count];
};

template <class Value>
concept FitsLanes = sizeof(Value) <= 64 && (!std::is_class_v<Value> || sizeof(Value) % sizeof(double) == 0);

template <class Functor>
void prefetch(const Functor& /*functor*/, std::int64_t /*begin*/, int /*count*/) {}

/// Asks for the elements a little way ahead. Long arithmetic would otherwise leave too few loads in flight.
template <class Term, class T, std::size_t Inputs>
void prefetch(const Elementwise<Term, T, Inputs>& functor, std::int64_t begin, int count) {
    constexpr std::size_t distance = 2048;
    constexpr std::size_t cache_line = 64;
    for (const T* input : functor.inputs) {
        // As an integer, because the address may lie past the array.
        const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(input + begin) + distance;
        for (std::size_t offset = 0; offset < count * sizeof(T); offset += cache_line) {
            __builtin_prefetch(reinterpret_cast<const void*>(ahead + offset));  // NOLINT(performance-no-int-to-ptr)
        }
    }
}

/// The terms of the indices from `begin` up to `end`, joined in an order that depends on those two alone.
/// Their exact sums go to `sums` instead.
template <class Op, class Functor>
RestValue<Op> reduce_chunk(const Op& op, const Functor& functor, std::int64_t begin, std::int64_t end,
                           ExactLanes* sums) {
    using Value = RestValue<Op>;
    const RestOf<Op>& rest = Split<Op>::rest(op);
    const auto add = [&](Value& value, int lane) {
        Split<Op>::add(op, value, ExactLanes::Sink{sums, lane}, functor(begin + lane));
    };
    const auto end_round = [&](int lanes) {
        for (std::size_t i = 0; i != Split<Op>::sums; ++i) sums[i].absorb(lanes);
        begin += lanes;
    };
    Value total = rest.identity();
    if constexpr (FitsLanes<Value>) {
        if (end - begin >= lane_count) {
            Lanes<Value> lanes;
            for (int lane = 0; lane < lane_count; ++lane) lanes.set(lane, total);
            for (; end - begin >= lane_count; end_round(lane_count)) {
                prefetch(functor, begin, lane_count);
                for (int lane = 0; lane < lane_count; ++lane) {
                    Value value = lanes.get(lane);
                    add(value, lane);
                    lanes.set(lane, value);
                }
            }
            for (int half = lane_count / 2; half > 0; half /= 2) {
                for (int lane = 0; lane < half; ++lane)
                    lanes.set(lane, rest.join(lanes.get(lane), lanes.get(lane + half)));
            }
            total = lanes.get(0);
        }
    } else if constexpr (HasExactSums<Op>) {
        for (; end - begin >= lane_count; end_round(lane_count)) {
            prefetch(functor, begin, lane_count);
            for (int lane = 0; lane < lane_count; ++lane) add(total, lane);
        }
    }
    for (; begin < end; end_round(1)) add(total, 0);
    return total;
}

}  // namespace sumac::detail
