// The pion correlator of a gauge field.
#pragma once

#include <cstdint>
#include <vector>

#include <sumac/reducer.hpp>

#include "lattice_qcd/rank_grid.hpp"
#include "lattice_qcd/slice_test.hpp"
#include "lattice_qcd/wilson.hpp"

namespace qcd {

struct SolveLimits {
    std::int64_t iterations = 100'000;  // of one pass
    int sources = qcd::sources;         // at a time
};

struct Pion {
    std::vector<double> correlator;  // for each time slice
    std::int64_t iterations = 0;     // of all the solves
    int at_a_time = 0;               // the sources that were solved together
    int in_double = 0;               // the sources for which single precision did not serve
};

/// Solves M s = e for each spin and colour at the origin, and sums |s|² over each time slice.
/// Throws `std::runtime_error` if a solve breaks down, passes its limit, or leaves a true residual.
template <sumac::Backend B>
Pion pion_correlator(sumac::Reducer<B>& reducer, const Wilson& wilson, SolveLimits limits, const RankGrid& grid);

}  // namespace qcd
