// The checks on a caller's mdspans.
#include "base/grid.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>

#include <sumac/error.hpp>

#include "base/text.hpp"
#include "base/types.hpp"

namespace sumac::detail {
namespace {

/// a b + c.
std::int64_t elements(const char* call, const VectorView& origin, std::int64_t a, std::int64_t b, std::int64_t c) {
    std::int64_t total = 0;
    if (__builtin_mul_overflow(a, b, &total) || __builtin_add_overflow(total, c, &total)) {
        throw InvalidArgument{call, text(origin.name, " has more elements than any memory holds")};
    }
    return total;
}

/// Returns whether there are any elements.
bool require_extents(const char* call, const VectorView& origin, std::span<const Axis> axes) {
    for (const Axis& axis : axes) {
        if (axis.extent < 0) throw InvalidArgument{call, text(origin.name, " has the negative extent ", axis.extent)};
    }
    return std::ranges::none_of(axes, [](const Axis& axis) { return axis.extent == 0; });
}

std::string shape_of(const ArrayView& grid) {
    std::string shape;
    for (const Axis& axis : axes_of(grid)) shape += text(shape.empty() ? "" : " x ", axis.extent);
    return text(grid.origin.name, " is ", shape);
}

}  // namespace

void require_rank(const char* call, const ArrayView& grid, std::size_t least, std::size_t most) {
    if (grid.rank >= least && grid.rank <= most) return;
    throw InvalidArgument{call, text(grid.origin.name, " has ", grid.rank, " axes; it must have ",
                                     least == most ? text(most) : text("from ", least, " to ", most))};
}

void require_same_shape(const char* call, const ArrayView& a, const ArrayView& b) {
    if (!std::ranges::equal(axes_of(a), axes_of(b), {}, &Axis::extent, &Axis::extent)) {
        throw InvalidArgument{call, text(shape_of(a), " and ", shape_of(b))};
    }
}

std::int64_t require_sites(const char* call, const ArrayView& grid, std::int64_t longest, std::int64_t most) {
    double sites = 1;
    for (const Axis& axis : axes_of(grid)) {
        require_within(call, "an extent", axis.extent, 0, longest);
        sites *= static_cast<double>(axis.extent);
    }
    if (sites > static_cast<double>(most)) {
        throw InvalidArgument{call, text(shape_of(grid), ", which is more than ", most, " sites")};
    }
    return static_cast<std::int64_t>(sites);
}

VectorView spanning_rows(const char* call, const ArrayView& grid) {
    VectorView span = grid.origin;
    if (!require_extents(call, span, axes_of(grid))) return span;
    Axis run = grid.axis(call, grid.rank - 1);
    for (std::size_t k = grid.rank - 1; k-- > 0;) {
        span = spanning_runs(call, span, k + 2 == grid.rank ? "rows" : "slices", grid.axis(call, k), run);
        run = {span.size, 1};
    }
    return span;
}

VectorView spanning_runs(const char* call, VectorView origin, const char* runs, Axis across, Axis along) {
    if (!require_extents(call, origin, std::array{across, along})) return origin;
    if (along.extent > 1 && along.stride != 1) {
        throw InvalidArgument{call, text("the ", runs, " of ", origin.name,
                                         " must be contiguous, and their elements are ", along.stride, " apart")};
    }
    if (across.extent > 1 && across.stride < along.extent) {
        throw InvalidArgument{call, text("the ", runs, " of ", origin.name, " have ", along.extent,
                                         " elements, and start only ", across.stride, " apart")};
    }
    origin.size = elements(call, origin, across.extent - 1, across.stride, along.extent);
    return origin;
}

VectorView spanning_any(const char* call, const ArrayView& grid) {
    VectorView span = grid.origin;
    if (!require_extents(call, span, axes_of(grid))) return span;
    if (span.data == nullptr) throw InvalidArgument{call, text(span.name, " is a null pointer, and is not empty")};
    const int parts = require_type(call, span).parts;
    span.alignment = span.element_bytes /= parts;
    span.size = parts;
    require_addressable(call, span);
    const auto bytes = static_cast<std::int64_t>(span.element_bytes);
    std::int64_t behind = 0;
    for (std::size_t k = 0; k < grid.rank; ++k) {
        const auto [extent, stride] = grid.byte_axes[k];
        if (extent == 1) continue;
        if (stride % bytes != 0) {
            throw InvalidArgument{call, text("axis ", k, " of ", span.name, " has a stride of ", stride,
                                             " bytes, which is no multiple of ", bytes)};
        }
        span.size = elements(call, span, stride < 0 ? 1 - extent : extent - 1, stride / bytes, span.size);
        if (stride < 0) behind += (1 - extent) * (stride / bytes);
    }
    if (elements(call, span, span.size, bytes, 0) > 0 &&
        std::cmp_less(reinterpret_cast<std::uintptr_t>(span.data), behind * bytes))
        throw InvalidArgument{call, text("the strides of ", span.name, " reach below address 0")};
    span.data = static_cast<const std::byte*>(span.data) - (behind * bytes);
    return span;
}

std::array<std::int64_t, ArrayView::most_axes> broadcast_extents(const char* call,
                                                                 std::span<const ArrayView* const> arrays) {
    std::array<std::int64_t, ArrayView::most_axes> extents{};
    const ArrayView& first = *arrays[0];
    for (std::size_t k = 0; k < first.rank; ++k) extents[k] = 1;
    for (const ArrayView* const array : arrays) {
        if (array == nullptr) continue;
        require_rank(call, *array, first.rank, first.rank);
        require_extents(call, array->origin, axes_of(*array));
        for (std::size_t k = 0; k < first.rank; ++k) {
            if (extents[k] == 1) extents[k] = array->extent(k);
            if (array->extent(k) == 1 || array->extent(k) == extents[k]) continue;
            const ArrayView& other = first.extent(k) != 1 ? first : *arrays[1];
            throw InvalidArgument{
                call, text(shape_of(other), " and ", shape_of(*array), "; each extent must be the same, or 1")};
        }
    }
    return extents;
}

}  // namespace sumac::detail
