// The known solution, and the two stencil sweeps of an iteration.
#include "poisson/problem.hpp"

#include <cmath>

#include <sumac/sumac.hpp>

namespace poisson {
namespace {

/// A polynomial at one point, with its first two derivatives.
struct Jet {
    double value;
    double slope = 0;
    double bend = 0;

    /// Its product with a line that has the slope 1, and the value `line` there.
    [[nodiscard]] SUMAC_HOST_DEVICE Jet times(double line) const {
        return {value * line, ::fma(slope, line, value), ::fma(bend, line, 2 * slope)};
    }
};

/// u is a product of two polynomials, so it needs no libm, and has a share of every eigenvector.
struct KnownSolution {
    int size;

    [[nodiscard]] SUMAC_HOST_DEVICE double spacing() const { return 1.0 / (size + 1); }

    [[nodiscard]] SUMAC_HOST_DEVICE Jet across(std::int64_t point) const {
        const double x = static_cast<double>((point % size) + 1) * spacing();
        return Jet{32}.times(x).times(x - 0.3125).times(x - 0.75).times(x - 1);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Jet up(std::int64_t point) const {
        const std::int64_t row = point / size;
        const double y = static_cast<double>(row + 1) * spacing();
        return Jet{48}.times(y).times(y).times(y - 0.625).times(y - 1);
    }
};

struct MakeSource {
    KnownSolution u;
    double* source;

    SUMAC_HOST_DEVICE void operator()(std::int64_t point) const {
        const Jet x = u.across(point);
        const Jet y = u.up(point);
        source[point] = -6 * u.spacing() * u.spacing() * ::fma(x.bend, y.value, x.value * y.bend);
    }
};

struct Error {
    KnownSolution u;
    const double* x;

    SUMAC_HOST_DEVICE double operator()(std::int64_t point) const {
        return ::fabs(::fma(-u.across(point).value, u.up(point).value, x[point]));
    }
};

using Neighbours = sumac::Window<double, 2, 1>;

/// A p is never stored: each sweep applies the stencil to the one vector whose neighbours it has.
struct Sweep {
    program::Iteration iteration;
    int size;
    sumac::NinePoint<double> weights = laplacian;

    [[nodiscard]] SUMAC_HOST_DEVICE double applied(const Neighbours& in) const {
        double out = 0;
        weights(in, out);
        return out;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t point(const Neighbours& in) const {
        return (std::int64_t{in.index(0)} * size) + in.index(1);
    }
};

/// p = r + β old_p. A is symmetric, so ⟨p, A p⟩ is ⟨A r, r + 2 β old_p⟩ and β² times the last one.
struct Turn : Sweep {
    SUMAC_HOST_DEVICE sumac::Product<double, double> operator()(const Neighbours& r, double& p) const {
        const double beta = *iteration.beta();
        const double old_p = iteration.old_p[point(r)];
        p = ::fma(beta, old_p, r.centre());
        return {applied(r), ::fma(beta, old_p, p)};
    }
};

struct CompleteCurvature {
    program::FindAlpha find_alpha;

    SUMAC_HOST_DEVICE void operator()(double sum) const {
        const program::SolverState& state = *find_alpha.state;
        find_alpha(::fma(state.beta * state.beta, state.curvature, sum));
    }
};

/// r -= α A p, and |r|².
struct Descend : Sweep {
    SUMAC_HOST_DEVICE sumac::Product<double, double> operator()(const Neighbours& p, double& r) const {
        r = ::fma(-*iteration.alpha(), applied(p), iteration.r[point(p)]);
        return {r, r};
    }
};

template <class T>
auto square(T* data, int size) {
    return sumac::pitched(data, size, size, size);
}

}  // namespace

template <sumac::Backend B>
Problem<B>::Problem(sumac::Reducer<B>& reducer, int size)
    : reducer_{&reducer}, size_{size}, source_{reducer.backend(), std::int64_t{size} * size} {
    sumac::for_each(reducer, source_.size(), MakeSource{{size}, source_.data()});
}

template <sumac::Backend B>
program::Sweeps Problem<B>::sweeps() const {
    return [reducer = reducer_, size = size_](const program::Iteration& iteration) {
        const auto p = square(iteration.p, size);
        const auto r = square(iteration.r, size);
        return sumac::with_accuracy(reducer->options().accuracy, [&](auto accuracy) {
            const sumac::Sum<double, decltype(accuracy)::value> sum;
            const sumac::WithEpilogue curvature{sum, CompleteCurvature{iteration.find_alpha}};
            const sumac::WithEpilogue residual{sum, iteration.find_beta};
            sumac::stencil<1>(*reducer, r, p, sumac::Boundary::zero, curvature, Turn{{iteration, size}});
            return sumac::stencil<1>(*reducer, p, r, sumac::Boundary::zero, residual, Descend{{iteration, size}});
        });
    };
}

template <sumac::Backend B>
double Problem<B>::residual(const sumac::Buffer<double>& x) const {
    sumac::Buffer<double> left{reducer_->backend(), source_.size()};
    sumac::nine_point(*reducer_, laplacian, square(x.data(), size_), square(left.data(), size_), sumac::Boundary::zero);
    const auto difference = sumac::subtract_norm_squared(*reducer_, source_, left, left);
    const double whole = sumac::norm_squared(*reducer_, source_).get();
    return std::sqrt(difference.get() / whole);
}

template <sumac::Backend B>
double Problem<B>::max_error(const sumac::Buffer<double>& x) const {
    return sumac::reduce(*reducer_, x.size(), sumac::Max<double>{}, Error{{size_}, x.data()}).get();
}

template class Problem<sumac::Cpu>;
template class Problem<sumac::Cuda>;

}  // namespace poisson
