// The pion correlator of a gauge field.
#pragma once

#include <cstdint>
#include <vector>

#include <sumac/reducer.hpp>

#include "lattice_qcd/rank_grid.hpp"
#include "lattice_qcd/wilson.hpp"

namespace qcd {

struct Pion {
    std::vector<double> correlator;  // for each time slice
    std::int64_t iterations = 0;     // of all the solves
};

/// Solves M s = e for each spin and colour at the origin, and sums |s|² over each time slice.
/// Throws `std::runtime_error` if a solve breaks down, takes more than `most_iterations`, or leaves a true residual.
template <sumac::Backend B>
Pion pion_correlator(sumac::Reducer<B>& reducer, const Wilson& wilson, std::int64_t most_iterations,
                     const RankGrid& grid);

}  // namespace qcd
