// Coefficients that lie in the back end's memory, so that the host need not know them.
#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>

#include <sumac/range.hpp>
#include <sumac/scalar.hpp>

namespace sumac {
namespace detail {

/// A coefficient with its type erased: `value`, or a number or quotient in memory with the sign of `value`.
struct Factor {
    Parts<double> value{1, 0};
    const double* numerator = nullptr;
    const double* denominator = nullptr;
    int numerator_parts = 0;  // 0 if there is none
    int denominator_parts = 0;

    [[nodiscard]] bool may_be_complex() const {
        return value.imag != 0 || numerator_parts == 2 || denominator_parts == 2;
    }

    [[nodiscard]] Factor operator-() const {
        Factor negated = *this;
        negated.value = {-value.real, -value.imag};
        return negated;
    }
};

}  // namespace detail

/// A `double` or complex double in the back end's memory, such as an `Into` has filled; or, for `block_axpy`, several.
/// A call reads it when it runs, after all earlier work on the stream.
template <class T>
struct Resident {
    static_assert(Scalar<T> && std::same_as<RealOf<T>, double>, "sumac: a Resident is a double or a complex double");

    detail::Factor factor;  // the first
    std::int64_t size;

    explicit Resident(const T* address, std::int64_t count = 1)
        : factor{.numerator = reinterpret_cast<const double*>(address), .numerator_parts = detail::parts_in<T>},
          size{count} {}

    template <std::ranges::contiguous_range R>
        requires std::ranges::borrowed_range<R>
    explicit Resident(R&& range) : Resident{std::ranges::data(range), std::ranges::ssize(range)} {
        detail::require_by_rows("Resident", detail::order_of(range));
    }

    /// Throws `InvalidArgument` unless it is one number.
    [[nodiscard]] const detail::Factor& single() const {
        detail::require_within("Resident", "the size of a coefficient", size, 1, 1);
        return factor;
    }

    [[nodiscard]] Resident operator-() const {
        Resident negated = *this;
        negated.factor = -factor;
        return negated;
    }
};

template <std::ranges::contiguous_range R>
Resident(R&&) -> Resident<std::ranges::range_value_t<R>>;

/// One `Resident` over another. A numerator of zero gives zero even over zero, so a solver that has converged exactly
/// stays where it is.
template <class T>
struct ResidentQuotient {
    detail::Factor factor;

    [[nodiscard]] ResidentQuotient operator-() const { return {-factor}; }
};

template <class Over, class Under>
ResidentQuotient<std::conditional_t<Complex<Over>, Over, Under>> operator/(Resident<Over> over, Resident<Under> under) {
    detail::Factor quotient = under.single().value.real < 0 ? -over.single() : over.single();
    quotient.denominator = under.factor.numerator;
    quotient.denominator_parts = under.factor.numerator_parts;
    return {quotient};
}

}  // namespace sumac
