// The solver of last resort: conjugate gradients on A† A, in double, for one source at a time.
#pragma once

#include <cstdint>
#include <span>

#include <sumac/reducer.hpp>

#include "lattice_qcd/rank_grid.hpp"
#include "lattice_qcd/slice_test.hpp"

namespace qcd {

/// Solves anew for each of `solves` that is not done. Throws `std::runtime_error` if a pass breaks down, takes more
/// than `most_iterations`, or leaves the true residual as it was.
template <sumac::Backend B>
void solve_in_double(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid,
                     std::int64_t most_iterations, std::span<Solve> solves);

}  // namespace qcd
