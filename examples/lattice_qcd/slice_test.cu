// Finds the true residual, sums it and the solution over each time slice, and keeps the slices that fall short.
#include "lattice_qcd/slice_test.hpp"

#include <algorithm>

#include <sumac/sumac.hpp>

namespace qcd {
namespace {

constexpr double slice_tolerance = 1e-11;  // of a slice's true residual, beside that slice of the solution
constexpr double tightest_pass = 1e-14;
constexpr int most_passes = 40;  // enough to reach the smallest double

/// Numbers are squared at this scale, so that the residual of a slice underflows later than the slice of C(t) does.
constexpr double magnification = 0x1p64;

SUMAC_HOST_DEVICE double add_magnified_square(Complex z, double sum) {
    return add_square(Complex{magnification * z.real, magnification * z.imag}, sum);
}

/// Turns A s into e - A s, and writes the densities of a site. The odd sites of a preconditioned solution are computed
/// from their own equations, and so have no residual.
struct Densities {
    Lattice lattice;
    Parity parity;
    int source;
    const Complex* solution;
    const Complex* odd;
    Complex* residual;
    double* densities;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const {
        const auto site = static_cast<int>(i);
        const int index = index_in_field(site, parity);
        const bool is_solved = parity == Parity::both || lattice.parity_of(site) == parity;
        const bool is_origin = site == 0 && lattice.whole_site(0) == 0;
        double of_residual = 0;
        double of_solution = 0;
        for (int k = 0; k < components; ++k)
            of_solution = add_magnified_square(component(is_solved ? solution : odd, index, k), of_solution);
        for (int k = 0; k < components && is_solved; ++k) {
            Complex& z = component(residual, index, k);
            z = {(is_origin && k == source ? 1 : 0) - z.real, -z.imag};
            of_residual = add_magnified_square(z, of_residual);
        }
        densities[2 * i] = of_residual;
        densities[(2 * i) + 1] = of_solution;
    }
};

struct WeighSlices {
    Lattice lattice;
    Parity parity;
    const double* weights;
    Complex* field;

    SUMAC_HOST_DEVICE void operator()(std::int64_t index) const {
        const int site = lattice.site_at(static_cast<int>(index), parity);
        const double weight = weights[lattice.before[time_axis] + (site / lattice.slice_sites())];
        for (int k = 0; k < components; ++k) {
            Complex& z = component(field, index, k);
            z = {weight * z.real, weight * z.imag};
        }
    }
};

/// The slices of a residual that are too large.
struct Shortfall {
    std::vector<double> weights;  // that keep only those, with a norm of 1
    double norm = 0;
    double allowed = HUGE_VAL;  // in the most demanding of them

    /// From a row for each slice, with the magnified squared norms of the residual and the solution.
    explicit Shortfall(const sumac::Matrix<double>& squares) : weights(squares.rows()) {
        for (int t = 0; t < std::ssize(weights); ++t) {
            const double limit = slice_tolerance * std::sqrt(squares(t, 1));
            if (std::sqrt(squares(t, 0)) <= limit && std::isfinite(limit)) continue;
            weights[t] = 1;
            norm += std::isfinite(limit) ? squares(t, 0) : limit;
            allowed = std::min(allowed, limit / magnification);
        }
        norm = std::sqrt(norm) / magnification;
        for (double& weight : weights) weight = weight == 0 ? 0 : 1 / norm;
    }
};

}  // namespace

template <sumac::Backend B>
SliceTest<B>::SliceTest(sumac::Reducer<B>& reducer, Operator<B, double>& a)
    : reducer_{reducer},
      a_{a},
      densities_{reducer.backend(), std::int64_t{2} * a.lattice().sites()},
      weights_{reducer.backend(), a.lattice().whole_extent(time_axis)} {}

template <sumac::Backend B>
void SliceTest<B>::judge(Solve& solve, const Complex* solution, Complex* residual) {
    const Lattice& lattice = a_.lattice();
    a_.apply(solution, residual);
    sumac::for_each(reducer_, lattice.sites(),
                    Densities{lattice, a_.parity(), solve.source, solution, a_.odd(), residual, densities_.data()});
    const cuda::std::mdspan by_slice{densities_.data(), lattice.extent[time_axis], lattice.slice_sites(), 2};
    const sumac::Slab slab{lattice.before[time_axis], lattice.whole_extent(time_axis)};
    const sumac::Matrix<double> squares = sumac::slice_sums(reducer_, by_slice, 0, slab).get();
    const Shortfall shortfall{squares};
    const double earlier = std::exchange(solve.shortfall, shortfall.norm);
    if (shortfall.norm == 0) {
        solve.state = Solve::State::done;
        for (int t = 0; t < slab.whole; ++t) solve.slices.push_back(squares(t, 1) / (magnification * magnification));
    } else if (!(shortfall.norm < earlier) || solve.passes++ == most_passes) {
        solve.state = Solve::State::stuck;
    } else {
        solve.tolerance = std::max(shortfall.allowed / shortfall.norm / 100, tightest_pass);
        weights_.copy_from(shortfall.weights);
        sumac::for_each(reducer_, lattice.sites(a_.parity()),
                        WeighSlices{lattice, a_.parity(), weights_.data(), residual});
    }
}

template class SliceTest<sumac::Cpu>;
#ifdef SUMAC_WITH_CUDA
template class SliceTest<sumac::Cuda>;
#endif

}  // namespace qcd
