// What the last stage takes from the finished forest: the label of each run, and the terms of its lattice's census.
#pragma once

#include <cstdint>

#include <sumac/host_device.hpp>
#include <sumac/label.hpp>

#include "algorithms/label/forest.hpp"
#include "algorithms/label/layout.hpp"

namespace sumac::detail {

struct CensusOp {
    struct Value {
        std::uint32_t count;
        std::uint32_t set_sites;
        std::uint32_t largest;
        std::uint32_t percolation;  // as `Traits::reach`, with a low face for each axis that is spanned
        std::uint64_t sum_size_squared;
    };

    int rank;
    bool sizes;
    bool percolation;

    SUMAC_HOST_DEVICE static Value identity() { return {}; }

    SUMAC_HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {a.count + b.count, a.set_sites + b.set_sites, a.largest > b.largest ? a.largest : b.largest,
                a.percolation | b.percolation, a.sum_size_squared + b.sum_size_squared};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Census finish(const Value& total) const {
        Census census{total.count,
                      total.set_sites,
                      sizes ? std::int64_t{total.largest} : -1,
                      sizes ? static_cast<std::int64_t>(total.sum_size_squared) : -1,
                      {},
                      {}};
        for (int k = 0; k < batch_axis; ++k) {
            census.spans[k] = census.wraps[k] = percolation ? Answer::no : Answer::not_asked;
            if (!percolation || k >= rank) continue;
            if ((total.percolation & low_face(rank - 1 - k)) != 0) census.spans[k] = Answer::yes;
            if ((total.percolation >> (Traits::first_wrap + rank - 1 - k) & 1U) != 0) census.wraps[k] = Answer::yes;
        }
        return census;
    }

    SUMAC_HOST_DEVICE static Value term(const Forest& forest, std::uint32_t word, Mask set, Mask roots) {
        Value value{ones_in(roots), ones_in(set), 0, 0, 0};
        for (Mask left = forest.traits == nullptr ? 0 : roots; left != 0; left &= left - 1) {
            const auto [size, reach] = forest.traits[forest.node(word, lowest_one(left))];
            constexpr std::uint32_t wraps = ~0U << Traits::first_wrap;
            value = join(value, {0, 0, size, reach & ((reach >> 1U) | wraps), std::uint64_t{size} * size});
        }
        return value;
    }
};

/// Where the labels go, and how they are numbered.
struct LabelOutput {
    Pitches labels;
    bool consecutive;

    /// The offset of a lattice's own numbers. Its first word must exist.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t origin(const Forest& forest, std::uint32_t first_word) const {
        return number(forest, forest.node(first_word)) - 1;
    }

    /// A cluster's label is its root's number less the origin.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t number(const Forest& forest, Node root) const {
        return consecutive ? forest.rank_of(root) : root;
    }
};

}  // namespace sumac::detail
