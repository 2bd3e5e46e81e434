// The vectors and coefficients that the compiled calls take.
#pragma once

#include <concepts>
#include <span>
#include <type_traits>

#include <sumac/blas/resident.hpp>
#include <sumac/detail/base/operand.hpp>
#include <sumac/range.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// Vectors of one size that a call treats alike, each with results and coefficients of its own. It does not own them.
/// `batch_of` and `interleaved` make one. `T` is their element, and is `const` unless they can be written.
template <class T>
struct Batch {
    detail::Operand operand;

    [[nodiscard]] std::int64_t members() const { return operand.members; }
};

namespace detail {

template <class T>
struct Elements<Batch<T>> {
    using Type = std::remove_const_t<T>;
};

template <class X>
inline constexpr bool is_batch = false;

template <class T>
inline constexpr bool is_batch<Batch<T>> = true;

template <class... X>
inline constexpr bool any_batch = (is_batch<std::remove_cvref_t<X>> || ...);

template <class... X>
using DotOf = SumOf<ElementOf<X>...>;

template <Range X>
Operand operand_of(const char* name, const X& x) {
    return view_of(name, x);
}

template <class T>
Operand operand_of(const char* name, const Batch<T>& batch) {
    Operand named = batch.operand;
    named.name = name;
    return named;
}

/// The elements of `range` as `T`s, where its order is about to be forgotten.
template <class T, class R>
PointerRange<T> contiguous(const char* call, R& range) {
    if (order_of(range) == Order::not_contiguous) require_by_rows(call, Order::not_contiguous);
    return {reinterpret_cast<T*>(elements_of(range).data()), elements_of(range).size()};
}

}  // namespace detail

/// A contiguous range of a `Scalar`.
template <class X>
concept Vector = Range<std::remove_reference_t<X>> && Scalar<ElementOf<X>>;

/// A vector with the same type of element as `X`.
template <class Y, class X>
concept VectorLike = Vector<Y> && std::same_as<ElementOf<Y>, ElementOf<X>>;

/// A vector that a call writes, with the same type of element as `X`. A temporary must be a view, such as a span.
template <class Y, class X>
concept OutputLike = VectorLike<Y, X> && WritableRange<Y> && detail::Borrowed<Y>;

/// A contiguous range of a `Storable`.
template <class X>
concept StorableVector = Range<std::remove_reference_t<X>> && Storable<ElementOf<X>>;

/// That, or a `Batch`.
template <class X>
concept AnyVector = detail::any_batch<X> || StorableVector<X>;

/// One that a call writes from the `Inputs`. It is complex if any of them is, and a temporary must be a view.
template <class Y, class... Inputs>
concept AnyOutput =
    AnyVector<Y> &&
    (std::same_as<std::remove_cvref_t<Y>, Batch<ElementOf<Y>>> || (WritableRange<Y> && detail::Borrowed<Y>)) &&
    ((detail::parts_in<ElementOf<Inputs>> <= detail::parts_in<ElementOf<Y>>) && ...);

/// A number that scales vectors of `T`, after rounding to the call's precision: the host's, a `Resident`, or a
/// `ResidentExpression`. It is complex only if they are. One with no imaginary part scales each part alone, so that an
/// infinity stays in its own.
template <Storable T>
struct Coefficient {
    detail::Formula formula;

    template <detail::AnyNumber Number>
        requires(detail::RealNumbers<Number> || detail::parts_in<T> == 2)
    Coefficient(const Number& number) : formula{detail::formula_of(number)} {}  // NOLINT(google-explicit-constructor)
};

template <class X>
using CoefficientOf = Coefficient<ElementOf<X>>;

/// The real and imaginary parts of a complex vector, as a span of twice its size. A real vector is itself.
template <StorableVector X>
    requires detail::Borrowed<X>
auto as_reals(X&& x) {
    using Part = std::conditional_t<WritableRange<X>, RealOf<ElementOf<X>>, const RealOf<ElementOf<X>>>;
    const auto parts = detail::contiguous<Part>("as_reals", x);
    return std::span{parts.data(), static_cast<std::size_t>(parts.size()) * detail::parts_in<ElementOf<X>>};
}

}  // namespace sumac
