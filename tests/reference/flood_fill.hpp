// Labels a lattice one site at a time, by flood fill.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include <sumac/label.hpp>

namespace reference {

using Coordinates = std::array<std::int64_t, 4>;

struct Rules {
    std::vector<std::int64_t> extents;
    sumac::Join join = sumac::Join::nonzero;
    bool full = false;
    std::array<bool, 4> periodic{};
    std::vector<bool> structure{};  // in place of `full`, unless it is empty

    [[nodiscard]] std::int64_t sites() const {
        std::int64_t product = 1;
        for (const std::int64_t extent : extents) product *= extent;
        return product;
    }

    [[nodiscard]] Coordinates coordinates(std::int64_t site) const {
        Coordinates at{};
        for (std::size_t k = extents.size(); k-- > 0; site /= extents[k]) at[k] = site % extents[k];
        return at;
    }
};

/// It walks the infinite lattice that repeats the periodic axes. A cluster wraps if it meets two copies of one site.
template <class T>
class FloodFill {
public:
    std::vector<std::int32_t> labels;
    sumac::Census census{};

    FloodFill(const Rules& rules, const T* sites)
        : labels(rules.sites()), rules_{rules}, sites_{sites}, copies_(labels.size()) {
        for (int code = 0; code < 81; ++code) {
            const Coordinates way{(code % 3) - 1, (code / 3 % 3) - 1, (code / 9 % 3) - 1, (code / 27) - 1};
            const auto moves = 4 - std::ranges::count(way, 0);
            const bool in_rank = std::all_of(way.begin() + rank_, way.end(), [](auto step) { return step == 0; });
            if (!in_rank || moves == 0) continue;
            std::size_t cell = 0;
            for (std::size_t k = 0; k < rank_; ++k) cell = (cell * 3) + way[k] + 1;
            if (rules.structure.empty() ? moves == 1 || rules.full : rules.structure[cell]) ways_.push_back(way);
        }
        for (std::int64_t site = 0; site < rules.sites(); ++site) {
            if (labels[site] == 0 && (rules.join == sumac::Join::bonds || sites[site] != 0)) fill(site);
        }
    }

private:
    using Copy = std::array<std::int32_t, 4>;

    void fill(std::int64_t seed) {
        labels[seed] = static_cast<std::int32_t>(++census.count);
        pending_ = {seed};
        std::int64_t size = 0;
        std::array<bool, 4> at_start{};
        std::array<bool, 4> at_end{};
        for (; !pending_.empty(); ++size) {
            const std::int64_t site = pending_.back();
            pending_.pop_back();
            const Coordinates at = rules_.coordinates(site);
            for (std::size_t k = 0; k < rank_; ++k) {
                at_start[k] = at_start[k] || at[k] == 0;
                at_end[k] = at_end[k] || at[k] == rules_.extents[k] - 1;
                if (at_start[k] && at_end[k] && !rules_.periodic[k]) census.spans[k] = sumac::Answer::yes;
            }
            for (const Coordinates& way : ways_) step(site, at, way);
        }
        census.set_sites += size;
        census.largest = std::max(census.largest, size);
        census.sum_size_squared += size * size;
    }

    void step(std::int64_t site, const Coordinates& at, const Coordinates& way) {
        std::int64_t next = 0;
        Copy copy = copies_[site];
        for (std::size_t k = 0; k < rank_; ++k) {
            std::int64_t there = at[k] + way[k];
            if (there < 0 || there == rules_.extents[k]) {
                if (!rules_.periodic[k]) return;
                there -= way[k] * rules_.extents[k];
                copy[k] += static_cast<std::int32_t>(way[k]);
            }
            next = (next * rules_.extents[k]) + there;
        }
        if (!joins(site, next, way)) return;
        if (labels[next] == 0) {
            labels[next] = labels[site];
            copies_[next] = copy;
            pending_.push_back(next);
        }
        for (std::size_t k = 0; k < rank_; ++k) {
            if (copies_[next][k] != copy[k]) census.wraps[k] = sumac::Answer::yes;
        }
    }

    [[nodiscard]] bool joins(std::int64_t site, std::int64_t next, const Coordinates& way) const {
        if (rules_.join == sumac::Join::nonzero) return sites_[next] != 0;
        if (rules_.join == sumac::Join::same_value) return sites_[next] == sites_[site];
        const auto axis = std::ranges::find_if(way, [](auto step) { return step != 0; }) - way.begin();
        return (static_cast<std::uint64_t>(sites_[way[axis] > 0 ? site : next]) >> axis & 1U) != 0;
    }

    const Rules& rules_;
    std::size_t rank_ = rules_.extents.size();
    const T* sites_;
    std::vector<Copy> copies_;
    std::vector<Coordinates> ways_;
    std::vector<std::int64_t> pending_;
};

}  // namespace reference
