// The checks on the shapes and strides of a caller's arrays. Each throws `InvalidArgument`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <sumac/detail/base/array_view.hpp>

namespace sumac::detail {

inline std::span<const Axis> axes_of(const ArrayView& grid) {
    return std::span{grid.byte_axes}.first(grid.rank);
}

void require_rank(const char* call, const ArrayView& grid, std::size_t least, std::size_t most);
void require_same_shape(const char* call, const ArrayView& a, const ArrayView& b);

/// Returns the number of elements, which must not pass `most`. No extent may pass `longest`.
std::int64_t require_sites(const char* call, const ArrayView& grid, std::int64_t longest, std::int64_t most);

/// These three return the memory from the first element to the last. Here each of the `across.extent` runs along
/// `along` must be contiguous, and the runs in order and apart.
VectorView spanning_runs(const char* call, VectorView origin, const char* runs, Axis across, Axis along);

/// The last axis must be contiguous and the others in order, with or without padding.
VectorView spanning_rows(const char* call, const ArrayView& grid);

/// Any strides that keep the parts of the elements aligned. It counts those parts.
VectorView spanning_any(const char* call, const ArrayView& grid);

/// The extents that `arrays` share, where an extent of 1 stands for any. Those after the first may be null.
std::array<std::int64_t, ArrayView::most_axes> broadcast_extents(const char* call,
                                                                 std::span<const ArrayView* const> arrays);

}  // namespace sumac::detail
