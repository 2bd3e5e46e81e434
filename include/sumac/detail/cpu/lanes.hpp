// Reduces one chunk in a fixed number of lanes, which the compiler maps onto vectors of any width.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include <sumac/detail/cpu/exact_lanes.hpp>
#include <sumac/detail/cpu/prefetch.hpp>
#include <sumac/detail/ops/elementwise.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>

namespace sumac::detail {

/// Whether `run_round` has an overload for `Functor`.
template <class Functor>
inline constexpr bool has_own_rounds = is_elementwise<Functor>;

/// Calls `take(lane, functor(begin + lane))` for each lane.
template <class Functor, class Take>
void run_round(const Functor& functor, std::int64_t begin, const Take& take) {
    for (int lane = 0; lane < lane_count; ++lane) take(lane, functor(begin + lane));
}

template <class Term, class T, std::size_t Inputs, std::size_t Outputs, class Take>
void run_round(const Elementwise<Term, T, Inputs, Outputs>& functor, std::int64_t begin, const Take& take) {
    for (std::size_t k = 0; k < Inputs; ++k) prefetch_after(functor.input(k) + begin, 2048, lane_count * sizeof(T));
    // An output may be an input, so a loop that stored straight to it would not be vectorised.
    T written[Outputs + 1][lane_count];
    for (int lane = 0; lane < lane_count; ++lane) take(lane, functor.in_lane(begin + lane, written, lane));
    for (std::size_t k = 0; k != Outputs; ++k) std::memcpy(functor.output(k) + begin, written[k], sizeof(written[k]));
}

/// Independent values, stored word by word, so that a vector load takes one member of several of them.
template <class Value, int Count = lane_count>
class Lanes {
    using Piece = std::conditional_t<sizeof(Value) % sizeof(double) == 0 && std::is_class_v<Value>, double, Value>;
    using Pieces = std::array<Piece, sizeof(Value) / sizeof(Piece)>;  // NOLINT(bugprone-sizeof-expression)

public:
    /// Each lane is to be set before it is read.
    Lanes() {}  // NOLINT(modernize-use-equals-default)

    explicit Lanes(const Value& each) {
        for (int lane = 0; lane < Count; ++lane) set(lane, each);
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

    /// Joins the lanes as a tree, which overwrites them.
    template <class Op>
    Value joined(const Op& op) {
        for (int half = Count / 2; half > 0; half /= 2) {
            for (int lane = 0; lane < half; ++lane) set(lane, op.join(get(lane), get(lane + half)));
        }
        return get(0);
    }

private:
    alignas(64) Piece rows_[std::tuple_size_v<Pieces>][Count];
};

template <class Value>
concept FitsLanes = sizeof(Value) <= 64 && (!std::is_class_v<Value> || sizeof(Value) % sizeof(double) == 0);

/// Its terms lie in memory as they are: the doubles of its input, or the products of its first and last.
template <class Functor>
concept HasPlainTerms = requires(const Functor& functor) {
    { functor.input(0) } -> std::same_as<const double*>;
    decltype(functor.term)::plain_factors;
};

/// Gives `sum` the leading terms that it can read straight from memory, and returns where the others begin.
template <HasPlainTerms Functor>
std::int64_t absorb_plain(const Functor& functor, std::int64_t begin, std::int64_t end, ExactLanes& sum) {
    const double* const last = functor.input(std::size(functor.arrays) - 1) + begin;
    return begin + sum.absorb_run(functor.input(0) + begin, decltype(functor.term)::plain_factors == 2 ? last : nullptr,
                                  end - begin);
}

/// The terms of the indices from `begin` up to `end`, joined in an order that depends on those two alone.
/// Their exact sums go to `sums` instead.
template <class Op, class Functor>
RestValue<Op> reduce_chunk(const Op& op, const Functor& functor, std::int64_t begin, std::int64_t end,
                           ExactLanes* sums) {
    using Value = RestValue<Op>;
    const RestOf<Op> rest = Split<Op>::rest(op);
    const auto add = [&](Value& value, int lane, const auto& term) {
        Split<Op>::add(op, value, ExactLanes::Sink{sums, lane}, term);
    };
    const auto absorb = [&](int lanes) {
        for (ExactLanes& sum : std::span{sums, Split<Op>::sums}) sum.absorb(lanes);
    };
    const auto whole_rounds = [&](const auto& step) {
        for (; end - begin >= lane_count; begin += lane_count) {
            run_round(functor, begin, step);
            absorb(lane_count);
        }
    };

    if constexpr (HasPlainTerms<Functor> && is_all_exact<Op> && Split<Op>::sums == 1)
        begin = absorb_plain(functor, begin, end, *sums);
    Value total = rest.identity();
    if constexpr (FitsLanes<Value>) {
        if (end - begin >= lane_count) {
            Lanes<Value> lanes{total};
            whole_rounds([&](int lane, const auto& term) {
                Value value = lanes.get(lane);
                add(value, lane, term);
                lanes.set(lane, value);
            });
            total = lanes.joined(rest);
        }
    } else if constexpr (HasExactSums<Op>) {
        whole_rounds([&](int lane, const auto& term) { add(total, lane, term); });
    }
    for (; begin < end; ++begin) {
        add(total, 0, functor(begin));
        absorb(1);
    }
    return total;
}

}  // namespace sumac::detail
