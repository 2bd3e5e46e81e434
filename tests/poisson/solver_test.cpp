// The examples' conjugate gradients, on operators whose solves are known.
#include <sumac/sumac.hpp>

#include "common/conjugate_gradients.hpp"
#include "poisson/problem.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;
using program::Verdict;

SUMAC_SUITE(Solver, BothBackends);

/// Textbook conjugate gradients on the nine-point Laplacian, in long double.
std::vector<long double> serial_iterate(const std::vector<double>& b, int size, int iterations) {
    using Field = std::vector<long double>;
    const auto dot = [](const Field& u, const Field& v) {
        return std::inner_product(u.begin(), u.end(), v.begin(), 0.0L);
    };
    Field x(b.size());
    Field r{b.begin(), b.end()};
    Field p = r;
    for (int step = 0; step < iterations; ++step) {
        Field ap(b.size());
        for (int i = 0; i < size * size * 9; ++i) {
            const int row = (i / 9 / size) + (i / 3 % 3) - 1;
            const int column = (i / 9 % size) + (i % 3) - 1;
            constexpr int weights[] = {-1, -4, -1, -4, 20, -4, -1, -4, -1};
            if (row >= 0 && row < size && column >= 0 && column < size)
                ap[i / 9] += weights[i % 9] * p[(row * size) + column];
        }
        const long double old = dot(r, r);
        const long double alpha = old / dot(p, ap);
        for (std::size_t i = 0; i < b.size(); ++i) {
            x[i] += alpha * p[i];
            r[i] -= alpha * ap[i];
        }
        const long double beta = dot(r, r) / old;
        for (std::size_t i = 0; i < b.size(); ++i) p[i] = r[i] + (beta * p[i]);
    }
    return x;
}

TYPED_TEST(Solver, ItStopsAtTheVeryIterationOfItsVerdict) {
    constexpr int size = 21;
    const poisson::Problem problem{this->reducer(), size};
    program::ConjugateGradients solver{this->reducer(), problem.source().size(), problem.sweeps()};
    const auto expect_iterate = [&](int iterations) {
        const std::vector<double> found = solver.solution().to_vector();
        const std::vector<long double> expected = serial_iterate(problem.source().to_vector(), size, iterations);
        for (std::size_t i = 0; i < found.size(); ++i) ASSERT_NEAR(found[i], expected[i], 1e-12) << iterations;
    };
    const program::Progress loose = solver.solve(problem.source(), {1e-2, 1000});
    ASSERT_EQ(loose.verdict, Verdict::converged);
    EXPECT_LE(loose.relative_residual(), 1e-2);
    EXPECT_NEAR(problem.residual(solver.solution()), loose.relative_residual(), 1e-12);
    expect_iterate(static_cast<int>(loose.iterations));

    const program::Progress cut_short = solver.solve(problem.source(), {1e-2, loose.iterations - 1});
    EXPECT_EQ(cut_short.verdict, Verdict::out_of_iterations);
    EXPECT_GT(cut_short.relative_residual(), 1e-2);
    expect_iterate(static_cast<int>(loose.iterations) - 1);
}

TYPED_TEST(Solver, AZeroSourceIsSolvedAtOnceAndANanBreaksDown) {
    const poisson::Problem problem{this->reducer(), 2};
    program::ConjugateGradients solver{this->reducer(), 4, problem.sweeps()};
    const program::Progress spoilt = solver.solve(this->buffer({1, not_a_number, 0, 0}), {1e-10, 100});
    EXPECT_TRUE(throws<std::runtime_error>("broke down at iteration 1", [&] { spoilt.require_converged(); }));
    const program::Progress none = solver.solve(this->buffer({0, 0, 0, 0}), {1e-10, 100});
    EXPECT_EQ(none.verdict, Verdict::converged);
    EXPECT_EQ(none.iterations, 0);
    EXPECT_EQ(solver.solution().to_vector(), std::vector<double>(4));
    // An eigenvector, with the eigenvalue 20 - 4 - 4 - 1, takes one step.
    EXPECT_EQ(solver.solve(this->buffer({11, 11, 11, 11}), {1e-15, 100}).iterations, 1);
    for (const double value : solver.solution().to_vector()) EXPECT_DOUBLE_EQ(value, 1);
}

}  // namespace
