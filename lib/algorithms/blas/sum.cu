// The sum of a vector.
#include <sumac/blas/sums.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/fuse/fusion.hpp"
#include "algorithms/vectors.hpp"

namespace sumac::detail {

FutureHandle entry::sum(const Call& call, const Operand& x) {
    const auto check = [&] { require_vectors(call, {x}); };
    require_type(call.name, x, summand_types);
    if (!are_plain({&x}) && !index_types.contains(x.type)) return Fusion{call}.sum(SumKind::sum, x).reduce_one_sum();
    if (scalar_types.contains(x.type)) {
        return with_scalar(call, x, [&]<class T>(Tag<T>) {
            return sum_terms<T>(call, check, x.size, elementwise(Itself{}, elements<T>(x)));
        });
    }

    if (call.unrounded) throw InvalidArgument{call.name, "an integer sum keeps no unrounded value"};
    const auto add = [&]<class T>(Tag<T>, auto op) {
        return reduce_terms(call, check, x.size, op, elementwise(Itself{}, elements<T>(x)));
    };
    if (x.type == Type::uint64) return add(Tag<std::uint64_t>{}, Sum<std::uint64_t>{});
    if (x.type == Type::uint32) return add(Tag<std::uint32_t>{}, Sum<std::uint64_t>{});
    if (x.type == Type::int64) return add(Tag<std::int64_t>{}, Sum<std::int64_t>{});
    // So few terms cannot overflow, and an unsigned sum gives the same bits with no carries.
    if (x.size <= UINT32_MAX && call.exchange == nullptr) return add(Tag<std::int32_t>{}, Sum<std::uint64_t>{});
    return add(Tag<std::int32_t>{}, Sum<std::int64_t>{});
}

}  // namespace sumac::detail
