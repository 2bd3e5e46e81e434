// Lists of seeded vectors, each in an allocation of its own.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/vectors.hpp"

template <class T>
struct PlacedList {
    std::vector<Placed<T>> vectors;
    std::vector<std::span<T>> spans;

    /// With `shifted`, every other vector starts one element into its allocation.
    template <class B>
    PlacedList(B backend, int count, std::int64_t n, std::uint64_t seed, bool shifted = false) {
        for (int i = 0; i < count; ++i) {
            spans.push_back(vectors.emplace_back(backend, n, (seed * 10'000) + i, shifted ? i % 2 : 0).span());
        }
    }

    [[nodiscard]] bool matches() const { return std::ranges::all_of(vectors, &Placed<T>::matches); }
};
