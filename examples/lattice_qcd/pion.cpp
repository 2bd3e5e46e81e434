// Solves for as many sources together as memory holds, and again in double for those that need it.
#include "lattice_qcd/pion.hpp"

#include <algorithm>
#include <cstddef>
#include <memory>

#include "lattice_qcd/mixed_solver.hpp"
#include "lattice_qcd/normal_equations.hpp"

namespace qcd {
namespace {

/// For what a solve takes later: the code of its kernels, its sums, and the buffers of a transport.
constexpr std::int64_t spare_bytes = std::int64_t{256} << 20;

/// A solver for `members` sources at a time, or null unless every rank has room for it.
template <sumac::Backend B>
std::unique_ptr<MixedSolver<B>> try_solver(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid,
                                           int members) {
    program::Ranks& ranks = grid.ranks();
    constexpr bool on_cpu = std::same_as<B, sumac::Cpu>;
    // A GPU refuses what it does not have, and the host may not.
    const std::int64_t bytes = MixedSolver<B>::bytes_for(wilson, members);
    if (on_cpu && !ranks.all(bytes <= ranks.host_memory() / 4 * 3)) return nullptr;
    std::unique_ptr<MixedSolver<B>> solver;
    sumac::Buffer<std::byte> spare;
    try {
        spare = {reducer.backend(), on_cpu ? std::min(bytes / 16, spare_bytes) : spare_bytes};
        solver = std::make_unique<MixedSolver<B>>(reducer, wilson, grid, members);
    } catch (const sumac::OutOfMemory&) {
        spare = {};
    }
    return ranks.all(solver != nullptr) ? std::move(solver) : nullptr;
}

/// Returns how many sources it took at a time.
template <sumac::Backend B>
int solve_in_mixed_precision(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid, SolveLimits limits,
                             std::span<Solve> solves) {
    for (int members = limits.sources;; --members) {
        // A batch that does not divide the sources would end with idle members.
        if (sources % members != 0) continue;
        const auto solver = members == 1 ? std::make_unique<MixedSolver<B>>(reducer, wilson, grid, 1)
                                         : try_solver(reducer, wilson, grid, members);
        if (!solver) continue;
        grid.ranks().guard([&] { solver->solve(solves, limits.iterations); });
        return members;
    }
}

}  // namespace

template <sumac::Backend B>
Pion pion_correlator(sumac::Reducer<B>& reducer, const Wilson& wilson, SolveLimits limits, const RankGrid& grid) {
    std::vector<Solve> solves(sources);
    for (int source = 0; source < sources; ++source) solves[source].source = source;
    Pion pion{.correlator = std::vector<double>(wilson.links.lattice.whole_extent(time_axis))};
    pion.at_a_time = solve_in_mixed_precision(reducer, wilson, grid, limits, solves);
    pion.in_double = static_cast<int>(std::ranges::count(solves, Solve::State::stuck, &Solve::state));
    if (pion.in_double != 0) solve_in_double(reducer, wilson, grid, limits.iterations, solves);
    for (const Solve& solve : solves) {
        for (std::size_t t = 0; t < solve.slices.size(); ++t) pion.correlator[t] += solve.slices[t];
        pion.iterations += solve.iterations;
    }
    return pion;
}

template Pion pion_correlator(sumac::Reducer<sumac::Cpu>&, const Wilson&, SolveLimits, const RankGrid&);
#ifdef SUMAC_WITH_CUDA
template Pion pion_correlator(sumac::Reducer<sumac::Cuda>&, const Wilson&, SolveLimits, const RankGrid&);
#endif

}  // namespace qcd
