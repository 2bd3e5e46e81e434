// The calls that give several sums from one pass over their vectors.
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <cuda/std/array>

#include <sumac/blas/fused.hpp>
#include <sumac/detail/ops/elementwise.hpp>
#include <sumac/detail/ops/epilogue.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/fuse/fusion.hpp"
#include "algorithms/vectors.hpp"
#include "base/text.hpp"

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

template <Real T>
struct SiteRatio {
    const T* x;
    const T* r;
    int reals;

    /// The site counts itself, since only the ranks together know how many there are.
    SUMAC_HOST_DEVICE Tuple<double, unsigned> operator()(std::int64_t site) const {
        double below = 0;
        double above = 0;
        for (int k = 0; k < reals; ++k) {
            const std::int64_t i = (site * reals) + k;
            below = fused(widen(x[i]), widen(x[i]), below);
            above = fused(widen(r[i]), widen(r[i]), above);
        }
        int exponent = 0;
        if constexpr (std::same_as<T, double>) {
            if (!is_in_range(below)) [[unlikely]]
                exponent -= sum_scaled(x + (site * reals), below);
            if (!is_in_range(above)) [[unlikely]]
                exponent += sum_scaled(r + (site * reals), above);
            if (exponent != 0) [[unlikely]]
                exponent += take_exponent(above) - take_exponent(below);
        }
        if (below == 0 && !is_nan(above)) return {1, 1};
        return {exponent == 0 ? above / below : ::ldexp(above / below, exponent), 1};
    }

private:
    /// Whether a sum of squares has lost nothing to overflow or underflow.
    SUMAC_HOST_DEVICE static bool is_in_range(double squares) { return squares >= 0x1p-960 && is_finite(squares); }

    /// Sums the squares of a site again, at a scale that holds them. Returns the power of two that they then lack.
    SUMAC_HOST_DEVICE int sum_scaled(const double* site, double& squares) const {
        const bool is_tiny = squares < 1;
        const double scale = is_tiny ? SquareRange::shift : SquareRange::unshift;
        squares = 0;
        SUMAC_ROLLED
        for (int k = 0; k < reals; ++k) squares = fused(site[k] * scale, site[k] * scale, squares);
        return is_tiny ? -2 * SquareRange::shift_bits : 2 * SquareRange::shift_bits;
    }

    SUMAC_HOST_DEVICE static int take_exponent(double& number) {
        int exponent = 0;
        if (is_finite(number)) number = ::frexp(number, &exponent);
        return exponent;
    }
};

struct Mean {
    static constexpr bool touches_no_memory = true;

    SUMAC_HOST_DEVICE double operator()(const Tuple<double, std::uint64_t>& sums) const {
        return get<1>(sums) == 0 ? 0 : one_nan(get<0>(sums) / static_cast<double>(get<1>(sums)));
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

FutureHandle entry::heavy_quark_residual(const Call& call, const VectorView& x, const VectorView& r,
                                         std::int64_t site_size) {
    require_within(call.name, "site_size", site_size, 1, 1024);
    const auto check = [&] {
        require_vectors(call, {x, r});
        if (x.size % site_size == 0) return;
        throw InvalidArgument{call.name,
                              text("x has ", x.size, " elements, which is no whole number of sites of ", site_size)};
    };
    const auto op_from = [](auto sum) { return WithEpilogue{All{sum, Sum<std::uint64_t>{}}, Mean{}}; };
    return with_parts(call, x, [&]<class T>(Tag<T>, int parts) {
        const SiteRatio<T> ratio{elements<T>(x), elements<T>(r), static_cast<int>(site_size) * parts};
        return reduce_sums(call, check, x.size / site_size, op_from, ratio);
    });
}

}  // namespace sumac::detail
