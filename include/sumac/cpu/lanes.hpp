// Reduces one chunk in a fixed number of lanes, which the compiler maps onto vectors of any width.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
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
    explicit Lanes(const Value& each) {
        for (int lane = 0; lane < lane_count; ++lane) set(lane, each);
    }

    [[nodiscard]] Value get(int lane) const {
        Pieces pieces;
        for (std::size_t i = 0; i < pieces.size(); ++i) pieces[i] = rows_[i][lane];
        return std::bit_cast<Value>(pieces);
    }

    void set(int lane, const Value& value) {
        const auto pieces = std::bit_cast<Pieces>(value);
        for (std::size_t i = 0; i < pieces.size(); ++i) rows_[i][lane] = pieces[i];
    }

    /// Joins the lanes as a tree, which uses them up.
    template <class Op>
    Value joined(const Op& op) {
        for (int half = lane_count / 2; half > 0; half /= 2) {
            for (int lane = 0; lane < half; ++lane) set(lane, op.join(get(lane), get(lane + half)));
        }
        return get(0);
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
    const RestOf<Op> rest = Split<Op>::rest(op);
    const auto add = [&](Value& value, int lane) {
        Split<Op>::add(op, value, ExactLanes::Sink{sums, lane}, functor(begin + lane));
    };
    const auto absorb = [&](int lanes) {
        for (ExactLanes& sum : std::span{sums, Split<Op>::sums}) sum.absorb(lanes);
    };
    const auto whole_rounds = [&](const auto& step) {
        for (; end - begin >= lane_count; begin += lane_count) {
            prefetch(functor, begin, lane_count);
            for (int lane = 0; lane < lane_count; ++lane) step(lane);
            absorb(lane_count);
        }
    };

    Value total = rest.identity();
    if constexpr (FitsLanes<Value>) {
        if (end - begin >= lane_count) {
            Lanes<Value> lanes{total};
            whole_rounds([&](int lane) {
                Value value = lanes.get(lane);
                add(value, lane);
                lanes.set(lane, value);
            });
            total = lanes.joined(rest);
        }
    } else if constexpr (HasExactSums<Op>) {
        whole_rounds([&](int lane) { add(total, lane); });
    }
    for (; begin < end; ++begin) {
        add(total, 0);
        absorb(1);
    }
    return total;
}

}  // namespace sumac::detail
