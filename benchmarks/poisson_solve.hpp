// The Poisson example's solve, as the benchmarks run it.
#pragma once

#include "poisson/problem.hpp"

template <class B>
struct PoissonSolve {
    sumac::Reducer<B> reducer;
    int size;
    poisson::Problem<B> problem{reducer, size};
    program::ConjugateGradients<B> solver{reducer, problem.source().size(), problem.sweeps()};

    /// |r|² after so many iterations.
    double operator()(int iterations) { return solver.solve(problem.source(), {0, iterations}).residual_squared; }
};
