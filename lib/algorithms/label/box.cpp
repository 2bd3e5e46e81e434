// Checks a caller's lattices, and puts their axes in the order that labeling uses.
#include "algorithms/label/box.hpp"

#include <algorithm>

#include <sumac/detail/ops/table.hpp>

#include "base/grid.hpp"

namespace sumac::detail {

Box::Box(const Place& given) : extents{given} {
    for (int axis = 0; axis < box_axes; ++axis) {
        strides[axis] = size;
        size *= extents[axis];
        if (axis != batch_axis) by[axis] = Divisor{std::max(extents[axis], 2U)};
    }
}

Lattices::Lattices(const char* call, const ArrayView& grid, bool is_batch, TypeSet types)
    : span{grid.origin}, extents{1, 1, 1, 1, 1}, pitches{const_cast<void*>(grid.origin.data), {}} {
    require_rank(call, grid, is_batch ? 2 : 1, is_batch ? 5 : 4);
    require_type(call, grid.origin, types);
    const std::size_t rank = grid.rank - (is_batch ? 1 : 0);
    const std::int64_t sites = require_sites(call, grid, INT32_MAX, INT32_MAX);
    for (std::size_t k = 0; k < grid.rank; ++k) {
        const Axis given = grid.axis(call, grid.rank - 1 - k);
        const std::size_t axis = k < rank ? k : batch_axis;
        extents[axis] = static_cast<std::uint32_t>(given.extent);
        pitches.strides[axis] = axis == 0 && given.extent == 1 ? 1 : given.stride;
    }
    require_within(call, "the number of lattices", extents[batch_axis], 0, most_results);
    if (sites != 0) require_within(call, "the number of rows", sites / extents[0], 0, std::int64_t{1} << 30);
    span = spanning_any(call, grid);
}

}  // namespace sumac::detail
