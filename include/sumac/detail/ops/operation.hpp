// What an operation is, and how it takes terms and makes a result.
#pragma once

#include <concepts>
#include <type_traits>

#include <cuda/std/utility>

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/ops/terms.hpp>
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
/// It may also have `add(value&, term)`, for terms of other types, `finish(value)`, which makes the result, and
/// `overflows(value)`, which says that there is none.
template <class Op>
concept Operation = std::is_trivially_copyable_v<Op> && std::is_trivially_copyable_v<ValueOf<Op>> &&
                    requires(const Op& op, const ValueOf<Op>& value) {
                        { op.join(value, value) } -> detail::Yields<ValueOf<Op>>;
                    };

namespace detail {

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
concept Adds = requires(const Op& op, ValueOf<Op>& value, const Term& term) { op.add(value, term); };

template <class Op, class Term>
SUMAC_HOST_DEVICE void add_term(const Op& op, ValueOf<Op>& value, const Term& term) {
    static_assert(
        Adds<Op, Term> || !requires(Op& changing) { changing.add(value, term); },
        "sumac: an operation's add is const or static");
    if constexpr (Adds<Op, Term>) {
        static_assert(
            !requires { op.add(static_cast<ValueOf<Op>&&>(value), term); },
            "sumac: an operation's add takes its value as T&, and assigns to it");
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
        static_assert(
            !requires(Op& changing, ValueOf<Op>& changed) { changing.finish(changed); },
            "sumac: an operation's finish is const or static, and takes its value by copy or as const T&");
        return value;
    }
}

template <class Op>
SUMAC_HOST_DEVICE bool overflows([[maybe_unused]] const Op& op, [[maybe_unused]] const ValueOf<Op>& value) {
    if constexpr (requires { op.overflows(value); }) {
        return op.overflows(value);
    } else {
        return false;
    }
}

}  // namespace detail

/// The type that a reduction with `Op` delivers.
template <class Op>
using ResultOf = decltype(detail::finish(cuda::std::declval<const Op&>(), cuda::std::declval<const ValueOf<Op>&>()));

}  // namespace sumac

SUMAC_END_STRICT_CALLS
