// Solves for each source until every time slice is accurate, and sums the solutions over the slices.
#include "lattice_qcd/pion.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <variant>

#include <sumac/sumac.hpp>

#include "common/conjugate_gradients.hpp"
#include "common/meter.hpp"
#include "lattice_qcd/split_sweep.cuh"

namespace qcd {
namespace {

constexpr double slice_tolerance = 1e-11;  // of a slice's true residual, beside that slice of the solution
constexpr double tightest_solve = 1e-14;
constexpr int most_passes = 40;  // enough to reach the smallest double

struct AddSource {
    double* field;
    int number;

    SUMAC_HOST_DEVICE void operator()(std::int64_t /*only*/) const {
        component(field, 0, number / colours, number % colours).real += 1;
    }
};

struct Density {
    const double* field;
    double* density;

    SUMAC_HOST_DEVICE void operator()(std::int64_t site) const {
        double sum = 0;
        for (int k = 0; k < spins * colours; ++k) {
            sum = add_square(component(field, static_cast<unsigned>(site), k / colours, k % colours), sum);
        }
        density[site] = sum;
    }
};

struct WeighSlices {
    double* field;
    const double* weights;
    int slice_sites;

    SUMAC_HOST_DEVICE void operator()(std::int64_t site) const {
        const double weight = weights[site / slice_sites];
        for (int k = 0; k < spins * colours; ++k) {
            Complex& z = component(field, static_cast<unsigned>(site), k / colours, k % colours);
            z = {weight * z.real, weight * z.imag};
        }
    }
};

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
    const double* ap;

    SUMAC_HOST_DEVICE double operator()(std::int64_t i) const {
        Complex* const r = reinterpret_cast<Complex*>(iteration.r) + i;
        const Complex updated = scale_add(-*iteration.alpha(), reinterpret_cast<const Complex*>(ap)[i], *r);
        *r = updated;
        return add_square(updated, 0);
    }
};

/// The slices of a residual that are too large.
struct Shortfall {
    std::vector<double> weights;  // that keep only those, with a norm of 1
    double norm = 0;
    double allowed = HUGE_VAL;  // in the most demanding of them

    /// From the squared norms of the slices.
    Shortfall(const std::vector<double>& residual, const std::vector<double>& solution) : weights(residual.size()) {
        for (std::size_t t = 0; t < residual.size(); ++t) {
            const double limit = slice_tolerance * std::sqrt(solution[t]);
            if (std::sqrt(residual[t]) <= limit) continue;
            weights[t] = 1;
            norm += residual[t];
            allowed = std::min(allowed, limit);
        }
        norm = std::sqrt(norm);
        for (double& weight : weights) weight = weight == 0 ? 0 : 1 / norm;
    }
};

/// A solution falls by many orders of magnitude along time, so a small residual in all does not make its far slices
/// right. Each pass takes the true residual, and solves M† M d = M† r for those slices of it that are still too large.
template <sumac::Backend B>
class Propagator {
public:
    Propagator(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid)
        : reducer_{reducer},
          wilson_{wilson},
          sweep_{sweep_for(grid)},
          solver_{reducer, reals_, std::bind_front(&Propagator::sweeps, this), grid.ranks().can_capture()} {}

    /// Returns |s|² on each slice.
    std::vector<double> solve(int source, std::int64_t most_iterations) {
        const std::string task = "source " + std::to_string(source + 1) + " of " + std::to_string(spins * colours);
        const auto show = [&](const program::Progress& now) { meter_.show(task, now); };
        sumac::fill(reducer_, 0, solution_);
        double earlier = HUGE_VAL;
        for (int pass = 0;; ++pass) {
            apply(wilson_, solution_, residual_);
            sumac::scale(reducer_, -1, residual_);
            sumac::for_each(reducer_, lattice_.whole_site(0) == 0 ? 1 : 0, AddSource{residual_.data(), source});
            std::vector<double> slices = slice_norms(solution_);
            const Shortfall shortfall{slice_norms(residual_), slices};
            if (shortfall.norm == 0) return slices;
            // The normal equations can converge where M s = e has no solution.
            if (!(shortfall.norm < earlier) || pass == most_passes) give_up(shortfall.norm);
            earlier = shortfall.norm;

            weights_.copy_from(shortfall.weights);
            sumac::for_each(
                reducer_, lattice_.sites(),
                WeighSlices{residual_.data(), weights_.data() + lattice_.before[time_axis], lattice_.slice_sites()});
            apply(wilson_.dagger(), residual_, work_);
            const double tolerance = std::max(shortfall.allowed / shortfall.norm / 100, tightest_solve);
            const program::Progress end = solver_.solve(work_, {tolerance, most_iterations}, show);
            end.require_converged();
            iterations += end.iterations;
            sumac::axpy(reducer_, shortfall.norm, solver_.solution(), solution_);
        }
    }

    std::int64_t iterations = 0;

private:
    using Sweep = std::variant<WilsonSweep<B>, SplitSweep<B>>;

    [[noreturn]] static void give_up(double residual) {
        std::ostringstream cause;
        cause << "the solve did not converge: its true residual stays at " << residual
              << "; the operator is too close to singular at this kappa";
        throw std::runtime_error{cause.str()};
    }

    [[nodiscard]] Sweep sweep_for(const RankGrid& grid) const {
        if (lattice_.is_split()) return SplitSweep<B>{reducer_, grid, lattice_};
        return WilsonSweep<B>{reducer_};
    }

    void apply(const Wilson& wilson, const sumac::Buffer<double>& in, sumac::Buffer<double>& out) {
        std::visit([&](auto& sweep) { sweep(WilsonSite{wilson, in.data(), out.data()}); }, sweep_);
    }

    std::vector<double> slice_norms(const sumac::Buffer<double>& field) {
        sumac::for_each(reducer_, lattice_.sites(), Density{field.data(), density_.data()});
        const cuda::std::mdspan by_slice{density_.data(), lattice_.extent[time_axis], lattice_.slice_sites(), 1};
        const sumac::Slab slab{lattice_.before[time_axis], lattice_.whole_extent(time_axis)};
        const sumac::Matrix<double> sums = sumac::slice_sums(reducer_, by_slice, 0, slab).get();
        return {sums.begin(), sums.end()};
    }

    /// ⟨p, M† M p⟩ is |M p|². The true residual is not needed during a solve, so its memory holds M† M p.
    sumac::Future<program::Progress> sweeps(const program::Iteration& iteration) {
        sumac::for_each(reducer_, reals_ / 2, Turn{iteration});
        const WilsonSite forward{wilson_, iteration.p, work_.data()};
        const sumac::WithEpilogue curvature{WilsonNorm{}, iteration.find_alpha};
        std::visit([&](auto& sweep) { sweep.with_norm(forward, curvature); }, sweep_);
        apply(wilson_.dagger(), work_, residual_);
        return sumac::with_accuracy(reducer_.options().accuracy, [&](auto accuracy) {
            const sumac::WithEpilogue norm{sumac::Sum<double, decltype(accuracy)::value>{}, iteration.find_beta};
            return sumac::reduce(reducer_, reals_ / 2, norm, Descend{iteration, residual_.data()});
        });
    }

    sumac::Reducer<B>& reducer_;
    Wilson wilson_;
    Lattice lattice_ = wilson_.links.lattice;
    std::int64_t reals_ = reals_in_field(lattice_);
    sumac::Buffer<double> solution_{reducer_.backend(), reals_};
    sumac::Buffer<double> residual_{reducer_.backend(), reals_};
    sumac::Buffer<double> work_{reducer_.backend(), reals_};
    sumac::Buffer<double> density_{reducer_.backend(), lattice_.sites()};
    sumac::Buffer<double> weights_{reducer_.backend(), lattice_.whole_extent(time_axis)};
    Sweep sweep_;
    program::ConjugateGradients<B> solver_;
    program::Meter meter_;
};

}  // namespace

template <sumac::Backend B>
Pion pion_correlator(sumac::Reducer<B>& reducer, const Wilson& wilson, std::int64_t most_iterations,
                     const RankGrid& grid) {
    Propagator<B> propagator{reducer, wilson, grid};
    std::vector<double> correlator(wilson.links.lattice.whole_extent(time_axis));
    for (int source = 0; source < spins * colours; ++source) {
        const std::vector<double> slices =
            grid.ranks().guard([&] { return propagator.solve(source, most_iterations); });
        for (std::size_t t = 0; t < slices.size(); ++t) correlator[t] += slices[t];
    }
    return {correlator, propagator.iterations};
}

template Pion pion_correlator(sumac::Reducer<sumac::Cpu>&, const Wilson&, std::int64_t, const RankGrid&);
#ifdef SUMAC_WITH_CUDA
template Pion pion_correlator(sumac::Reducer<sumac::Cuda>&, const Wilson&, std::int64_t, const RankGrid&);
#endif

}  // namespace qcd
