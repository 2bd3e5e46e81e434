// Jegerlehner's multi-shift conjugate gradients: (A + σ) x = b for many σ, with one product with A an iteration.
#pragma once

#include <vector>

#include "krylov/problem.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace krylov {

/// The first of the `shifts` is 0, and the others are positive. The solutions lie end to end.
template <sumac::Backend B>
Solution multishift_cg(const Problem<B>& problem, const std::vector<double>& shifts) {
    using sumac::Into, sumac::Resident, sumac::Symbol;
    auto& reducer = problem.reducer;
    const std::int64_t members = std::ssize(shifts);
    const auto batch = [&](Vector& all) {
        return sumac::batch_of(sumac::columns_of(all.data(), all.size() / members, members, all.size() / members));
    };
    Vector xs = problem.zeros(members), ps = problem.zeros(members), rs = problem.zeros(), aps = problem.zeros();
    const Symbol x{batch(xs)}, p{batch(ps)}, r{rs}, ap{aps};

    // A shift's residual is zeta r, and tau is the factor by which an iteration changes its zeta.
    const std::vector<double> ones(members, 1);
    Vector zetas{reducer.backend(), ones}, taus[] = {{reducer.backend(), ones}, {reducer.backend(), ones}};
    Vector squares[] = {{reducer.backend(), 1}, {reducer.backend(), 1}};
    Vector last_alpha{reducer.backend(), {1.0}}, last_beta{reducer.backend(), 1};
    sumac::Buffer<sumac::NinePointSums> of_p{reducer.backend(), 1};
    fuse(reducer, {assign(r, Symbol{problem.b})}, {norm_squared_of(r)}, Into{squares[0]});
    fuse(reducer, {assign(p, r)});

    const std::int64_t iterations = problem.iterate([&](int turn) {
        const Resident square{squares[turn]}, tau{taus[1 - turn]};
        const auto alpha = choose(square > problem.limit, square / Resident{&of_p.data()->dot}, 0);
        const auto beta = Resident{squares[1 - turn]} / square;
        const auto new_tau = 1 / (1 + sumac::per_member(shifts) * alpha +
                                  alpha * Resident{last_beta} / Resident{last_alpha} * (1 - Resident{taus[turn]}));
        const Symbol zeta{batch(zetas)};

        problem.apply(std::span{ps}.first(rs.size()), aps, Into{of_p});
        auto found =
            fuse(reducer, {assign(r, r - alpha * ap)}, {norm_squared_of(r)}, Into{squares[1 - turn]}.and_host());
        fuse(reducer, {assign(Symbol{batch(taus[1 - turn])}, new_tau), assign(zeta, new_tau * zeta)});
        fuse(reducer, {assign(Symbol{last_alpha}, alpha), assign(Symbol{last_beta}, beta)});
        fuse(reducer, {assign(x, x + alpha * tau * p), assign(p, Resident{zetas} * r + beta * tau * tau * p)});
        return found;
    });
    return {std::move(xs), iterations};
}

}  // namespace krylov
// NOLINTEND(readability-isolate-declaration)
