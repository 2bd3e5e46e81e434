// The matrices, lattices and images that calls accept, as mdspans.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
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

template <class T>
auto strided(T* data, Axis rows, Axis columns) {
    using Extents = cuda::std::dextents<std::int64_t, 2>;
    // A stride must be positive, even where there are no elements.
    const cuda::std::array<std::int64_t, 2> strides{rows.stride > 0 ? rows.stride : 1,
                                                    columns.stride > 0 ? columns.stride : 1};
    return cuda::std::mdspan<T, Extents, cuda::std::layout_stride>{data,
                                                                   {Extents{rows.extent, columns.extent}, strides}};
}

template <Grid G>
ArrayView view_of(const char* name, const G& grid) {
    static_assert(G::rank() <= ArrayView::most_axes, "sumac: an array has at most 64 axes");
    ArrayView view{view_of(name, grid.data_handle(), 0)};
    for (std::size_t k = 0; k < G::rank(); ++k) {
        view.add_axis({static_cast<std::int64_t>(grid.extent(k)), static_cast<std::int64_t>(grid.stride(k))});
    }
    return view;
}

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
