// Sums of real, complex and integer terms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sumac/accuracy.hpp>
#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/ops/double_double.hpp>
#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/running_sum.hpp>
#include <sumac/detail/ops/signed_total.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/ops/terms.hpp>
#include <sumac/host_device.hpp>
#include <sumac/scalar.hpp>

namespace sumac {
namespace detail {

template <class T>
concept ComplexFactor = requires(const T& z) { detail::parts_of(z); };

template <Accuracy A>
consteval bool require_integer_accuracy() {
    static_assert(A == unnamed_accuracy || A == Accuracy::double_precision,
                  "sumac: an integer Sum takes no floating-point accuracy");
    return true;
}

}  // namespace detail

/// Adds values and `Product`s of a `Scalar` or `Integer` type. The result is a `Wide<T>`.
/// With no `A` it takes the reducer's accuracy, or `double_precision` where there is no reducer.
template <class T, Accuracy A = detail::unnamed_accuracy>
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

    /// `sum` is a `Value`, or an engine's sink in its place.
    template <class Sink, class Term>
        requires requires(Value value, Term term) { detail::feed(value, term); }
    SUMAC_HOST_DEVICE static void add(Sink& sum, const Term& term) {
        detail::feed(sum, term);
    }

    template <class Sink>
    SUMAC_HOST_DEVICE static void add(Sink& sum, const Value& terms) {
        if constexpr (A == Accuracy::exact) {
            sum.add(terms.total);
        } else {
            sum.merge(terms);
        }
    }

    template <class Sink>
        requires(A == Accuracy::exact)
    SUMAC_HOST_DEVICE static void add(Sink& sum, const ExactSum& terms) {
        sum.add(terms);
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

    template <class Sink, class Term>
        requires requires(typename Part::Value part, Term x) { Part::add(part, x); }
    SUMAC_HOST_DEVICE static void add(Parts<Sink>& sum, const Term& x) {
        Part::add(sum.real, x);
    }

    template <class Sink, class Term>
    SUMAC_HOST_DEVICE static void add(Parts<Sink>& sum, const Parts<Term>& z) {
        Part::add(sum.real, z.real);
        Part::add(sum.imag, z.imag);
    }

    template <class Sink, Complex Term>
    SUMAC_HOST_DEVICE static void add(Parts<Sink>& sum, const Term& z) {
        add(sum, detail::parts_of(z));
    }

    template <class Sink, detail::ComplexFactor Left, detail::ComplexFactor Right>
    SUMAC_HOST_DEVICE static void add(Parts<Sink>& sum, const Product<Left, Right>& term) {
        const auto a = detail::parts_of(term.left);
        const auto b = detail::parts_of(term.right);
        sum.real.add_product(a.real, b.real);
        sum.real.add_product(-a.imag, b.imag);
        sum.imag.add_product(a.real, b.imag);
        sum.imag.add_product(a.imag, b.real);
    }

    template <class Sink, detail::RealTerm Left, detail::ComplexFactor Right>
    SUMAC_HOST_DEVICE static void add(Parts<Sink>& sum, const Product<Left, Right>& term) {
        const auto b = detail::parts_of(term.right);
        Part::add(sum.real, Product<Left, double>{term.left, b.real});
        Part::add(sum.imag, Product<Left, double>{term.left, b.imag});
    }

    template <class Sink, detail::ComplexFactor Left, detail::RealTerm Right>
    SUMAC_HOST_DEVICE static void add(Parts<Sink>& sum, const Product<Left, Right>& term) {
        add(sum, Product<Right, Left>{term.right, term.left});
    }

    SUMAC_HOST_DEVICE static Wide<T> finish(const Value& sum) {
        return detail::bit_cast<Wide<T>>(Parts<double>{sum.real.rounded(), sum.imag.rounded()});
    }

    SUMAC_HOST_DEVICE static auto unrounded(const Value& sum) {
        return Parts<decltype(sum.real.unrounded())>{sum.real.unrounded(), sum.imag.unrounded()};
    }
};

/// A signed total is right if it fits 64 bits, even if a partial sum does not. Otherwise it is an `OverflowError`.
template <Integer T, Accuracy A>
    requires std::is_signed_v<T>
struct Sum<T, A> {
    static_assert(detail::require_integer_accuracy<A>());
    using Value = detail::SignedTotal;

    SUMAC_HOST_DEVICE static Value identity() { return {}; }

    SUMAC_HOST_DEVICE static Value join(Value a, const Value& b) {
        a.merge(b);
        return a;
    }

    template <Integer Term>
    SUMAC_HOST_DEVICE static void add(Value& sum, Term x) {
        sum.add(x);
    }

    template <Integer Left, Integer Right>
    SUMAC_HOST_DEVICE static void add(Value& sum, const Product<Left, Right>& term) {
        sum.add_product(term.left, term.right);
    }

    SUMAC_HOST_DEVICE static bool overflows(const Value& sum) { return !sum.fits(); }
    SUMAC_HOST_DEVICE static std::int64_t finish(const Value& sum) { return static_cast<std::int64_t>(sum.low); }
};

/// Unsigned integers add modulo 2^64.
template <Integer T, Accuracy A>
struct Sum<T, A> {
    static_assert(detail::require_integer_accuracy<A>());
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

    SUMAC_HOST_DEVICE static std::uint64_t finish(Value sum) { return sum; }
};

/// A `Sum` that delivers its `DoubleDouble` or `ExactSum`, or the `Parts` of two for complex terms.
template <Scalar T, Accuracy A = Accuracy::double_double>
struct UnroundedSum : Sum<T, A> {
    static_assert(A != Accuracy::double_precision, "sumac: a double_precision sum keeps no unrounded value");

    SUMAC_HOST_DEVICE static auto finish(const typename Sum<T, A>::Value& sum) { return Sum<T, A>::unrounded(sum); }
};

namespace detail {

/// A sum of `T` whose result is a `Part`, or two for a complex one.
template <class Op, class T, class Part>
struct SplitExactSum {
    static constexpr std::size_t sums = Complex<T> ? 2 : 1;
    using Rest = Nothing;

    SUMAC_HOST_DEVICE static Nothing rest(const Op& /*op*/) { return {}; }

    template <class Sink, class Term>
    SUMAC_HOST_DEVICE static void add(const Op& /*op*/, Nothing& /*value*/, Sink sink, const Term& term) {
        static_assert(Adds<Op, Term>, "sumac: the operation takes no term of this type, or would have to narrow it");
        if constexpr (Complex<T>) {
            Parts<Sink> parts{sink, sink.skip(1)};
            Op::add(parts, term);
        } else {
            Op::add(sink, term);
        }
    }

    template <class Sink>
    SUMAC_HOST_DEVICE static void merge(const Op& op, Nothing& value, const Sink& sink, const ValueOf<Op>& whole) {
        add(op, value, sink, whole);
    }

    template <class Sink>
    SUMAC_HOST_DEVICE static void add_initial(const Op& /*op*/, Nothing& /*value*/, const Sink& /*sink*/) {}

    SUMAC_HOST_DEVICE static void finish_rest(const Op& /*op*/, Nothing& /*value*/, ResultOf<Op>& /*result*/) {}

    template <class Fill>
    SUMAC_HOST_DEVICE static void each_sum(ResultOf<Op>& result, Fill& fill) {
        static_assert(sizeof(result) == sums * sizeof(Part));
        SUMAC_ROLLED
        for (std::size_t i = 0; i < sums; ++i) fill(reinterpret_cast<Part*>(&result)[i]);
    }
};

template <Scalar T>
struct Split<Sum<T, Accuracy::exact>> : SplitExactSum<Sum<T, Accuracy::exact>, T, double> {};

template <Scalar T>
struct Split<UnroundedSum<T, Accuracy::exact>> : SplitExactSum<UnroundedSum<T, Accuracy::exact>, T, ExactSum> {};

}  // namespace detail
}  // namespace sumac
