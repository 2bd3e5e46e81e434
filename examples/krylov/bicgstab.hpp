// Van der Vorst's BiCGStab, in six launches an iteration.
#pragma once

#include "krylov/problem.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace krylov {

template <sumac::Backend B>
Solution bicgstab(const Problem<B>& problem) {
    using sumac::Into, sumac::Resident, sumac::Symbol;
    auto& reducer = problem.reducer;
    Vector xs = problem.zeros(), rs = problem.zeros(), ps = problem.zeros();
    Vector vs = problem.zeros(), ss = problem.zeros(), ts = problem.zeros();
    const Symbol x{xs}, r{rs}, p{ps}, v{vs}, s{ss}, t{ts}, shadow{problem.b};

    // |r|² and ⟨shadow, r⟩, for this iteration and the next in turn.
    Vector sums[] = {{reducer.backend(), 2}, {reducer.backend(), 2}};
    Vector shadow_v{reducer.backend(), 1};
    sumac::Buffer<sumac::NinePointSums> of_t{reducer.backend(), 1};
    fuse(reducer, {assign(r, shadow), assign(p, shadow)}, {norm_squared_of(r), dot_of(shadow, r)}, Into{sums[0]});

    const std::int64_t iterations = problem.iterate([&](int turn) {
        const Resident now{sums[turn]}, next{sums[1 - turn]};
        const auto running = now[0] > problem.limit;
        const auto alpha = choose(running, now[1] / Resident{shadow_v}, 0);
        const auto omega = choose(running, Resident{&of_t.data()->dot} / Resident{&of_t.data()->norm_squared}, 0);
        const auto beta = next[1] / now[1] * (alpha / omega);

        problem.apply(ps, vs);
        fuse(reducer, {}, {dot_of(shadow, v)}, Into{shadow_v});
        fuse(reducer, {assign(s, r - alpha * v)});
        problem.apply(ss, ts, Into{of_t});
        auto found = fuse(reducer, {assign(x, x + alpha * p + omega * s), assign(r, s - omega * t)},
                          {norm_squared_of(r), dot_of(shadow, r)}, Into{sums[1 - turn]}.and_host());
        fuse(reducer, {assign(p, r + beta * p - beta * omega * v)});
        return found;
    });
    return {std::move(xs), iterations};
}

}  // namespace krylov
// NOLINTEND(readability-isolate-declaration)
