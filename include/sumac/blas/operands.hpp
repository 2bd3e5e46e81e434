// The vectors and coefficients that the compiled calls take.
#pragma once

#include <concepts>
#include <ranges>
#include <span>
#include <type_traits>

#include <sumac/blas/resident.hpp>
#include <sumac/range.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// A contiguous range of a `Scalar`.
template <class X>
concept Vector = Range<std::remove_reference_t<X>> && Scalar<ElementOf<X>>;

/// A vector with the same type of element as `X`.
template <class Y, class X>
concept VectorLike = Vector<Y> && std::same_as<ElementOf<Y>, ElementOf<X>>;

/// A vector that a call writes, with the same type of element as `X`. A temporary must be a view, such as a span.
template <class Y, class X>
concept OutputLike = VectorLike<Y, X> && WritableRange<Y> && std::ranges::borrowed_range<Y>;

/// A number that scales vectors of `T`, after rounding to their precision: the host's, a `Resident`, or a quotient of
/// two. It is complex only if they are. One with no imaginary part scales each part alone, so that an infinity stays in
/// its own.
template <Scalar T>
struct Coefficient {
    detail::Factor factor;

    // NOLINTBEGIN(google-explicit-constructor)
    template <class Number>
        requires std::is_arithmetic_v<Number>
    Coefficient(Number number) : factor{{static_cast<double>(number), 0}} {}

    template <Complex Number>
        requires Complex<T>
    Coefficient(const Number& number) : factor{{number.real(), number.imag()}} {}

    template <class Number>
        requires Real<Number> || Complex<T>
    Coefficient(const Resident<Number>& number) : factor{number.single()} {}

    template <class Number>
        requires Real<Number> || Complex<T>
    Coefficient(const ResidentQuotient<Number>& number) : factor{number.factor} {}
    // NOLINTEND(google-explicit-constructor)
};

template <class X>
using CoefficientOf = Coefficient<ElementOf<X>>;

/// The real and imaginary parts of a complex vector, as a span of twice its size. A real vector is itself.
template <Vector X>
    requires std::ranges::borrowed_range<X>
auto as_reals(X&& x) {
    using Part = std::conditional_t<WritableRange<X>, RealOf<ElementOf<X>>, const RealOf<ElementOf<X>>>;
    return std::span{reinterpret_cast<Part*>(std::ranges::data(x)),
                     static_cast<std::size_t>(std::ranges::size(x)) * detail::parts_in<ElementOf<X>>};
}

}  // namespace sumac
