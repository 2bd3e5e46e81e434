// The matrices, lattices and images that calls accept, as mdspans.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <cuda/std/mdspan>

#include <sumac/range.hpp>

namespace sumac {

/// An `mdspan` of a plain pointer, with strides, whose elements are just what is in memory.
template <class G>
concept Grid = requires(const G& grid) {
    { grid.data_handle() } -> std::same_as<typename G::element_type* const&>;
    grid.extent(0);
    requires std::same_as<typename G::reference, typename G::element_type&>;
    requires G::is_always_strided();
};

namespace detail {

struct Axis {
    std::int64_t extent;
    std::int64_t stride;
};

template <Grid G>
Axis axis_of(const G& grid, std::size_t axis) {
    return {static_cast<std::int64_t>(grid.extent(axis)), static_cast<std::int64_t>(grid.stride(axis))};
}

template <class T>
auto strided(T* data, Axis rows, Axis columns) {
    using Extents = cuda::std::dextents<std::int64_t, 2>;
    // A stride must be positive, even where there are no elements.
    const cuda::std::array<std::int64_t, 2> strides{rows.stride > 0 ? rows.stride : 1,
                                                    columns.stride > 0 ? columns.stride : 1};
    return cuda::std::mdspan<T, Extents, cuda::std::layout_stride>{data,
                                                                   {Extents{rows.extent, columns.extent}, strides}};
}

/// Where a grid's elements start, with a size that the checks fill in.
template <Grid G>
VectorView origin_of(const char* name, const G& grid) {
    return view_of(name, grid.data_handle(), 0);
}

/// A grid of the caller's, with its type erased.
struct ArrayView {
    VectorView origin;
    std::size_t rank;
    std::array<Axis, 5> room;

    [[nodiscard]] std::span<const Axis> axes() const { return std::span{room}.first(rank); }
};

template <Grid G>
ArrayView view_of(const char* name, const G& grid) {
    ArrayView erased{origin_of(name, grid), G::rank(), {}};
    for (std::size_t k = 0; k < G::rank(); ++k) erased.room[k] = axis_of(grid, k);
    return erased;
}

/// Throws `InvalidArgument` unless the grids have the same extents.
void require_same_shape(const char* call, const ArrayView& a, const ArrayView& b);

/// Returns the grid's elements. Throws `InvalidArgument` if an extent passes `longest`, or their product `most`.
std::int64_t require_sites(const char* call, const ArrayView& grid, std::int64_t longest, std::int64_t most);

/// The grid's origin, with the size that reaches its last element.
/// Throws `InvalidArgument` unless the last axis is contiguous and the others are in order, with or without padding.
VectorView spanning_rows(const char* call, const ArrayView& grid);

/// `origin` with the size that reaches the end of the last of `across.extent` runs, each along `along`.
/// Throws `InvalidArgument` unless each run is contiguous, and the runs are in order and apart.
VectorView spanning_runs(const char* call, VectorView origin, const char* runs, Axis across, Axis along);

/// Throws `InvalidArgument` unless `axis` is one of a field's `rank` axes, other than the last.
void require_lattice_axis(const char* call, std::int64_t axis, std::int64_t rank);

/// `spanning_runs` for a grid whose last axis runs fastest, with no gaps.
VectorView spanning_dense(const char* call, VectorView origin, std::span<const Axis> axes);

}  // namespace detail

/// A view of `height` rows of `width` elements, which start `pitch` elements apart.
/// The pitch of `cudaMallocPitch` is in bytes, and must first be divided by the size of an element.
/// Throws `InvalidArgument` unless 0 <= width <= pitch, and the height and the pitch are below 2^31.
template <class T>
auto pitched(T* data, std::int64_t height, std::int64_t width, std::int64_t pitch) {
    detail::require_within("pitched", "the height", height, 0, INT32_MAX);
    detail::require_within("pitched", "the width", width, 0, INT32_MAX);
    detail::require_within("pitched", "the pitch", pitch, width, INT32_MAX);
    return detail::strided(data, {height, pitch}, {width, 1});
}

}  // namespace sumac
