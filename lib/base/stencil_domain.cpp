// The checks on a stencil's grids.
#include <sumac/detail/base/stencil_domain.hpp>

#include <algorithm>
#include <bit>

#include <sumac/detail/base/bad_offset.hpp>
#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::detail {
namespace {

constexpr std::int64_t longest_axis = std::int64_t{1} << 30;
constexpr std::int64_t most_sites = std::int64_t{1} << 36;

}  // namespace

void describe_domain(const char* call, ArrayView& in, ArrayView& out, std::span<const Boundary> boundaries, int radius,
                     std::span<DomainAxis> axes) {
    const std::span<const Axis> in_axes = in.axes();
    const std::span<const Axis> out_axes = out.axes();
    require_same_shape(call, in, out);
    const bool has_sites = require_sites(call, in, longest_axis, most_sites) != 0;
    in.origin = spanning_rows(call, in);
    out.origin = spanning_rows(call, out);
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

std::string BadOffset::words(std::uint32_t figure, std::int64_t /*bound*/) {
    const auto bad = std::bit_cast<BadOffset>(figure);
    if (bad.offset == 0) return text("the functor asked its window for axis ", int{bad.axis}, ", which the grid lacks");
    return text("the functor read its window at offset ", bad.offset, " along axis ", int{bad.axis},
                ", and the radius is ", int{bad.radius});
}

}  // namespace sumac::detail
