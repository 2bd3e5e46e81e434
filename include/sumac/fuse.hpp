// Any fusion of vector updates and sums, in one pass, from a plain C++ compiler.
#pragma once

#include <complex>
#include <initializer_list>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include <sumac/batch.hpp>
#include <sumac/blas/operands.hpp>
#include <sumac/call_options.hpp>
#include <sumac/detail/base/fusion.hpp>
#include <sumac/reducer.hpp>

namespace sumac {
namespace detail {

template <class... T>
inline constexpr bool any_complex = ((parts_in<T> == 2) || ...);

/// `double`, or `std::complex<double>` if any of the types is complex.
template <class... T>
using Field = std::conditional_t<any_complex<T...>, std::complex<double>, double>;

template <class X>
struct Symbolised {
    using Type = double;
};

template <AnyVector X>
struct Symbolised<X> {
    using Type = Field<ElementOf<X>>;
};

}  // namespace detail

/// A vector or a `Batch`, as it stands in a fusion. It does not own the elements. `F` is `double` if they are real and
/// `std::complex<double>` if not, whatever their storage, so that one declaration can make many symbols.
template <class F>
struct Symbol {
    detail::Operand operand;

    template <class X>
        requires(!std::same_as<std::remove_cvref_t<X>, Symbol>)
    explicit Symbol([[maybe_unused]] X&& x) {
        if constexpr (!AnyVector<X>) {
            static_assert(AnyVector<X>,
                          "sumac: a Symbol is a Batch, a contiguous range of floating-point numbers, or a type with a "
                          "sumac::Adapt");
        } else {
            static_assert(detail::any_batch<X> || detail::Borrowed<X>,
                          "sumac: a Symbol would outlive this temporary, which owns its elements");
            static_assert(
                std::same_as<F, detail::Field<ElementOf<X>>>,
                "sumac: a Symbol is of double for real elements, and of std::complex<double> for complex ones");
            operand = detail::operand_of("", x);
            operand.is_constant = !AnyOutput<X>;
        }
    }
};

template <class X>
Symbol(X&&) -> Symbol<typename detail::Symbolised<X>::Type>;

template <class T>
Symbol(Symbol<T>) -> Symbol<T>;

/// A coefficient times a vector. `F` is `double`, or `std::complex<double>` if either is complex.
template <class F>
struct Scaled {
    detail::FusedTerm term;

    [[nodiscard]] Scaled operator-() const { return {{-term.coefficient, term.vector}}; }
};

/// A sum of up to 4 `Scaled` vectors, which is worked out from left to right.
template <class F>
struct Combination {
    std::vector<detail::FusedTerm> terms;
};

/// One update of a fusion, whose target is complex if `F` is. A real one converts to the complex type.
template <class F>
struct Assignment {
    detail::FusedUpdate erased;

    template <std::same_as<std::complex<double>> Wider>
    operator Assignment<Wider>() const& {  // NOLINT(google-explicit-constructor)
        return detail::allocating("fuse", [&] { return Assignment<Wider>{erased}; });
    }

    template <std::same_as<std::complex<double>> Wider>
    operator Assignment<Wider>() && {  // NOLINT(google-explicit-constructor)
        return {std::move(erased)};
    }
};

/// One sum of a fusion, which has a complex vector if `F` is complex. A real one converts to the complex type.
template <class F>
struct Summation {
    detail::FusedSum erased;

    template <std::same_as<std::complex<double>> Wider>
    operator Summation<Wider>() const {  // NOLINT(google-explicit-constructor)
        return {erased};
    }
};

namespace detail {

/// The field of a `Symbol`, a `Scaled` or a `Combination`.
template <template <class> class X, class F>
    requires std::same_as<X<F>, Symbol<F>> || std::same_as<X<F>, Scaled<F>> || std::same_as<X<F>, Combination<F>>
F field_of(const X<F>&);

template <class X>
using FieldOf = decltype(detail::field_of(std::declval<X>()));

template <class X>
concept Linear = requires { typename FieldOf<X>; };

/// The terms of all the `parts`, in order.
template <class... X>
Combination<Field<FieldOf<X>...>> joined(X&&... parts) {
    std::vector<FusedTerm> terms;
    const auto append = [&]<class Part>(Part&& part) {
        if constexpr (requires { part.terms; }) {
            if (terms.empty()) {
                terms = std::forward<Part>(part).terms;
            } else {
                terms.insert(terms.end(), part.terms.begin(), part.terms.end());
            }
        } else {
            terms.reserve(most_terms);
            if constexpr (requires { part.term; }) {
                terms.push_back(std::forward<Part>(part).term);
            } else {
                terms.emplace_back().vector = part.operand;
            }
        }
    };
    allocating("fuse", [&] { (append(std::forward<X>(parts)), ...); });
    return {std::move(terms)};
}

/// Each coefficient of x, multiplied or divided by a.
template <class X, class Number>
Combination<Field<FieldOf<X>, typename Valued<Number>::Type>> rescaled(const X& x, Operator operation,
                                                                       const Number& a) {
    std::vector<FusedTerm> terms = detail::joined(x).terms;
    for (FusedTerm& term : terms) term.coefficient = term.coefficient.apply(operation, detail::formula_of(a));
    return {std::move(terms)};
}

/// The updates or the sums of a call: a braced list, or a range. It refers to them.
template <class Item, class Erased>
struct Items {
    Erased erased;

    // NOLINTBEGIN(google-explicit-constructor)
    Items(std::initializer_list<Item> items) {
        for (const Item& item : items) erased.push_back(&item.erased);
    }

    /// A real item serves a complex fusion as it is.
    template <std::ranges::contiguous_range R, class Given = std::ranges::range_value_t<R>>
        requires std::convertible_to<Given, Item>
    Items(const R& items) {
        for (const Given& item : items) erased.push_back(&item.erased);
    }
    // NOLINTEND(google-explicit-constructor)
};

template <class F>
using Assignments = Items<Assignment<F>, FusedUpdates>;

template <class F>
using Summations = Items<Summation<F>, FusedSums>;

namespace entry {

/// The results are complex if any vector is, or if `as_complex`.
FutureHandle fuse(const Call& call, const FusedUpdates& updates, const FusedSums& sums, bool as_complex);
void fuse_updates(const Call& call, const FusedUpdates& updates);

}  // namespace entry
}  // namespace detail

template <detail::AnyNumber Number, class T>
Scaled<detail::Field<T, typename detail::Valued<Number>::Type>> operator*(const Number& a, const Symbol<T>& x) {
    return {{detail::formula_of(a), x.operand}};
}

template <class U, class T>
Scaled<detail::Field<T, U>> operator*(const Coefficient<U>& a, const Symbol<T>& x) {
    return {{a.formula, x.operand}};
}

template <class T, class Number>
auto operator*(const Symbol<T>& x, const Number& a) -> decltype(sumac::operator*(a, x)) {
    return a * x;
}

template <class T>
Scaled<T> operator-(const Symbol<T>& x) {
    return -1 * x;
}

template <class F>
Combination<F> operator-(Combination<F> sum) {
    for (detail::FusedTerm& term : sum.terms) term.coefficient = -term.coefficient;
    return sum;
}

// Brackets are multiplied out, so a (x + b y) is a x + (b a) y, and x / a is (1 / a) x.

template <detail::AnyNumber Number, detail::Linear X>
    requires(!std::same_as<X, Symbol<detail::FieldOf<X>>>)
auto operator*(const Number& a, const X& x) {
    return detail::rescaled(x, detail::Operator::multiply, a);
}

template <detail::Linear X, detail::AnyNumber Number>
    requires(!std::same_as<X, Symbol<detail::FieldOf<X>>>)
auto operator*(const X& x, const Number& a) {
    return a * x;
}

template <detail::Linear X, detail::AnyNumber Number>
auto operator/(const X& x, const Number& a) {
    return detail::rescaled(x, detail::Operator::divide, a);
}

template <detail::Linear X, detail::Linear Y>
auto operator+(X&& x, Y&& y) {
    return detail::joined(std::forward<X>(x), std::forward<Y>(y));
}

template <detail::Linear X, detail::Linear Y>
auto operator-(X&& x, const Y& y) {
    return detail::joined(std::forward<X>(x), -y);
}

/// target = value, where the terms have what earlier updates have stored.
template <class T, detail::Linear X>
Assignment<T> assign(const Symbol<T>& target, X&& value) {
    static_assert(Complex<T> || Real<detail::FieldOf<X>>, "sumac: a real vector cannot be assigned a complex value");
    // An empty sum is zero.
    return {{target.operand, detail::joined(std::forward<X>(value)).terms, detail::Factor{{0, 0}}}};
}

/// Gives every element of `target` the value of a coefficient.
template <class T>
Assignment<T> assign(const Symbol<T>& target, std::type_identity_t<Coefficient<T>> value) {
    return {{target.operand, {}, std::move(value.formula)}};
}

/// Σ x[i].
template <class T>
Summation<T> sum_of(const Symbol<T>& x) {
    return {{detail::SumKind::sum, x.operand, x.operand}};
}

/// Σ |x[i]|².
template <class T>
Summation<T> norm_squared_of(const Symbol<T>& x) {
    return {{detail::SumKind::norm_squared, x.operand, x.operand}};
}

/// Σ conj(x[i]) y[i].
template <class T, class U>
Summation<detail::Field<T, U>> dot_of(const Symbol<T>& x, const Symbol<U>& y) {
    return {{detail::SumKind::dot, x.operand, y.operand}};
}

/// Σ x[i] y[i].
template <class T, class U>
Summation<detail::Field<T, U>> unconjugated_dot_of(const Symbol<T>& x, const Symbol<U>& y) {
    return {{detail::SumKind::unconjugated_dot, x.operand, y.operand}};
}

/// The real part of `dot_of`.
template <class T, class U>
Summation<detail::Field<T, U>> real_dot_of(const Symbol<T>& x, const Symbol<U>& y) {
    return {{detail::SumKind::real_dot, x.operand, y.operand}};
}

/// Makes up to 8 `updates` in order, and then 1 to 8 `sums` of the values as stored, on up to 16 vectors, in one pass.
/// Its `Future<std::vector<double>>` has the sums of one member after another.
template <Backend B, CallOption... Options>
auto fuse(Reducer<B>& reducer, const detail::Assignments<double>& updates, const detail::Summations<double>& sums,
          Options... options) {
    return detail::call_for_members<double, true>(reducer, "fuse", options...)(detail::entry::fuse, updates.erased,
                                                                               sums.erased, false);
}

/// The same if any vector is complex, when all the results are `std::complex<double>`. The type of its first parameter
/// makes it the second choice.
template <CallOption... Options>
auto fuse(detail::AnyReducer& reducer, const detail::Assignments<std::complex<double>>& updates,
          const detail::Summations<std::complex<double>>& sums, Options... options) {
    return detail::call_for_members<std::complex<double>, true>(reducer, "fuse", options...)(
        detail::entry::fuse, updates.erased, sums.erased, true);
}

/// The updates alone, with no result. Later work on the reducer's stream sees them.
template <Backend B>
void fuse(Reducer<B>& reducer, const detail::Assignments<std::complex<double>>& updates) {
    detail::entry::fuse_updates(reducer.call("fuse"), updates.erased);
}

}  // namespace sumac
