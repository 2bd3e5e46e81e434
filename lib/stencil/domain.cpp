// The checks on a stencil's grids.
#include <sumac/stencil/domain.hpp>

#include <algorithm>
#include <string>

#include <sumac/error.hpp>

#include "core/text.hpp"

namespace sumac::detail {
namespace {

constexpr std::int64_t longest_axis = std::int64_t{1} << 30;
constexpr std::int64_t most_sites = std::int64_t{1} << 36;

std::string shape_of(std::span<const Axis> axes) {
    std::string shape;
    for (const Axis& axis : axes) shape += text(shape.empty() ? "" : " x ", axis.extent);
    return shape;
}

/// Returns whether there are any sites.
bool require_shape(const char* call, std::span<const Axis> in, std::span<const Axis> out) {
    if (!std::ranges::equal(in, out, {}, &Axis::extent, &Axis::extent)) {
        throw InvalidArgument{call, text("in is ", shape_of(in), " and out is ", shape_of(out))};
    }
    double sites = 1;
    for (const Axis& axis : in) {
        require_within(call, "an extent", axis.extent, 0, longest_axis);
        sites *= static_cast<double>(axis.extent);
    }
    if (sites > most_sites)
        throw InvalidArgument{call, text("in is ", shape_of(in), ", which is more than 2^36 sites")};
    return sites != 0;
}

/// The elements from a grid's first to its last.
std::int64_t span_of(const char* call, const Operand& origin, std::span<const Axis> axes) {
    Axis run = axes.back();
    for (std::size_t k = axes.size() - 1; k-- > 0;) {
        run = {spanning_runs(call, origin, k + 2 == axes.size() ? "rows" : "slices", axes[k], run).size, 1};
    }
    return run.extent;
}

}  // namespace

void describe_domain(const char* call, GridOperand& in, GridOperand& out, std::span<const Boundary> boundaries,
                     int radius, std::span<DomainAxis> axes) {
    const auto in_axes = std::span{in.axes}.first(axes.size());
    const auto out_axes = std::span{out.axes}.first(axes.size());
    const bool has_sites = require_shape(call, in_axes, out_axes);
    if (has_sites) {
        in.origin.size = span_of(call, in.origin, in_axes);
        out.origin.size = span_of(call, out.origin, out_axes);
    }
    require_addressable(call, in.origin);
    require_addressable(call, out.origin);
    require_apart(call, out.origin, in.origin);
    for (std::size_t k = 0; k < axes.size(); ++k) {
        if (boundaries[k] > Boundary::periodic) {
            throw InvalidArgument{call, text(static_cast<int>(boundaries[k]), " is not a Boundary")};
        }
        const auto extent = static_cast<int>(in_axes[k].extent);
        const int margin = boundaries[k] == Boundary::untouched ? radius : 0;
        // The stride of an axis with one site can be anything.
        axes[k] = {.in_stride = extent > 1 ? in_axes[k].stride : 0,
                   .out_stride = extent > 1 ? out_axes[k].stride : 0,
                   .extent = extent,
                   .first = margin,
                   .count = has_sites ? std::max(extent - (2 * margin), 0) : 0,
                   .periodic = boundaries[k] == Boundary::periodic};
    }
}

}  // namespace sumac::detail
