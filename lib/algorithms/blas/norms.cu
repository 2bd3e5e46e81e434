// The norms and extremes. Plain vectors have kernels for their type, and all others are read as members.
#include <cstdint>
#include <optional>

#include <sumac/blas/norms.hpp>
#include <sumac/detail/ops/elementwise.hpp>
#include <sumac/detail/ops/epilogue.hpp>

#include "algorithms/blas/norm_terms.hpp"
#include "algorithms/fuse/members.hpp"
#include "algorithms/vectors.hpp"

namespace sumac::detail {

/// `Term` of each real of a member.
template <class Term>
struct OfReals {
    StoredReals x;

    SUMAC_HOST_DEVICE explicit OfReals(const Member& member) : x{member[0]} {}
    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const { return Term{}(x[i]); }
};

/// `Term`, which is a magnitude, of each element of a member.
template <class Term>
struct OfElements {
    StoredElements x;

    SUMAC_HOST_DEVICE explicit OfElements(const Member& member) : x{member[0]} {}
    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const { return x.is_real() ? Term{}(x.reals[i]) : Term{}(x[i]); }
};

struct OfDifferences {
    StoredElements x;
    StoredElements y;

    SUMAC_HOST_DEVICE explicit OfDifferences(const Member& member) : x{member[0]}, y{member[1]} {}

    SUMAC_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
        return x.is_real() && y.is_real() ? MagnitudeBits{}(x.reals[i], y.reals[i]) : MagnitudeBits{}(x[i], y[i]);
    }
};

struct WeighMember {
    bool masked;

    SUMAC_HOST_DEVICE WeightedSquare<StoredReals> operator()(const Member& member) const {
        return {member[0], member[1], member[2], masked, member[0].shift};
    }
};

/// The modulus of a real number is its magnitude, to the bit, so one kernel serves both.
struct IndexMember {
    using Number = std::complex<double>;

    std::int64_t first;

    SUMAC_HOST_DEVICE IndexedMagnitude<Number, StoredElements> operator()(const Member& member) const {
        return {{member[0]}, first};
    }
};

FutureHandle entry::norm(const Call& call, const Operand& x) {
    if (!are_plain({&x})) {
        const Members members{call, {&x}};
        const auto op_from = [](auto sum) { return WithEpilogue{ThreeScales{}(sum), Root{}}; };
        return members.reduce_sums(members.reals(), op_from, Make<OfReals<ScaledSquares>>{});
    }
    const auto check = [&] { require_vectors(call, {x}); };
    return with_parts(call, x, [&]<class T>(Tag<T>, int parts) {
        using Sums = std::conditional_t<std::same_as<T, float>, OneSum, ThreeScales>;
        const auto op_from = [](auto sum) { return WithEpilogue{Sums{}(sum), Root{}}; };
        return reduce_sums(call, check, x.size * parts, op_from, elementwise(ScaledSquares{}, elements<T>(x)));
    });
}

FutureHandle entry::norm1(const Call& call, const Operand& x) {
    if (!are_plain({&x})) return Members{call, {&x}}.reduce_sums(x.size, OneSum{}, Make<OfElements<Magnitude>>{});
    const auto check = [&] { require_vectors(call, {x}); };
    return with_scalar(call, x, [&]<class T>(Tag<T>) {
        return reduce_sums(call, check, x.size, OneSum{}, elementwise(Magnitude{}, elements<T>(x)));
    });
}

FutureHandle entry::weighted_norm_squared(const Call& call, const Operand& x, const Operand& weights,
                                          const std::optional<Operand>& mask) {
    const Operand& chosen = mask ? *mask : weights;
    for (const Operand* real : {&weights, &chosen}) require_type(call.name, *real, storable_real_types);
    const bool in_double = double_types.contains(x.type);
    if (!are_plain({&x}) || !are_plain({&weights, &chosen}) || in_double != double_types.contains(weights.type)) {
        const Members members{call, {&x, &weights, &chosen}};
        return members.reduce_sums(members.reals(), OneSum{}, WeighMember{mask.has_value()});
    }
    const auto check = [&] {
        require_vectors(call, {x});
        for (const Operand* other : {&weights, &chosen}) require_same_size(call.name, x, *other);
        require_vectors(call, {weights, chosen});
    };
    return with_parts(call, x, [&]<class T>(Tag<T>, int parts) {
        const WeightedSquare<const T*> terms{elements<T>(x), elements<T>(weights), elements<T>(chosen),
                                             mask.has_value(), parts - 1U};
        return reduce_sums(call, check, x.size * parts, OneSum{}, terms);
    });
}

FutureHandle entry::max_abs(const Call& call, const Operand& x) {
    const WithEpilogue greatest{Max<std::uint64_t>{}, FromBits{}};
    if (!are_plain({&x})) return Members{call, {&x}}.reduce(x.size, greatest, Make<OfElements<MagnitudeBits>>{});
    const auto check = [&] { require_vectors(call, {x}); };
    return with_scalar(call, x, [&]<class T>(Tag<T>) {
        return reduce_terms(call, check, x.size, greatest, elementwise(MagnitudeBits{}, elements<T>(x)));
    });
}

FutureHandle entry::argmax_abs(const Call& call, const Operand& x, std::optional<Offset> offset) {
    const std::int64_t first = offset ? offset->first : 0;
    const auto check_offset = [&] {
        if (!offset && call.exchange != nullptr) {
            throw InvalidArgument{call.name, "over several ranks it needs an Offset, the global index of x[0]"};
        }
        require_count(call.name, "the offset", first);
    };
    if (!are_plain({&x})) {
        const WithEpilogue op{ArgMax<std::uint64_t>{}, MagnitudeKey<IndexMember::Number>{}};
        return Members{call, {&x}}.reduce(x.size, op, IndexMember{first}, check_offset);
    }
    const auto check = [&] {
        check_offset();
        require_vectors(call, {x});
    };
    return with_scalar(call, x, [&]<class T>(Tag<T>) {
        return reduce_terms(call, check, x.size, WithEpilogue{ArgMax<std::uint64_t>{}, MagnitudeKey<T>{}},
                            IndexedMagnitude<T>{elements<T>(x), first});
    });
}

FutureHandle entry::max_deviation(const Call& call, const Operand& x, const Operand& y) {
    const WithEpilogue greatest{Max<std::uint64_t>{}, FromBits{}};
    if (!are_plain({&x, &y})) return Members{call, {&x, &y}}.reduce(x.size, greatest, Make<OfDifferences>{});
    const auto check = [&] { require_vectors(call, {x, y}); };
    return with_scalar(call, x, [&]<class T>(Tag<T>) {
        return reduce_terms(call, check, x.size, greatest,
                            elementwise(MagnitudeBits{}, elements<T>(x), elements<T>(y)));
    });
}

template <template <class> class Extreme>
FutureHandle extreme_part(const Call& call, const Operand& x) {
    if (!are_plain({&x})) {
        const Members members{call, {&x}};
        return members.reduce(members.reals(), WithEpilogue{Extreme<double>{}, Widened{}}, Make<OfReals<Itself>>{});
    }
    const auto check = [&] { require_vectors(call, {x}); };
    return with_parts(call, x, [&]<class T>(Tag<T>, int parts) {
        return reduce_terms(call, check, x.size * parts, WithEpilogue{Extreme<T>{}, Widened{}},
                            elementwise(Itself{}, elements<T>(x)));
    });
}

FutureHandle entry::min(const Call& call, const Operand& x) {
    return extreme_part<Min>(call, x);
}

FutureHandle entry::max(const Call& call, const Operand& x) {
    return extreme_part<Max>(call, x);
}

}  // namespace sumac::detail
