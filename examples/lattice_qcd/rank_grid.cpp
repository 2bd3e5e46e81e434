// Chooses a grid of ranks, and cuts each rank's part from a lattice.
#include "lattice_qcd/rank_grid.hpp"

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace qcd {
namespace {

/// Every shape of `ranks` sites that is nowhere longer than `whole`.
std::vector<Lattice> shapes_within(const Lattice& whole, int ranks) {
    std::vector<Lattice> shapes{{{1, 1, 1, 1}}};
    for (int axis = 0; axis < dimensions; ++axis) {
        std::vector<Lattice> longer;
        for (Lattice shape : shapes) {
            const int left = ranks / shape.sites();
            for (int along = 1; along <= std::min(left, whole.extent[axis]); ++along) {
                shape.extent[axis] = along;
                if (left % along == 0) longer.push_back(shape);
            }
        }
        shapes = std::move(longer);
    }
    std::erase_if(shapes, [&](const Lattice& shape) { return shape.sites() != ranks; });
    return shapes;
}

/// The slowest rank sets the pace, so this is the cost of the largest part.
auto cost_of(const Lattice& whole, const Lattice& shape) {
    Lattice part = whole;
    for (int axis = 0; axis < dimensions; ++axis)
        part = part.cut(axis, 0, ((whole.extent[axis] - 1) / shape.extent[axis]) + 1);
    std::int64_t surface = 0;
    for (int axis = 0; axis < dimensions; ++axis)
        surface += part.is_split(axis) ? part.face(axis, Side::ahead).sites() : 0;
    return std::tuple{surface, part.sites(), -shape.extent[3], -shape.extent[2], -shape.extent[1]};
}

}  // namespace

RankGrid::RankGrid(program::Ranks& ranks, const Extents& counts) : ranks_{&ranks} {
    // Dividing cannot overflow, as the product could.
    std::int64_t left = ranks.count();
    for (const std::int64_t along : counts) left = left % along == 0 ? left / along : 0;
    if (left != 1) {
        throw std::runtime_error{"the product of the grid " + name_of(counts) + " is not the number of ranks, " +
                                 std::to_string(ranks.count())};
    }
    shape_ = Lattice::checked(counts);
}

RankGrid RankGrid::best_for(const Lattice& whole, program::Ranks& ranks) {
    const std::vector<Lattice> shapes = shapes_within(whole, ranks.count());
    if (shapes.empty()) {
        throw std::runtime_error{"no grid of " + std::to_string(ranks.count()) + " ranks fits the lattice " +
                                 whole.name() + ": an axis takes no more ranks than its extent"};
    }
    return {ranks, std::ranges::min(shapes, {}, [&](const Lattice& shape) { return cost_of(whole, shape); }).extents()};
}

Lattice RankGrid::part_of(const Lattice& whole) const {
    Lattice part = whole;
    for (int axis = 0; axis < dimensions; ++axis) {
        const int along = shape_.extent[axis];
        if (along > whole.extent[axis]) {
            throw std::runtime_error{"the grid " + shape_.name() + " has " + std::to_string(along) + " ranks along " +
                                     "xyzt"[axis] + ", where the lattice " + whole.name() + " has an extent of only " +
                                     std::to_string(whole.extent[axis])};
        }
        const auto [first, count] =
            program::share_of(whole.extent[axis], along, shape_.coordinate(ranks_->rank(), axis));
        part = part.cut(axis, first, count);
    }
    return part;
}

int RankGrid::neighbour(int axis, Side side) const {
    const int along = shape_.extent[axis];
    const int here = shape_.coordinate(ranks_->rank(), axis);
    const int there = (here + (side == Side::ahead ? 1 : along - 1)) % along;
    return ranks_->rank() + ((there - here) * shape_.stride(axis));
}

}  // namespace qcd
