// The squared norm of a vector.
#include <sumac/blas/sums.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/fuse/fusion.hpp"
#include "algorithms/vectors.hpp"

namespace sumac::detail {

struct Square {
    static constexpr int plain_factors = 2;

    template <Real T>
    SUMAC_HOST_DEVICE auto operator()(T x) const {
        return square(x);
    }
};

FutureHandle entry::norm_squared(const Call& call, const Operand& x) {
    if (!are_plain({&x})) return Fusion{call}.sum(SumKind::norm_squared, x).reduce_one_sum();
    const auto check = [&] { require_vectors(call, {x}); };
    return with_parts(call, x, [&]<class T>(Tag<T>, int parts) {
        return sum_terms<T>(call, check, x.size * parts, elementwise(Square{}, elements<T>(x)));
    });
}

}  // namespace sumac::detail
