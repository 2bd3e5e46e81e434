// The checks on a caller's mdspans.
#include <sumac/grid.hpp>

#include <algorithm>
#include <array>
#include <string>

#include <sumac/error.hpp>

#include "base/text.hpp"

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
    for (const Axis& axis : grid.axes()) shape += text(shape.empty() ? "" : " x ", axis.extent);
    return text(grid.origin.name, " is ", shape);
}

}  // namespace

void require_same_shape(const char* call, const ArrayView& a, const ArrayView& b) {
    if (!std::ranges::equal(a.axes(), b.axes(), {}, &Axis::extent, &Axis::extent)) {
        throw InvalidArgument{call, text(shape_of(a), " and ", shape_of(b))};
    }
}

std::int64_t require_sites(const char* call, const ArrayView& grid, std::int64_t longest, std::int64_t most) {
    double sites = 1;
    for (const Axis& axis : grid.axes()) {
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
    const std::span<const Axis> axes = grid.axes();
    if (!require_extents(call, span, axes)) return span;
    Axis run = axes.back();
    for (std::size_t k = axes.size() - 1; k-- > 0;) {
        span = spanning_runs(call, span, k + 2 == axes.size() ? "rows" : "slices", axes[k], run);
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

VectorView spanning_dense(const char* call, VectorView origin, std::span<const Axis> axes) {
    if (!require_extents(call, origin, axes)) return origin;
    origin.size = 1;
    for (std::size_t k = axes.size(); k-- > 0;) {
        if (axes[k].extent > 1 && axes[k].stride != origin.size) {
            throw InvalidArgument{call, text("axis ", k, " of ", origin.name, " has the stride ", axes[k].stride,
                                             ", not ", origin.size, "; the last axis must run fastest, with no gaps")};
        }
        origin.size = elements(call, origin, origin.size, axes[k].extent, 0);
    }
    return origin;
}

void require_lattice_axis(const char* call, std::int64_t axis, std::int64_t rank) {
    if (axis >= 0 && axis < rank - 1) return;
    throw InvalidArgument{call,
                          text("axis is ", axis, "; it must lie from 0 to ", rank - 2,
                               ", since the last axis holds the components of a site, even if there is only one")};
}

}  // namespace sumac::detail
