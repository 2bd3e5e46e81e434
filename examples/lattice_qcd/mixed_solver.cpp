// Decides, for each member of the batch, when to update it in double, to end its pass, and to give it up.
#include "lattice_qcd/mixed_solver.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "common/meter.hpp"

namespace qcd {
namespace {

/// A reliable update comes when |r|² has fallen by this factor from its peak. It costs more than an iteration, so it
/// waits for a deeper fall unless many have passed. Those are the solves that rounding slows.
double fall_before_update(std::int64_t iterations) {
    return iterations < 16 ? 1e-8 : 1e-4;
}

/// A pass may take so many iterations, and `pace_for` more for each halving of |r|.
constexpr double patience = 40;

/// BiCGStab slows as the quark mass falls, and the lightest quark whose pion fits a lattice of side L has a mass of
/// about 1 / L². A slower pace than that is the sign of a kappa past the critical one, where conjugate gradients win.
double pace_for(const Lattice& whole) {
    return 2 + (std::sqrt(whole.sites()) / 16);
}

}  // namespace

template <sumac::Backend B>
MixedSolver<B>::MixedSolver(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid, int members)
    : precise_{reducer, wilson, grid},
      test_{reducer, precise_},
      bicgstab_{reducer, wilson, grid, precise_, members},
      passes_(members),
      pace_{pace_for(wilson.links.lattice.whole())} {}

template <sumac::Backend B>
std::int64_t MixedSolver<B>::bytes_for(const Wilson& wilson, int members) {
    const Lattice& part = wilson.links.lattice;
    // In numbers of single precision. A halo keeps the faces that it sends, and those that it gets.
    const std::int64_t field = elements_in_field(part, solved_parity(part, wilson.kappa));
    const std::int64_t ghosts = GhostZone{part}.sites();
    const std::int64_t links = (part.sites() + ghosts) * dimensions * colours * colours;
    const std::int64_t numbers = (((10 * members) + 8) * field) + ((members + 2) * ghosts * 2 * components) + links;
    return numbers * std::int64_t{sizeof(ComplexOf<float>)};
}

template <sumac::Backend B>
void MixedSolver<B>::solve(std::span<Solve> solves, std::int64_t most_iterations) {
    program::Meter meter;
    auto next = solves.begin();
    for (std::int64_t iteration = 1;; ++iteration) {
        for (int member = 0; member < std::ssize(passes_); ++member) {
            while (passes_[member].solve == nullptr && next != solves.end()) {
                passes_[member].solve = &*next++;
                judge(member);
            }
        }
        const auto busy = std::ranges::count_if(passes_, &Pass::solve);
        if (busy == 0) return;
        const std::vector<double> residuals = bicgstab_.iterate();
        meter.show(std::to_string(busy + (solves.end() - next)) + " sources to go",
                   {std::ranges::max(residuals), 1, iteration});
        for (int member = 0; member < std::ssize(passes_); ++member) {
            if (passes_[member].solve != nullptr) follow(member, residuals[member], most_iterations);
        }
    }
}

/// Starts the member's next pass, or makes it idle.
template <sumac::Backend B>
void MixedSolver<B>::judge(int member) {
    Solve& solve = *passes_[member].solve;
    if (solve.state == Solve::State::short_of_goal)
        test_.judge(solve, bicgstab_.solution(member).data(), bicgstab_.residual(member).data());
    if (solve.state == Solve::State::short_of_goal) {
        passes_[member] = {&solve};
        bicgstab_.start(member);
    } else {
        passes_[member] = {};
        bicgstab_.clear(member);
    }
}

template <sumac::Backend B>
void MixedSolver<B>::follow(int member, double residual, std::int64_t most_iterations) {
    Pass& pass = passes_[member];
    Solve& solve = *pass.solve;
    ++pass.iterations;
    ++solve.iterations;
    const double goal = solve.tolerance * solve.tolerance;
    pass.peak = std::max(pass.peak, residual);
    const double due = fall_before_update(pass.iterations - pass.last_update) * pass.peak;
    if (std::isfinite(residual) && residual <= std::max(due, goal)) {
        pass.last_update = pass.iterations;
        pass.peak = bicgstab_.update(member, solve.shortfall);
        // If the recurrence had drifted so far, its directions are of no use.
        if (pass.peak > 4 * residual) bicgstab_.restart(member);
        residual = pass.peak;
    }
    if (std::isnormal(residual)) pass.halvings = std::max(pass.halvings, -std::ilogb(residual) / 2);
    const auto allowed = static_cast<std::int64_t>(patience + (pace_ * pass.halvings));
    if (residual <= goal) {
        judge(member);
    } else if (!std::isfinite(residual) || pass.iterations >= std::min(allowed, most_iterations)) {
        solve.state = Solve::State::stuck;
        judge(member);
    }
}

template class MixedSolver<sumac::Cpu>;
#ifdef SUMAC_WITH_CUDA
template class MixedSolver<sumac::Cuda>;
#endif

}  // namespace qcd
