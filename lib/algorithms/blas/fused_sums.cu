// The calls that give several sums from one pass over their vectors.
#include <cstddef>
#include <cstdint>

#include <cuda/std/array>

#include <sumac/blas/fused.hpp>
#include <sumac/detail/ops/elementwise.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/fuse/fusion.hpp"
#include "algorithms/vectors.hpp"

namespace sumac::detail {

struct DotAndSquares {
    template <class T>
    SUMAC_HOST_DEVICE auto operator()(T x, T y) const {
        return Tuple<decltype(conjugate_times(x, y)), decltype(square(x)), decltype(square(y))>{conjugate_times(x, y),
                                                                                                square(x), square(y)};
    }
};

struct WithTwoNorms {
    template <class T, Accuracy A>
    auto operator()(Sum<T, A> /*dot*/) const {
        return All<Sum<T, A>, Sum<double, A>, Sum<double, A>>{};
    }
};

template <std::size_t Count>
struct CgTerms {
    template <Real T>
    SUMAC_HOST_DEVICE auto operator()(T r, T ap, T p) const {
        cuda::std::array<Product<T, T>, Count> terms{square(r), square(ap), {p, ap}};
        if constexpr (Count == 4) terms[3] = square(p);
        return terms;
    }
};

FutureHandle entry::dot_with_norms(const Call& call, const Operand& x, const Operand& y) {
    if (!are_plain({&x, &y}))
        return Fusion{call}
            .sum(SumKind::dot, x, y)
            .sum(SumKind::norm_squared, x)
            .sum(SumKind::norm_squared, y)
            .reduce();
    const auto check = [&] { require_vectors(call, {x, y}); };
    return with_scalar(call, x, [&]<class T>(Tag<T>) {
        static_assert(sizeof(DotWithNorms<Wide<T>>) == sizeof(ResultOf<decltype(WithTwoNorms{}(Sum<T>{}))>));
        return reduce_sums<T>(call, check, x.size, WithTwoNorms{},
                              elementwise(DotAndSquares{}, elements<T>(x), elements<T>(y)));
    });
}

FutureHandle entry::cg_sums(const Call& call, bool four, const Operand& r, const Operand& ap, const Operand& p) {
    if (!are_plain({&r, &ap, &p})) {
        Fusion fusion{call};
        fusion.sum(SumKind::norm_squared, r).sum(SumKind::norm_squared, ap).sum(SumKind::real_dot, p, ap);
        if (four) fusion.sum(SumKind::norm_squared, p);
        return fusion.reduce();
    }
    const auto check = [&] { require_vectors(call, {r, ap, p}); };
    return with_parts(call, r, [&]<class T>(Tag<T>, int parts) {
        const auto run = [&](auto sums, auto terms) {
            return reduce_sums(call, check, r.size * parts, sums,
                               elementwise(terms, elements<T>(r), elements<T>(ap), elements<T>(p)));
        };
        return four ? run(SumsOf<4>{}, CgTerms<4>{}) : run(SumsOf<3>{}, CgTerms<3>{});
    });
}

}  // namespace sumac::detail
