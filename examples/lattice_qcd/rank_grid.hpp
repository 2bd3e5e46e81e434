// How the ranks share out a lattice.
#pragma once

#include "common/ranks.hpp"
#include "lattice_qcd/lattice.hpp"

namespace qcd {

/// The ranks as the sites of a periodic lattice of their own, whose extents are the ranks along each axis.
class RankGrid {
public:
    /// One rank on its own.
    RankGrid() = default;

    /// Throws `std::runtime_error` unless the product of `counts`, which are positive, is the number of ranks.
    RankGrid(program::Ranks& ranks, const Extents& counts);

    /// The grid whose largest part of `whole` has the fewest ghost sites. A tie goes to the smaller part, and then to
    /// more ranks along t, z and y, whose faces lie in longer runs. Throws `std::runtime_error` if no grid fits.
    static RankGrid best_for(const Lattice& whole, program::Ranks& ranks);

    [[nodiscard]] program::Ranks& ranks() const { return *ranks_; }
    [[nodiscard]] const Lattice& shape() const { return shape_; }

    /// This rank's box, with each axis shared out as evenly as can be. Throws `std::runtime_error` if some rank would
    /// get no sites.
    [[nodiscard]] Lattice part_of(const Lattice& whole) const;

    [[nodiscard]] int neighbour(int axis, Side side) const;

private:
    program::Ranks* ranks_ = &program::Ranks::alone();
    Lattice shape_{{1, 1, 1, 1}};
};

}  // namespace qcd
