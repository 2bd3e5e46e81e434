// The known solution, and the operator with its dot fused in.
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

struct ApplyThenDot {
    static constexpr bool touches_only_window = true;

    sumac::NinePoint<double> weights;

    SUMAC_HOST_DEVICE sumac::Product<double, double> operator()(const sumac::Window<double, 2, 1>& p,
                                                                double& ap) const {
        weights(p, ap);
        return {p.centre(), ap};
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
typename program::ConjugateGradients<B>::Operator Problem<B>::fused_operator() const {
    return [reducer = reducer_, size = size_](const double* p, double* ap, program::StepLength epilogue) {
        return sumac::with_accuracy(reducer->options().accuracy, [&](auto accuracy) {
            const sumac::WithEpilogue dot{sumac::Sum<double, decltype(accuracy)::value>{}, epilogue};
            return sumac::stencil<1>(*reducer, square(p, size), square(ap, size), sumac::Boundary::zero, dot,
                                     ApplyThenDot{laplacian});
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
