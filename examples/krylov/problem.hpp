// The system that the three solvers share, and the loop that replays their iterations as one graph.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include <sumac/sumac.hpp>

namespace krylov {

using Vector = sumac::Buffer<double>;

struct Solution {
    Vector x;
    std::int64_t iterations;  // that were queued; those after the residual had fallen changed nothing
};

/// A x = b, where A is the nine-point Laplacian on a square of `side` by `side` sites, with zeros around it.
template <sumac::Backend B>
struct Problem {
    static constexpr sumac::NinePoint<double> weights{20.0 / 6, -4.0 / 6, -1.0 / 6};

    sumac::Reducer<B>& reducer;
    std::int64_t side;
    const Vector& b;
    double tolerance;  // of |r| / |b|
    std::int64_t most_iterations = 100'000;
    double limit = tolerance * tolerance * sumac::norm_squared(reducer, b).get();  // of |r|²

    /// So many vectors of zeros, end to end.
    [[nodiscard]] Vector zeros(std::int64_t count = 1) const { return {reducer.backend(), count * b.size()}; }

    /// out = A in. With an `Into`, that gets the `NinePointSums`.
    template <class... Into>
    void apply(std::span<const double> in, std::span<double> out, Into... into) const {
        const auto from = sumac::pitched(in.data(), side, side, side);
        const auto to = sumac::pitched(out.data(), side, side, side);
        if constexpr (sizeof...(Into) == 0) {
            sumac::nine_point(reducer, weights, from, to, sumac::Boundary::zero);
        } else {
            sumac::nine_point_sums(reducer, weights, from, to, sumac::Boundary::zero, into...);
        }
    }

    /// Replays `step(0)`, `step(1)`, `step(0)`, ... until |r|², the first sum that each returns, is within the limit.
    /// The host reads one replay while the next runs. Returns the number of steps.
    template <class Step>
    [[nodiscard]] std::int64_t iterate(const Step& step) const {
        constexpr int steps_in_graph = 10;
        sumac::Graph graph{reducer, [&] {
                               for (int k = 0; k < steps_in_graph - 1; ++k) step(k % 2);
                               return step(1);
                           }};
        auto next = graph.launch();
        for (std::int64_t steps = steps_in_graph;; steps += steps_in_graph) {
            const double square = std::exchange(next, graph.launch()).get()[0];
            if (square > limit && std::isfinite(square) && steps < most_iterations) continue;
            // The last replay still uses the solver's vectors.
            reducer.synchronize();
            if (square <= limit) return steps;
            throw std::runtime_error{"the solve did not converge by iteration " + std::to_string(steps)};
        }
    }
};

}  // namespace krylov
