// Gives a rank the links just beyond its part of the lattice.
#pragma once

#include <sumac/reducer.hpp>

#include "lattice_qcd/gauge_field.hpp"
#include "lattice_qcd/rank_grid.hpp"

namespace qcd {

/// Fills the ghost sites of `field`, if it has any. All ranks call it together.
template <sumac::Backend B>
void fill_ghosts(sumac::Reducer<B>& reducer, const RankGrid& grid, GaugeField& field);

}  // namespace qcd
