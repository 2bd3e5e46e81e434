// Sums of real, complex and integer terms.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sumac/accumulate/arithmetic.hpp>
#include <sumac/accumulate/double_double.hpp>
#include <sumac/accumulate/operation.hpp>
#include <sumac/accumulate/running_sum.hpp>
#include <sumac/accuracy.hpp>
#include <sumac/host_device.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// The term `left * right` of a `Sum`, which multiplies at its own accuracy. Neither factor is conjugated.
template <class Left, class Right>
struct Product {
    Left left;
    Right right;
};

template <class Left, class Right>
Product(Left, Right) -> Product<Left, Right>;

namespace detail {

template <class T>
concept RealTerm = Real<T> || Integer<T>;

/// Calls `take` with doubles whose sum is exactly `x`: one, or two for a 64-bit integer.
template <RealTerm T, class Take>
SUMAC_HOST_DEVICE void as_doubles(T x, const Take& take) {
    if constexpr (FitsDouble<T>) {
        take(widen(x));
    } else {
        const auto low = static_cast<std::uint32_t>(x);
        take(widen(x - low));
        take(widen(low));
    }
}

template <class T>
concept ComplexFactor = requires(const T& z) { detail::parts_of(z); };

}  // namespace detail

/// Adds values and `Product`s of a `Scalar` or `Integer` type. The result is a `Wide<T>`.
template <class T, Accuracy A = Accuracy::double_precision>
struct Sum {
    static_assert(Scalar<T> || Integer<T>, "sumac: Sum takes float, double, their complex types and integers");
};

template <Real T, Accuracy A>
struct Sum<T, A> {
    static_assert(detail::require_ieee_arithmetic<T>());
    using Value = detail::RunningSum<A>;

    SUMAC_HOST_DEVICE static Value identity() { return {}; }

    SUMAC_HOST_DEVICE static Value join(Value a, const Value& b) {
        a.merge(b);
        return a;
    }

    template <detail::RealTerm Term>
    SUMAC_HOST_DEVICE static void add(Value& sum, Term x) {
        detail::as_doubles(x, [&](double piece) { sum.add(piece); });
    }

    template <detail::RealTerm Left, detail::RealTerm Right>
    SUMAC_HOST_DEVICE static void add(Value& sum, const Product<Left, Right>& term) {
        detail::as_doubles(term.left, [&](double left) {
            detail::as_doubles(term.right, [&](double right) { sum.add_product(left, right); });
        });
    }

    SUMAC_HOST_DEVICE static void add(Value& sum, const DoubleDouble& x) {
        sum.add(x.high);
        sum.add(x.low);
    }

    SUMAC_HOST_DEVICE static double finish(const Value& sum) { return sum.rounded(); }
    SUMAC_HOST_DEVICE static auto unrounded(const Value& sum) { return sum.unrounded(); }
};

template <Complex T, Accuracy A>
struct Sum<T, A> {
    using Part = Sum<typename T::value_type, A>;
    using Value = Parts<typename Part::Value>;

    SUMAC_HOST_DEVICE static Value identity() { return {}; }

    SUMAC_HOST_DEVICE static Value join(const Value& a, const Value& b) {
        return {Part::join(a.real, b.real), Part::join(a.imag, b.imag)};
    }

    template <class Term>
        requires requires(typename Part::Value part, Term x) { Part::add(part, x); }
    SUMAC_HOST_DEVICE static void add(Value& sum, const Term& x) {
        Part::add(sum.real, x);
    }

    template <class Term>
    SUMAC_HOST_DEVICE static void add(Value& sum, const Parts<Term>& z) {
        Part::add(sum.real, z.real);
        Part::add(sum.imag, z.imag);
    }

    template <Complex Term>
    SUMAC_HOST_DEVICE static void add(Value& sum, const Term& z) {
        add(sum, detail::parts_of(z));
    }

    template <detail::ComplexFactor Left, detail::ComplexFactor Right>
    SUMAC_HOST_DEVICE static void add(Value& sum, const Product<Left, Right>& term) {
        const auto a = detail::parts_of(term.left);
        const auto b = detail::parts_of(term.right);
        sum.real.add_product(a.real, b.real);
        sum.real.add_product(-a.imag, b.imag);
        sum.imag.add_product(a.real, b.imag);
        sum.imag.add_product(a.imag, b.real);
    }

    template <detail::RealTerm Left, detail::ComplexFactor Right>
    SUMAC_HOST_DEVICE static void add(Value& sum, const Product<Left, Right>& term) {
        const auto b = detail::parts_of(term.right);
        Part::add(sum.real, Product<Left, double>{term.left, b.real});
        Part::add(sum.imag, Product<Left, double>{term.left, b.imag});
    }

    template <detail::ComplexFactor Left, detail::RealTerm Right>
    SUMAC_HOST_DEVICE static void add(Value& sum, const Product<Left, Right>& term) {
        add(sum, Product<Right, Left>{term.right, term.left});
    }

    SUMAC_HOST_DEVICE static Wide<T> finish(const Value& sum) {
        return detail::bit_cast<Wide<T>>(Parts<double>{sum.real.rounded(), sum.imag.rounded()});
    }

    SUMAC_HOST_DEVICE static auto unrounded(const Value& sum) {
        return Parts<decltype(sum.real.unrounded())>{sum.real.unrounded(), sum.imag.unrounded()};
    }
};

/// Integers add modulo 2^64, so a total that fits is right even if a partial sum does not.
template <Integer T, Accuracy A>
struct Sum<T, A> {
    static_assert(A == Accuracy::double_precision, "sumac: an integer Sum takes no floating-point accuracy");
    using Value = std::uint64_t;

    SUMAC_HOST_DEVICE static Value identity() { return 0; }
    SUMAC_HOST_DEVICE static Value join(Value a, Value b) { return a + b; }

    template <Integer Term>
    SUMAC_HOST_DEVICE static void add(Value& sum, Term x) {
        sum += static_cast<Value>(x);
    }

    template <Integer Left, Integer Right>
    SUMAC_HOST_DEVICE static void add(Value& sum, const Product<Left, Right>& term) {
        sum += static_cast<Value>(term.left) * static_cast<Value>(term.right);
    }

    SUMAC_HOST_DEVICE static Wide<T> finish(Value sum) { return static_cast<Wide<T>>(sum); }
};

/// A double-double `Sum` that delivers a `DoubleDouble`, or the `Parts` of two for complex terms.
template <Scalar T, Accuracy A = Accuracy::double_double>
struct UnroundedSum : Sum<T, A> {
    static_assert(A != Accuracy::double_precision, "sumac: a double_precision sum keeps no unrounded value");

    SUMAC_HOST_DEVICE static auto finish(const typename Sum<T, A>::Value& sum) { return Sum<T, A>::unrounded(sum); }
};

}  // namespace sumac
