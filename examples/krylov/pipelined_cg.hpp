// Ghysels and Vanroose's pipelined conjugate gradients, whose six updates and two sums are one pass.
#pragma once

#include <cmath>

#include "krylov/problem.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace krylov {

template <sumac::Backend B>
Solution pipelined_cg(const Problem<B>& problem) {
    using sumac::Into, sumac::Resident, sumac::Symbol;
    auto& reducer = problem.reducer;
    Vector xs = problem.zeros(), rs = problem.zeros(), ps = problem.zeros(), ws = problem.zeros();
    Vector ss = problem.zeros(), qs = problem.zeros(), zs = problem.zeros();
    // w, s, q and z are A r, A p, A w and A s.
    const Symbol x{xs}, r{rs}, p{ps}, w{ws}, s{ss}, q{qs}, z{zs}, b{problem.b};

    // |r|² and ⟨w, r⟩, and alpha, for this iteration and the last in turn. The first beta is then 0.
    Vector sums[] = {{reducer.backend(), 2}, {reducer.backend(), {HUGE_VAL, 0}}};
    Vector alphas[] = {{reducer.backend(), 1}, {reducer.backend(), {1.0}}};
    problem.apply(problem.b, ws);
    fuse(reducer, {assign(r, b)}, {norm_squared_of(r), dot_of(w, r)}, Into{sums[0]});

    const std::int64_t iterations = problem.iterate([&](int turn) {
        const Resident now{sums[turn]}, last{sums[1 - turn]}, alpha{alphas[turn]}, last_alpha{alphas[1 - turn]};
        const auto beta = now[0] / last[0];

        problem.apply(ws, qs);
        fill(reducer, choose(now[0] > problem.limit, now[0] / (now[1] - beta * now[0] / last_alpha), 0), alphas[turn]);
        return fuse(reducer,
                    {assign(z, q + beta * z), assign(s, w + beta * s), assign(p, r + beta * p),
                     assign(x, x + alpha * p), assign(r, r - alpha * s), assign(w, w - alpha * z)},
                    {norm_squared_of(r), dot_of(w, r)}, Into{sums[1 - turn]}.and_host());
    });
    return {std::move(xs), iterations};
}

}  // namespace krylov
// NOLINTEND(readability-isolate-declaration)
