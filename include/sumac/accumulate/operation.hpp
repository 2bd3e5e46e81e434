// What an operation is, and the accumulator that feeds terms to one.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <cuda/std/utility>

#include <sumac/accumulate/arithmetic.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac {

/// The type that `Op` joins.
template <class Op>
using ValueOf = std::remove_cvref_t<decltype(cuda::std::declval<const Op&>().identity())>;

namespace detail {

template <class T, class Value>
concept Yields = std::same_as<std::remove_cvref_t<T>, Value>;

}  // namespace detail

/// An `identity()` and an associative, commutative `join(a, b)` over a trivially copyable type.
/// It may also have `add(value&, term)`, for terms of other types, and `finish(value)`, which makes the result.
template <class Op>
concept Operation = std::is_trivially_copyable_v<Op> && std::is_trivially_copyable_v<ValueOf<Op>> &&
                    requires(const Op& op, const ValueOf<Op>& value) {
                        { op.join(value, value) } -> detail::Yields<ValueOf<Op>>;
                    };

namespace detail {

/// Every `From` is exactly a double.
template <class From>
concept FitsDouble = Real<From> || (Integer<From> && sizeof(From) <= sizeof(std::int32_t));

/// Every `From` converts to `To` without loss.
template <class From, class To>
concept Fits = (std::same_as<To, double> && FitsDouble<From>) ||
               (std::convertible_to<From, To> && requires(From from) { To{from}; });

template <class To, Fits<To> From>
SUMAC_HOST_DEVICE To convert(const From& from) {
    if constexpr (std::same_as<To, double> && FitsDouble<From>) {
        return widen(from);
    } else {
        return from;
    }
}

template <class Op, class Term>
SUMAC_HOST_DEVICE void add_term(const Op& op, ValueOf<Op>& value, const Term& term) {
    if constexpr (requires { op.add(value, term); }) {
        op.add(value, term);
    } else if constexpr (std::same_as<Term, ValueOf<Op>>) {
        value = op.join(value, term);
    } else {
        static_assert(Fits<Term, ValueOf<Op>>,
                      "sumac: the operation takes no term of this type, or would have to narrow it");
        value = op.join(value, detail::convert<ValueOf<Op>>(term));
    }
}

template <class Op>
SUMAC_HOST_DEVICE auto finish(const Op& op, const ValueOf<Op>& value) {
    if constexpr (requires { op.finish(value); }) {
        static_assert(std::is_trivially_copyable_v<std::remove_cvref_t<decltype(op.finish(value))>>,
                      "sumac: an operation's finish returns a trivially copyable type");
        return op.finish(value);
    } else {
        return value;
    }
}

}  // namespace detail

/// The type that a reduction with `Op` delivers.
template <class Op>
using ResultOf = decltype(detail::finish(cuda::std::declval<const Op&>(), cuda::std::declval<const ValueOf<Op>&>()));

template <Operation Op>
class ReduceArg;

/// One thread's share of a reduction.
template <Operation Op>
class Accumulator {
public:
    SUMAC_HOST_DEVICE explicit Accumulator(const Op& op) : op_{op}, value_{op.identity()} {}

    /// Takes one term. It needs no barrier, so divergent code may call it.
    template <class Term>
    SUMAC_HOST_DEVICE void add(const Term& term) {
        detail::add_term(op_, value_, term);
    }

private:
    friend class ReduceArg<Op>;

    [[no_unique_address]] Op op_;
    ValueOf<Op> value_;
};

}  // namespace sumac

SUMAC_END_STRICT_CALLS
