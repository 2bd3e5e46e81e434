// The heavy-quark residual: the mean over sites of a ratio of squared norms.
#include <cmath>
#include <cstdint>

#include <sumac/blas/fused.hpp>
#include <sumac/detail/ops/epilogue.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/fuse/members.hpp"
#include "algorithms/vectors.hpp"
#include "base/text.hpp"

namespace sumac::detail {

/// `Reals` gives the parts of a vector by index.
template <class Reals>
struct SiteRatio {
    Reals x;
    Reals r;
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
        if constexpr (!std::same_as<Reals, const float*>) {
            if (!is_in_range(below)) [[unlikely]]
                exponent -= sum_scaled(x, site, below);
            if (!is_in_range(above)) [[unlikely]]
                exponent += sum_scaled(r, site, above);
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
    SUMAC_HOST_DEVICE int sum_scaled(const Reals& vector, std::int64_t site, double& squares) const {
        const bool is_tiny = squares < 1;
        const double scale = is_tiny ? SquareRange::shift : SquareRange::unshift;
        squares = 0;
        SUMAC_ROLLED
        for (std::int64_t i = site * reals; i < (site + 1) * reals; ++i)
            squares = fused(vector[i] * scale, vector[i] * scale, squares);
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

/// `StoredReals`, of a section too.
struct SectionReals {
    StoredReals reals;
    const Plan& plan;
    const PlannedVector& vector;

    SUMAC_HOST_DEVICE double operator[](std::int64_t i) const {
        StoredReals moved = reals;
        moved.data += plan.skipped(vector, i >> reals.shift);
        return moved[i];
    }
};

struct RatioOfMember {
    int reals;

    SUMAC_HOST_DEVICE SiteRatio<SectionReals> operator()(const Member& member) const {
        const Plan& plan = member.plan;
        return {{member[0], plan, plan.vectors[0]}, {member[1], plan, plan.vectors[1]}, reals};
    }
};

FutureHandle entry::heavy_quark_residual(const Call& call, const Operand& x, const Operand& r, std::int64_t site_size) {
    require_within(call.name, "site_size", site_size, 1, 1024);
    const int parts = require_type(call.name, x, storable_types).parts;
    if (require_type(call.name, r, storable_types).parts != parts)
        throw InvalidArgument{call.name, "x and r must both be real, or both be complex"};
    const int reals = static_cast<int>(site_size) * parts;
    const auto check_sites = [&] {
        if (x.size % site_size == 0 || x.size < 0) return;
        throw InvalidArgument{call.name,
                              text("x has ", x.size, " elements, which is no whole number of sites of ", site_size)};
    };
    const auto op_from = [](auto sum) { return WithEpilogue{All{sum, Sum<std::uint64_t>{}}, Mean{}}; };
    if (!are_plain({&x, &r}))
        return Members{call, {&x, &r}}.reduce_sums(x.size / site_size, op_from, RatioOfMember{reals}, check_sites);
    const auto check = [&] {
        require_vectors(call, {x, r});
        check_sites();
    };
    return with_parts(call, x, [&]<class T>(Tag<T>, int /*parts*/) {
        return reduce_sums(call, check, x.size / site_size, op_from,
                           SiteRatio<const T*>{elements<T>(x), elements<T>(r), reals});
    });
}

}  // namespace sumac::detail
