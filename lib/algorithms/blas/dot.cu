// The dots of two vectors.
#include <sumac/blas/sums.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/fuse/fusion.hpp"
#include "algorithms/vectors.hpp"

namespace sumac::detail {

struct ConjugateTimes {
    static constexpr int plain_factors = 2;

    template <class T>
    SUMAC_HOST_DEVICE auto operator()(T x, T y) const {
        return conjugate_times(x, y);
    }
};

struct Times {
    template <class T>
    SUMAC_HOST_DEVICE Product<T, T> operator()(T x, T y) const {
        return {x, y};
    }
};

FutureHandle entry::dot(const Call& call, DotKind kind, const Operand& x, const Operand& y) {
    if (!are_plain({&x, &y})) {
        constexpr SumKind kinds[] = {SumKind::dot, SumKind::unconjugated_dot, SumKind::real_dot};
        return Fusion{call}.sum(kinds[static_cast<int>(kind)], x, y).reduce_one_sum();
    }
    const auto check = [&] { require_vectors(call, {x, y}); };
    return with_parts_unless(kind != DotKind::real_part, call, x, [&]<class T>(Tag<T>, std::int64_t n) {
        if constexpr (Complex<T>) {
            if (kind == DotKind::unconjugated)
                return sum_terms<T>(call, check, n, elementwise(Times{}, elements<T>(x), elements<T>(y)));
        }
        return sum_terms<T>(call, check, n, elementwise(ConjugateTimes{}, elements<T>(x), elements<T>(y)));
    });
}

}  // namespace sumac::detail
