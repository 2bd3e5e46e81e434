// The checks on a caller's mdspans.
#include <sumac/grid.hpp>

#include <algorithm>
#include <array>

#include <sumac/error.hpp>

#include "core/text.hpp"

namespace sumac::detail {
namespace {

/// a b + c.
std::int64_t elements(const char* call, const Operand& origin, std::int64_t a, std::int64_t b, std::int64_t c) {
    std::int64_t total = 0;
    if (__builtin_mul_overflow(a, b, &total) || __builtin_add_overflow(total, c, &total)) {
        throw InvalidArgument{call, text(origin.name, " has more elements than any memory holds")};
    }
    return total;
}

/// Returns whether there are any elements.
bool require_extents(const char* call, const Operand& origin, std::span<const Axis> axes) {
    for (const Axis& axis : axes) {
        if (axis.extent < 0) throw InvalidArgument{call, text(origin.name, " has the negative extent ", axis.extent)};
    }
    return std::ranges::none_of(axes, [](const Axis& axis) { return axis.extent == 0; });
}

}  // namespace

Operand spanning_runs(const char* call, Operand origin, const char* runs, Axis across, Axis along) {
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

Operand spanning_dense(const char* call, Operand origin, std::span<const Axis> axes) {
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
