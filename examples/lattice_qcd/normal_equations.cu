// Gives the shared conjugate gradients their sweeps, and runs a pass of them until every slice is accurate.
#include "lattice_qcd/normal_equations.hpp"

#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>

#include <sumac/sumac.hpp>

#include "common/conjugate_gradients.hpp"
#include "common/meter.hpp"

namespace qcd {
namespace {

/// These two take a complex number at a time.
struct Turn {
    program::Iteration iteration;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const {
        reinterpret_cast<Complex*>(iteration.p)[i] =
            scale_add(*iteration.beta(), reinterpret_cast<const Complex*>(iteration.old_p)[i],
                      reinterpret_cast<const Complex*>(iteration.r)[i]);
    }
};

struct Descend {
    program::Iteration iteration;
    const Complex* ap;

    SUMAC_HOST_DEVICE double operator()(std::int64_t i) const {
        Complex* const r = reinterpret_cast<Complex*>(iteration.r) + i;
        const Complex updated = scale_add(-*iteration.alpha(), ap[i], *r);
        *r = updated;
        return add_square(updated, 0.0);
    }
};

}  // namespace

template <sumac::Backend B>
class NormalEquations {
public:
    NormalEquations(sumac::Reducer<B>& reducer, Operator<B, double>& a, bool capture)
        : reducer_{reducer},
          a_{a},
          solver_{reducer, 2 * a.elements(), std::bind_front(&NormalEquations::sweeps, this), capture} {}

    void solve(Solve& solve, std::int64_t most_iterations) {
        const std::string task = "source " + std::to_string(solve.source + 1) + " in double";
        const auto show = [&](const program::Progress& now) { meter_.show(task, now); };
        solve = {.source = solve.source, .iterations = solve.iterations};
        sumac::fill(reducer_, 0, solution_);
        for (;;) {
            test_.judge(solve, solution_.data(), residual_.data());
            if (solve.state == Solve::State::done) return;
            // The normal equations can converge where M s = e has no solution.
            if (solve.state == Solve::State::stuck) give_up(solve.shortfall);
            a_.apply_dagger(residual_.data(), work_.data());
            const program::Progress end =
                solver_.solve(sumac::as_reals(work_), {solve.tolerance, most_iterations}, show);
            end.require_converged();
            solve.iterations += end.iterations;
            sumac::axpy(reducer_, solve.shortfall, solver_.solution(), sumac::as_reals(solution_));
        }
    }

private:
    [[noreturn]] static void give_up(double residual) {
        std::ostringstream cause;
        cause
            << "the solve did not converge: its true residual stays at " << residual
            << ", which is not small beside the solution; the operator is too close to singular, or kappa is too large";
        throw std::runtime_error{cause.str()};
    }

    /// ⟨p, A† A p⟩ is |A p|². The true residual is not needed during a pass, so its memory holds A† A p.
    sumac::Future<program::Progress> sweeps(const program::Iteration& iteration) {
        sumac::for_each(reducer_, a_.elements(), Turn{iteration});
        a_.apply(reinterpret_cast<const Complex*>(iteration.p), work_.data(), iteration.find_alpha);
        a_.apply_dagger(work_.data(), residual_.data());
        return sumac::with_accuracy(reducer_.options().accuracy, [&](auto accuracy) {
            const sumac::WithEpilogue norm{sumac::Sum<double, decltype(accuracy)::value>{}, iteration.find_beta};
            return sumac::reduce(reducer_, a_.elements(), norm, Descend{iteration, residual_.data()});
        });
    }

    sumac::Reducer<B>& reducer_;
    Operator<B, double>& a_;
    SliceTest<B> test_{reducer_, a_};
    QuarkField<double> solution_{reducer_.backend(), a_.elements()};
    QuarkField<double> residual_{reducer_.backend(), a_.elements()};
    QuarkField<double> work_{reducer_.backend(), a_.elements()};
    program::ConjugateGradients<B> solver_;
    program::Meter meter_;
};

template <sumac::Backend B>
void solve_in_double(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid,
                     std::int64_t most_iterations, std::span<Solve> solves) {
    Operator<B, double> a{reducer, wilson, grid};
    grid.ranks().guard([&] { a.connect(); });
    NormalEquations<B> equations{reducer, a, grid.ranks().can_capture()};
    for (Solve& solve : solves) {
        if (solve.state != Solve::State::done) grid.ranks().guard([&] { equations.solve(solve, most_iterations); });
    }
}

template void solve_in_double(sumac::Reducer<sumac::Cpu>&, const Wilson&, const RankGrid&, std::int64_t,
                              std::span<Solve>);
#ifdef SUMAC_WITH_CUDA
template void solve_in_double(sumac::Reducer<sumac::Cuda>&, const Wilson&, const RankGrid&, std::int64_t,
                              std::span<Solve>);
#endif

}  // namespace qcd
