// Checks the types and shapes of Fortran's arguments, and reads the small ones.
#include "bindings/fortran/argument.hpp"

#include <algorithm>
#include <bit>

#include "algorithms/strided/sections.hpp"
#include "base/grid.hpp"
#include "base/section.hpp"
#include "bindings/c/status.hpp"

namespace sumac::fortran {

using c::refuse;
using namespace detail;

namespace {

Type type_for(int category, std::size_t bytes) {
    if (category == SUMAC_FORTRAN_REAL) return bytes == sizeof(float) ? Type::float32 : Type::float64;
    if (category == SUMAC_FORTRAN_COMPLEX) return bytes == 2 * sizeof(float) ? Type::complex64 : Type::complex128;
    if (category != SUMAC_FORTRAN_INTEGER && category != SUMAC_FORTRAN_LOGICAL) return Type::other;
    return Type{static_cast<int>(Type::int8) + (2 * std::countr_zero(bytes))};
}

/// `read(source, offset)` of each element.
template <class Read>
auto read_each(const ArrayView& view, const Read& read) {
    require_on_host("", spanning_any("", view));
    const Sections sections{"", {view}};
    std::vector<decltype(read(sections.x, 0))> values(sections.index.count);
    for (std::int64_t i = 0; i < sections.index.count; ++i) values[i] = read(sections.x, sections.locate(i).x);
    return values;
}

}  // namespace

std::string describe(const Shape& shape) {
    std::string list;
    for (const std::int64_t extent : shape) list += text(list.empty() ? "" : ", ", extent);
    return shape.empty() ? "the shape of a scalar" : text("the shape (", list, ')');
}

Argument::Argument(const char* name, const sumac_fortran_view& given, Categories allowed)
    : category_{given.category}, view_{.origin = {name, given.data, 0, 1, 1}} {
    if (!is_present()) return;
    const auto bytes = static_cast<std::size_t>(given.element_bytes);
    view_.origin.element_bytes = bytes;
    view_.origin.alignment = is_complex() ? bytes / 2 : bytes;
    view_.origin.type = type_for(category_, bytes);
    if (!is(allowed)) refuse(name, " is ", type_name(), "; it must be ", allowed.description);
    require_within("", "the rank", given.rank, 0, SUMAC_FORTRAN_MOST_DIMENSIONS);
    // gfortran gives an empty dimension its upper bound less its lower one, plus 1, even if that is negative.
    for (int k = given.rank; k-- > 0;)
        view_.byte_axes[view_.rank++] = {std::max<std::int64_t>(given.extents[k], 0), given.strides[k]};
    // It also marks an assumed-size array with -1, so those two differ only where the strides do.
    if (given.rank != 0 && given.extents[given.rank - 1] == -1) {
        ArrayView two_slices = view_;
        two_slices.byte_axes[0].extent = 2;
        if (is_dense(two_slices) && count_elements("", two_slices) != 0)
            refuse(name,
                   " has a last extent of -1, so it is an assumed-size array, or a section such as (2:0); pass a "
                   "section that gives its last upper bound, and an empty one as (1:0)");
    }
    size_ = count_elements("", view_);
}

Shape Argument::shape() const {
    Shape extents(rank());
    std::ranges::transform(axes_of(view_), extents.rbegin(), &Axis::extent);
    return extents;
}

std::string Argument::type_name() const {
    const std::size_t bits = 8 * view_.origin.element_bytes;
    switch (category_) {
        case SUMAC_FORTRAN_INTEGER: return text("integer(int", bits, ')');
        case SUMAC_FORTRAN_REAL: return text("real(real", bits, ')');
        case SUMAC_FORTRAN_COMPLEX: return text("complex(real", bits / 2, ')');
        case SUMAC_FORTRAN_LOGICAL: return "logical";
        case SUMAC_FORTRAN_DERIVED: return "of a derived type";
        default: return text("of another type or kind, with ", bits, " bits");
    }
}

void Argument::require_shape(const Shape& wanted) const {
    if (is_present() && shape() != wanted) refuse(name(), " has ", describe(shape()), "; it needs ", describe(wanted));
}

void Argument::require_shape_of(const Argument& other) const {
    if (!is_present() || std::ranges::equal(axes_of(view_), axes_of(other.view_), {}, &Axis::extent, &Axis::extent))
        return;
    refuse(other.name(), " has ", describe(other.shape()), ", and ", name(), " has ", describe(shape()));
}

void Argument::spread_scalar(const Shape& shape) {
    if (!is_present() || rank() != 0) return;
    for (std::size_t k = shape.size(); k-- > 0;) view_.add_axis({shape[k], 0});
    size_ = count_elements("", view_);
}

std::vector<std::int64_t> Argument::integer_values() const {
    if (!is_present()) return {};
    return read_each(view_,
                     [](const Source& source, std::uint64_t at) -> std::int64_t { return source.integer_at(at); });
}

std::vector<std::complex<double>> Argument::number_values() const {
    return read_each(view_, [this](const Source& source, std::uint64_t at) -> std::complex<double> {
        if (source.holds_integers()) return source.rounded_integer(source.bits_at(at));
        return {source.float_at(at), is_complex() ? source.float_at(at + source.bytes) : 0};
    });
}

std::int64_t Argument::integer_or(std::int64_t if_absent) const {
    require_shape({});
    return is_present() ? integer_values()[0] : if_absent;
}

}  // namespace sumac::fortran
