// Adds a term to each kind of total, on both back ends.
#pragma once

#include <cstdint>
#include <type_traits>

#include "algorithms/axes/loops.hpp"

namespace sumac::detail {

/// What a `Total` takes: a double, or an integer modulo 2^64.
template <class Total>
using ValueFor = std::conditional_t<std::is_same_v<Total, SignedTotal>, std::uint64_t, double>;

template <class Total>
SUMAC_HOST_DEVICE void add_value(Total& total, double x, const Summands& /*of*/) {
    total.add(x);
}

SUMAC_HOST_DEVICE inline void add_product(PlainSum& total, double x, double y, const Summands& /*of*/) {
    total.add_product(x, y);
}

SUMAC_HOST_DEVICE inline void add_product(Bracket& total, double x, double y, const Summands& of) {
    of.has_short_factors ? total.add(x * y) : total.add_product(x, y);
}

/// Every integer type but one fits a signed 64-bit integer.
SUMAC_HOST_DEVICE inline void add_value(SignedTotal& total, std::uint64_t x, const Summands& of) {
    of.x.type == Type::uint64 ? total.add(x) : total.add(static_cast<std::int64_t>(x));
}

SUMAC_HOST_DEVICE inline void add_product(SignedTotal& total, std::uint64_t x, std::uint64_t y, const Summands& of) {
    const auto times = [&](auto left) {
        of.y.type == Type::uint64 ? total.add_product(left, y) : total.add_product(left, static_cast<std::int64_t>(y));
    };
    of.x.type == Type::uint64 ? times(x) : times(static_cast<std::int64_t>(x));
}

/// Adds conj(x) y, where `add(total, a, b)` adds one real product.
template <class Total, class Add>
SUMAC_HOST_DEVICE void add_complex_product(Total& real, Total& imag, Parts<double> x, Parts<double> y, const Add& add) {
    add(real, x.real, y.real);
    add(real, x.imag, y.imag);
    add(imag, x.real, y.imag);
    add(imag, -x.imag, y.real);
}

/// Returns `body` of `terms` as a constant.
template <class Body>
auto with_terms(Terms terms, const Body& body) {
    if (terms == Terms::values) return body(std::integral_constant<Terms, Terms::values>{});
    if (terms == Terms::products) return body(std::integral_constant<Terms, Terms::products>{});
    return body(std::integral_constant<Terms, Terms::complex_products>{});
}

/// Returns `body(Total{}, kind)`, with the `Terms` as a constant.
template <class Body>
auto with_total_and_terms(Totals totals, Terms terms, const Body& body) {
    if (totals != Totals::integers) {
        return with_terms(
            terms, [&](auto kind) { return totals == Totals::plain ? body(PlainSum{}, kind) : body(Bracket{}, kind); });
    }
    if (terms == Terms::values) return body(SignedTotal{}, std::integral_constant<Terms, Terms::values>{});
    return body(SignedTotal{}, std::integral_constant<Terms, Terms::products>{});
}

}  // namespace sumac::detail
