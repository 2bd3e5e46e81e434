// An argument of a Fortran call, which is checked in Fortran's terms and converted to the library's view.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include <sumac/detail/base/array_view.hpp>

#include "bindings/fortran/module/view.h"

namespace sumac::fortran {

/// Extents in Fortran's order.
using Shape = std::vector<std::int64_t>;

/// Such as "the shape (3, 4)".
std::string describe(const Shape& shape);

/// The types that an argument may have.
struct Categories {
    unsigned bits;  // one for each category of view.h
    const char* description;
};

inline constexpr Categories integers{1U << SUMAC_FORTRAN_INTEGER, "integer"};
inline constexpr Categories logicals{1U << SUMAC_FORTRAN_LOGICAL, "default logical or logical(c_bool)"};
inline constexpr Categories reals{1U << SUMAC_FORTRAN_REAL, "real(real32) or real(real64)"};
inline constexpr Categories floats{reals.bits | 1U << SUMAC_FORTRAN_COMPLEX,
                                   "real or complex, of kind real32 or real64"};
inline constexpr Categories numbers{floats.bits | integers.bits,
                                    "integer, or real or complex of kind real32 or real64"};
inline constexpr Categories any_category{~0U, ""};

/// Whatever checks it throws `InvalidArgument`.
class Argument {
public:
    Argument(const char* name, const sumac_fortran_view& given, Categories allowed);

    [[nodiscard]] const char* name() const { return view_.origin.name; }
    [[nodiscard]] bool is_present() const { return category_ != SUMAC_FORTRAN_ABSENT; }
    [[nodiscard]] bool is(Categories categories) const { return (categories.bits >> category_ & 1U) != 0; }
    [[nodiscard]] bool is_complex() const { return category_ == SUMAC_FORTRAN_COMPLEX; }
    [[nodiscard]] int category() const { return category_; }
    [[nodiscard]] detail::Type type() const { return view_.origin.type; }
    [[nodiscard]] std::size_t rank() const { return view_.rank; }
    [[nodiscard]] std::int64_t size() const { return size_; }
    [[nodiscard]] Shape shape() const;

    /// Such as "real(real32)".
    [[nodiscard]] std::string type_name() const;

    /// Its axes are the dimensions in reverse, so that the library's order of elements is Fortran's.
    [[nodiscard]] const detail::ArrayView& view() const { return view_; }

    /// The same, or null if it is absent.
    [[nodiscard]] const detail::ArrayView* view_if_present() const { return is_present() ? &view_ : nullptr; }

    /// These two pass if it is absent.
    void require_shape(const Shape& wanted) const;
    void require_shape_of(const Argument& other) const;

    /// Makes a scalar stand for each element of that shape.
    void spread_scalar(const Shape& shape);

    /// The elements of an argument on the host, in array element order. A logical one gives 0 for false.
    [[nodiscard]] std::vector<std::int64_t> integer_values() const;
    [[nodiscard]] std::vector<std::complex<double>> number_values() const;

    /// The same for a scalar.
    [[nodiscard]] std::int64_t integer_or(std::int64_t if_absent) const;

private:
    int category_;
    std::int64_t size_ = 0;
    detail::ArrayView view_;
};

}  // namespace sumac::fortran
