// Conjugate gradients on M† M s = M† e for each source, and the slice sums of the solutions.
#include "lattice_qcd/pion.hpp"

#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string>

#include <sumac/sumac.hpp>

#include "common/conjugate_gradients.hpp"
#include "common/meter.hpp"
#include "lattice_qcd/wilson_sweep.cuh"

namespace qcd {
namespace {

constexpr double tolerance = 1e-14;
constexpr double largest_true_residual = 1e-10;

struct PlaceSource {
    double* field;
    int number;

    SUMAC_HOST_DEVICE void operator()(std::int64_t /*only*/) const {
        component(field, 0, number / colours, number % colours).real = 1;
    }
};

struct AddDensity {
    const double* solution;
    double* density;

    SUMAC_HOST_DEVICE void operator()(std::int64_t site) const {
        double sum = density[site];
        for (int k = 0; k < spins * colours; ++k) {
            sum = add_square(component(solution, static_cast<unsigned>(site), k / colours, k % colours), sum);
        }
        density[site] = sum;
    }
};

/// The normal equations can converge where M s = e has no solution.
void require_solved(double true_residual) {
    if (true_residual <= largest_true_residual) return;
    std::ostringstream cause;
    cause << "the solve did not converge: its true residual is " << true_residual << ", above " << largest_true_residual
          << "; the operator is too close to singular at this kappa";
    throw std::runtime_error{cause.str()};
}

}  // namespace

template <sumac::Backend B>
Pion pion_correlator(sumac::Reducer<B>& reducer, const Wilson& wilson, std::int64_t most_iterations) {
    const Lattice& lattice = wilson.links.lattice;
    const std::int64_t n = reals_in_field(lattice);
    sumac::Buffer<double> source{reducer.backend(), n};
    sumac::Buffer<double> work{reducer.backend(), n};
    sumac::Buffer<double> density{reducer.backend(), lattice.sites()};

    WilsonSweep sweep{reducer};
    // ⟨p, M† M p⟩ is |M p|².
    const auto normal_operator = [&](const double* p, double* ap, program::StepLength epilogue) {
        const sumac::WithEpilogue norm{typename WilsonSweep<B>::Norm{}, epilogue};
        auto progress = sweep.with_norm({wilson, p, work.data()}, norm);
        sweep({wilson.dagger(), work.data(), ap});
        return progress;
    };
    program::ConjugateGradients<B> solver{reducer, n, normal_operator};
    const double* const solution = solver.solution().data();

    Pion pion;
    program::Meter meter;
    for (int number = 0; number < spins * colours; ++number) {
        sumac::fill(reducer, 0, source);
        sumac::for_each(reducer, 1, PlaceSource{source.data(), number});
        sweep({wilson.dagger(), source.data(), work.data()});
        const std::string task = "source " + std::to_string(number + 1) + " of " + std::to_string(spins * colours);
        const program::Progress end =
            solver.solve(work, {tolerance, most_iterations}, [&](const auto& now) { meter.show(task, now); });
        end.require_converged();
        pion.iterations += end.iterations;

        sweep({wilson, solution, work.data()});
        require_solved(std::sqrt(sumac::subtract_norm_squared(reducer, source, work, work).get()));
        sumac::for_each(reducer, lattice.sites(), AddDensity{solution, density.data()});
    }
    const cuda::std::mdspan by_slice{density.data(), lattice.extent[time_axis], lattice.slice_sites(), 1};
    const sumac::Matrix<double> sums = sumac::slice_sums(reducer, by_slice, 0).get();
    pion.correlator.assign(sums.begin(), sums.end());
    return pion;
}

template Pion pion_correlator(sumac::Reducer<sumac::Cpu>&, const Wilson&, std::int64_t);
template Pion pion_correlator(sumac::Reducer<sumac::Cuda>&, const Wilson&, std::int64_t);

}  // namespace qcd
