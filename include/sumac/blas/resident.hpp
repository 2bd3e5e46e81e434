// Coefficients that lie in the back end's memory, and arithmetic on them, so that the host need not know them.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include <sumac/detail/base/formula.hpp>
#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/range.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// A `double` or complex double in the back end's memory, such as an `Into` has filled; or several, for the members of
/// a batch or for `block_axpy`. A call reads it when it runs, after all earlier work on the stream.
template <class T>
struct Resident {
    static_assert(Scalar<T> && std::same_as<RealOf<T>, double>, "sumac: a Resident is a double or a complex double");

    detail::Factor factor;  // the first
    std::int64_t size;
    std::int64_t stride = 1;

    template <class Number>
        requires std::same_as<detail::StoredAs<Number>, T>
    explicit Resident(const Number* address, std::int64_t count = 1)
        : Resident{reinterpret_cast<const T*>(address), count} {}

    explicit Resident(const T* address, std::int64_t count = 1)
        : factor{.numerator = reinterpret_cast<const double*>(address), .numerator_parts = detail::parts_in<T>},
          size{count} {}

    template <detail::BorrowedRange R>
    explicit Resident(R&& range) : Resident{detail::elements_of(range).data(), detail::elements_of(range).size()} {
        detail::require_by_rows("Resident", detail::order_of(range));
    }

    /// Numbers k, k + `width`, k + 2 `width`, ...: sum k of each member, in the results of a call with `width` sums.
    /// Throws `InvalidArgument` unless k is below `width`, and that divides the size.
    [[nodiscard]] Resident column(std::int64_t k, std::int64_t width) const {
        detail::require_column(k, width, size);
        Resident some = *this;
        if (size != 0 && factor.numerator != nullptr) some.factor.numerator += k * stride * detail::parts_in<T>;
        some.size = size / width;
        some.stride = stride * width;
        return some;
    }

    /// Number k alone. Throws `InvalidArgument` unless there is one.
    [[nodiscard]] Resident operator[](std::int64_t k) const {
        detail::require_within("Resident", "the index", k, 0, size - 1);
        return column(k, size);
    }

    [[nodiscard]] Resident operator-() const {
        Resident negated = *this;
        negated.factor = -factor;
        return negated;
    }
};

template <class Number>
Resident(const Number*, std::int64_t = 1) -> Resident<detail::StoredAs<Number>>;

template <class R>
    requires Range<std::remove_cvref_t<R>>
Resident(R&&) -> Resident<ElementOf<R>>;

/// Arithmetic on `Resident`s and the host's numbers, whose value is a `T`. Each call that it is given to works it out,
/// in double, from what the memory holds by then.
template <class T>
struct ResidentExpression {
    detail::Formula formula;

    [[nodiscard]] ResidentExpression operator-() const { return {-formula}; }
};

/// What `/` gives.
template <class T>
using ResidentQuotient = ResidentExpression<T>;

/// A comparison of real expressions, for `choose`.
struct ResidentCondition {
    detail::Formula formula;
};

/// A coefficient for each member of a batch, from a range of `double` or complex double on the host. The call that it
/// is given to copies them.
template <detail::BorrowedRange R>
ResidentExpression<ElementOf<R>> per_member(R&& numbers) {
    const Resident<ElementOf<R>> all{numbers};
    return {detail::Formula{{.on_host = true, .factor = all.factor, .numerators = {all.size}}}};
}

namespace detail {

template <class X>
concept HostNumber = std::is_arithmetic_v<X> || Complex<StoredAs<X>> || SixteenBits<StoredAs<X>>;

template <HostNumber X>
Parts<double> value_of(const X& number) {
    if constexpr (std::is_arithmetic_v<X>) {
        return {static_cast<double>(number), 0};
    } else if constexpr (Complex<StoredAs<X>>) {
        const auto parts = from_bytes<Parts<RealOf<StoredAs<X>>>>(reinterpret_cast<const std::byte*>(&number));
        return {parts.real, parts.imag};
    } else {
        return {from_bytes<StoredAs<X>>(reinterpret_cast<const std::byte*>(&number)), 0};
    }
}

/// The type of the value of a number, a `Resident` or an expression.
template <class X>
struct Valued {};

template <HostNumber X>
struct Valued<X> {
    using Type = std::conditional_t<Complex<StoredAs<X>>, std::complex<double>, double>;
};

template <class T>
struct Valued<Resident<T>> {
    using Type = T;
};

template <class T>
struct Valued<ResidentExpression<T>> {
    using Type = T;
};

template <class X>
concept AnyNumber = requires { typename Valued<X>::Type; };

template <class X>
inline constexpr bool is_resident = false;

template <class T>
inline constexpr bool is_resident<Resident<T>> = true;

template <class T>
inline constexpr bool is_resident<ResidentExpression<T>> = true;

/// At least one of them is no number of the host's. That is asked first, so that no other type's `Adapt` is looked at.
template <class... X>
concept Deferred = (is_resident<X> || ...) && (AnyNumber<X> && ...);

template <class... X>
concept RealNumbers = (std::same_as<typename Valued<X>::Type, double> && ...);

template <class... X>
using ExpressionOf = ResidentExpression<SumOf<typename Valued<X>::Type...>>;

template <HostNumber X>
Formula formula_of(const X& number) {
    return Factor{value_of(number)};
}

template <class T>
Formula formula_of(const Resident<T>& number) {
    return Formula{{.factor = number.factor, .numerators = {number.size, number.stride}}};
}

template <class T>
const Formula& formula_of(const ResidentExpression<T>& number) {
    return number.formula;
}

template <class First, class... Others>
Formula formula_of(Operator operation, const First& first, const Others&... others) {
    return formula_of(first).apply(operation, formula_of(others)...);
}

}  // namespace detail

template <class A, class B>
    requires detail::Deferred<A, B>
detail::ExpressionOf<A, B> operator+(const A& a, const B& b) {
    return {detail::formula_of(detail::Operator::add, a, b)};
}

template <class A, class B>
    requires detail::Deferred<A, B>
detail::ExpressionOf<A, B> operator-(const A& a, const B& b) {
    return {detail::formula_of(detail::Operator::subtract, a, b)};
}

template <class A, class B>
    requires detail::Deferred<A, B>
detail::ExpressionOf<A, B> operator*(const A& a, const B& b) {
    return {detail::formula_of(detail::Operator::multiply, a, b)};
}

/// A numerator of zero gives zero even over zero, so a solver that has converged exactly stays where it is.
template <class A, class B>
    requires detail::Deferred<A, B>
detail::ExpressionOf<A, B> operator/(const A& a, const B& b) {
    if constexpr (requires { a.factor, b.factor; }) {
        // Two `Resident`s make one step, whose loads overlap.
        detail::Factor quotient = b.factor.value.real < 0 ? -a.factor : a.factor;
        quotient.denominator = b.factor.numerator;
        quotient.denominator_parts = b.factor.numerator_parts;
        return {detail::Formula{
            {.factor = quotient, .numerators = {a.size, a.stride}, .denominators = {b.size, b.stride}}}};
    } else {
        return {detail::formula_of(detail::Operator::divide, a, b)};
    }
}

template <detail::Deferred X>
detail::ExpressionOf<X> conj(const X& x) {
    return {detail::formula_of(detail::Operator::conj, x)};
}

template <detail::Deferred X>
ResidentExpression<double> real(const X& x) {
    return {detail::formula_of(detail::Operator::real, x)};
}

template <detail::Deferred X>
ResidentExpression<double> imag(const X& x) {
    return {detail::formula_of(detail::Operator::imag, x)};
}

template <detail::Deferred X>
ResidentExpression<double> abs(const X& x) {
    return {detail::formula_of(detail::Operator::abs, x)};
}

/// The principal root of a complex number. That of a negative real one is NaN.
template <detail::Deferred X>
detail::ExpressionOf<X> sqrt(const X& x) {
    return {detail::formula_of(detail::RealNumbers<X> ? detail::Operator::sqrt : detail::Operator::complex_sqrt, x)};
}

template <class A, class B>
    requires detail::Deferred<A, B> && detail::RealNumbers<A, B>
ResidentCondition operator<(const A& a, const B& b) {
    return {detail::formula_of(detail::Operator::less, a, b)};
}

template <class A, class B>
    requires detail::Deferred<A, B> && detail::RealNumbers<A, B>
ResidentCondition operator<=(const A& a, const B& b) {
    return {detail::formula_of(detail::Operator::less_equal, a, b)};
}

template <class A, class B>
    requires detail::Deferred<A, B> && detail::RealNumbers<A, B>
ResidentCondition operator>(const A& a, const B& b) {
    return {detail::formula_of(detail::Operator::less, b, a)};
}

template <class A, class B>
    requires detail::Deferred<A, B> && detail::RealNumbers<A, B>
ResidentCondition operator>=(const A& a, const B& b) {
    return {detail::formula_of(detail::Operator::less_equal, b, a)};
}

template <class A, class B>
    requires detail::Deferred<A, B>
ResidentCondition operator==(const A& a, const B& b) {
    return {detail::formula_of(detail::Operator::equal, a, b)};
}

template <class A, class B>
    requires detail::Deferred<A, B>
ResidentCondition operator!=(const A& a, const B& b) {
    return {detail::formula_of(detail::Operator::equal, a, b).apply(detail::Operator::equal, detail::formula_of(0))};
}

/// `a` if the condition holds, and else `b`. The one that is not chosen may be anything, even NaN.
template <detail::AnyNumber A, detail::AnyNumber B>
detail::ExpressionOf<A, B> choose(const ResidentCondition& condition, const A& a, const B& b) {
    return {condition.formula.apply(detail::Operator::choose, detail::formula_of(a), detail::formula_of(b))};
}

}  // namespace sumac
