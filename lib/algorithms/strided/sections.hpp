// The sections of one call, which are read together where they lie: one or two arrays, and perhaps a mask.
#pragma once

#include <cstdint>

#include <sumac/detail/runtime/call.hpp>

#include "algorithms/strided/source.hpp"

namespace sumac::detail {

/// They have one shape. Only `x` must be there.
struct SectionViews {
    const ArrayView& x;
    const ArrayView* y = nullptr;
    const ArrayView* mask = nullptr;
    const ArrayView* places = nullptr;  // of bytes, with no data: each element's offset is a number that it reports
};

struct Sections {
    static constexpr int most_axes = 16;  // Fortran's, and one for the parts of a complex number

    Source x;
    Source y;
    Source mask;
    bool x_is_complex;
    bool y_is_complex;
    FlatIndex index;
    Digit digits[most_axes]{};

    /// Throws `InvalidArgument` unless the shapes agree, and the mask holds integers.
    Sections(const char* call, const SectionViews& views);

    [[nodiscard]] SUMAC_HOST_DEVICE Offsets locate(std::int64_t i) const { return index.locate(digits, i); }

    [[nodiscard]] SUMAC_HOST_DEVICE bool counts(const Offsets& at) const {
        return mask.data == nullptr || mask.bits_at(at.mask) != 0;
    }
};

/// Throws `InvalidArgument` unless the back end can read the arrays, and the results lie apart from them.
void require_readable(const Call& call, const SectionViews& views, const Delivery& delivery);

}  // namespace sumac::detail
