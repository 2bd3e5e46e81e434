// The updates and sums of a call to `fuse`, with their types erased.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <sumac/detail/base/formula.hpp>
#include <sumac/detail/base/operand.hpp>

namespace sumac::detail {

inline constexpr std::size_t most_updates = 8;
inline constexpr std::size_t most_terms = 4;
inline constexpr std::size_t most_sums = 8;
inline constexpr std::size_t most_vectors = 16;

/// Keeps up to `Capacity` items and counts any more, which the call refuses where the other ranks hear of it.
template <class T, std::size_t Capacity>
struct Counted {
    std::array<T, Capacity> items;
    std::size_t count = 0;

    void push_back(T item) {
        if (count < Capacity) items[count] = std::move(item);
        ++count;
    }

    [[nodiscard]] std::span<const T> kept() const { return {items.data(), count < Capacity ? count : Capacity}; }
};

struct FusedTerm {
    Formula coefficient;
    Operand vector;
};

struct FusedUpdate {
    Operand target;
    std::vector<FusedTerm> terms;
    Formula constant{};  // which fills the target if there are no terms
};

/// Those of `fuse` have the numbers of the C API's `sumac_sum_kind`.
enum class SumKind : std::uint8_t {
    change,  // Re⟨a, a - b⟩, with the difference taken in double, for `cg_step`
    sum,
    norm_squared,
    dot,
    unconjugated_dot,
    real_dot,
};

/// A sum of one vector has it twice.
struct FusedSum {
    SumKind kind;
    Operand a;
    Operand b;
};

using FusedUpdates = Counted<const FusedUpdate*, most_updates>;
using FusedSums = Counted<const FusedSum*, most_sums>;

}  // namespace sumac::detail
