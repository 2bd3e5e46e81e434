// The checks on a stencil's grids.
#include <sumac/detail/base/stencil_domain.hpp>

#include <algorithm>
#include <bit>

#include <sumac/error.hpp>

#include "base/grid.hpp"
#include "base/text.hpp"

namespace sumac::detail {
namespace {

constexpr std::int64_t longest_axis = std::int64_t{1} << 30;
constexpr std::int64_t most_sites = std::int64_t{1} << 36;

}  // namespace

std::pair<VectorView, VectorView> describe_domain(const char* call, const ArrayView& in, const ArrayView& out,
                                                  std::span<const Boundary> boundaries, int radius,
                                                  std::span<DomainAxis> axes) {
    require_same_shape(call, in, out);
    const bool has_sites = require_sites(call, in, longest_axis, most_sites) != 0;
    const VectorView input = spanning_rows(call, in);
    const VectorView output = spanning_rows(call, out);
    require_addressable(call, input);
    require_addressable(call, output);
    require_apart(call, output, input);
    for (std::size_t k = 0; k < axes.size(); ++k) {
        if (boundaries[k] > Boundary::periodic) {
            throw InvalidArgument{call, text(static_cast<int>(boundaries[k]), " is not a Boundary")};
        }
        const auto extent = static_cast<int>(in.extent(k));
        const int margin = boundaries[k] == Boundary::untouched ? radius : 0;
        // The stride of an axis with one site can be anything.
        axes[k] = {.in_stride = extent > 1 ? in.axis(call, k).stride : 0,
                   .out_stride = extent > 1 ? out.axis(call, k).stride : 0,
                   .extent = extent,
                   .first = margin,
                   .count = has_sites ? std::max(extent - (2 * margin), 0) : 0,
                   .periodic = boundaries[k] == Boundary::periodic};
    }
    return {input, output};
}

std::string BadOffset::message(std::uint32_t figure, std::int64_t /*bound*/) {
    const auto bad = std::bit_cast<BadOffset>(figure);
    if (bad.offset == 0) return text("the functor asked its window for axis ", int{bad.axis}, ", which the grid lacks");
    return text("the functor read its window at offset ", bad.offset, " along axis ", int{bad.axis},
                ", and the radius is ", int{bad.radius});
}

}  // namespace sumac::detail
