// The known solution, and the two stencil sweeps of an iteration.
#include "poisson/problem.hpp"

#include <array>
#include <cmath>
#include <memory>

#include <sumac/sumac.hpp>

#include "common/exchange.hpp"
#include "common/partial_sums.hpp"
#include "common/row_halo.hpp"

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
    std::int64_t first;  // the points are numbered from here

    [[nodiscard]] SUMAC_HOST_DEVICE double spacing() const { return 1.0 / (size + 1); }

    [[nodiscard]] SUMAC_HOST_DEVICE Jet across(std::int64_t point) const {
        const double x = static_cast<double>((point % size) + 1) * spacing();
        return Jet{32}.times(x).times(x - 0.3125).times(x - 0.75).times(x - 1);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Jet up(std::int64_t point) const {
        const std::int64_t row = (first + point) / size;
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
auto grid(T* vector, const Slab& slab) {
    return sumac::pitched(vector, slab.stored_rows(), slab.size, slab.size);
}

/// A halo row past the edge of the square stays zero.
sumac::Boundaries<2> edges(const Slab& slab) {
    return {slab.halo != 0 ? sumac::Boundary::untouched : sumac::Boundary::zero, sumac::Boundary::zero};
}

/// p = r + β old_p in the two halo rows, with the bits that their owners get.
struct TurnHalo {
    program::Iteration iteration;
    int size;
    std::int64_t own_points;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const {
        const std::int64_t point = i < size ? i : i + own_points;
        iteration.p[point] = ::fma(*iteration.beta(), iteration.old_p[point], iteration.r[point]);
    }
};

/// The first sweep on several ranks. The halo of r travels while the rows that do not read it are swept. That of p
/// follows from it, so an iteration needs no second exchange.
template <sumac::Backend B, sumac::Accuracy A>
class SplitTurn {
public:
    SplitTurn(sumac::Reducer<B>& reducer, program::Ranks& ranks, const Slab& slab)
        : reducer_{reducer}, ranks_{ranks}, slab_{slab} {
        sumac::Buffer<double> rows{reducer.backend(), 3 * std::int64_t{slab.size}};
        ranks.guard([&] {
            exchange_->connect(halo_of(rows.data(), 1));
            reducer.synchronize();
        });
    }

    void operator()(const program::Iteration& iteration) {
        const int rows = slab_.rows.count;
        const auto halo = halo_of(iteration.r, rows);
        exchange_->start(halo);
        if (rows > 2) sweep(iteration, 2, rows - 2, 0);
        exchange_->finish();
        sweep(iteration, 1, 1, 1);
        if (rows > 1) sweep(iteration, rows, 1, 2);
        sumac::for_each(reducer_, 2 * std::int64_t{slab_.size}, TurnHalo{iteration, slab_.size, slab_.points()});
        sums_.total(reducer_, sumac::WithEpilogue{sumac::Sum<double, A>{}, CompleteCurvature{iteration.find_alpha}});
    }

private:
    [[nodiscard]] std::array<program::Shift, 2> halo_of(double* vector, std::size_t rows) const {
        const std::size_t size = slab_.size;
        return program::row_halo(ranks_, {vector, size}, {vector + size, rows * size},
                                 {vector + ((rows + 1) * size), size});
    }

    /// Sweeps `count` of the stored rows from `first` on.
    void sweep(program::Iteration iteration, int first, int count, int partial) {
        const std::int64_t skipped = std::int64_t{first - 1} * slab_.size;
        const auto rows_of = [&](double* vector) {
            return sumac::pitched(vector + skipped, count + 2, slab_.size, slab_.size);
        };
        iteration.old_p += skipped;
        sumac::stencil<1>(reducer_.local(), rows_of(iteration.r), rows_of(iteration.p), edges(slab_),
                          typename program::PartialSums<A>::Op{}, Turn{{iteration, slab_.size}}, sums_.into(partial));
    }

    sumac::Reducer<B>& reducer_;
    program::Ranks& ranks_;
    Slab slab_;
    std::unique_ptr<program::Exchange> exchange_ = program::make_exchange(reducer_.backend(), ranks_);
    program::PartialSums<A> sums_{reducer_.backend(), 3};
};

}  // namespace

template <sumac::Backend B>
Problem<B>::Problem(sumac::Reducer<B>& reducer, int size, program::Ranks& ranks)
    : reducer_{&reducer},
      ranks_{&ranks},
      slab_{size, ranks.share(size, "rows"), ranks.count() > 1 ? 1 : 0},
      source_{reducer.backend(), std::int64_t{size} * slab_.stored_rows()} {
    sumac::for_each(reducer, slab_.points(), MakeSource{{size, slab_.first_point()}, slab_.own(source_.data()).data()});
}

template <sumac::Backend B>
program::Sweeps Problem<B>::sweeps() const {
    // Were its return type stated, clang would instantiate this lambda's kernels before nvcc's stubs for them.
    return sumac::with_accuracy(reducer_->options().accuracy, [&](auto accuracy) {
        constexpr sumac::Accuracy chosen = decltype(accuracy)::value;
        const auto split =
            slab_.halo != 0 ? std::make_shared<SplitTurn<B, chosen>>(*reducer_, *ranks_, slab_) : nullptr;
        return program::Sweeps{[reducer = reducer_, slab = slab_, split](const program::Iteration& iteration) {
            const auto p = grid(iteration.p, slab);
            const auto r = grid(iteration.r, slab);
            const sumac::Sum<double, chosen> sum;
            const sumac::WithEpilogue curvature{sum, CompleteCurvature{iteration.find_alpha}};
            const sumac::WithEpilogue residual{sum, iteration.find_beta};
            if (split) {
                (*split)(iteration);
            } else {
                sumac::stencil<1>(*reducer, r, p, edges(slab), curvature, Turn{{iteration, slab.size}});
            }
            return sumac::stencil<1>(*reducer, p, r, edges(slab), residual, Descend{{iteration, slab.size}});
        }};
    });
}

template <sumac::Backend B>
double Problem<B>::residual(const sumac::Buffer<double>& x) const {
    sumac::Buffer<double> left{reducer_->backend(), source_.size()};
    sumac::nine_point(*reducer_, laplacian, grid(x.data(), slab_), grid(left.data(), slab_), edges(slab_));
    return ranks_->guard([&] {
        const auto difference = sumac::subtract_norm_squared(*reducer_, source_, left, left);
        const double whole = sumac::norm_squared(*reducer_, source_).get();
        return std::sqrt(difference.get() / whole);
    });
}

template <sumac::Backend B>
double Problem<B>::max_error(const sumac::Buffer<double>& x) const {
    const Error error{{slab_.size, slab_.first_point()}, slab_.own(x.data()).data()};
    return sumac::reduce(*reducer_, slab_.points(), sumac::Max<double>{}, error).get();
}

template class Problem<sumac::Cpu>;
#ifdef SUMAC_WITH_CUDA
template class Problem<sumac::Cuda>;
#endif

}  // namespace poisson
