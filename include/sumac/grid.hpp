// The matrices, lattices and images that calls accept, as mdspans.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <cuda/std/mdspan>

#include <sumac/range.hpp>

namespace sumac {

/// An `mdspan` of a plain pointer, with strides.
template <class G>
concept Grid = requires(const G& grid) {
    { grid.data_handle() } -> std::same_as<typename G::element_type* const&>;
    grid.extent(0);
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

/// Where a grid's elements start, with a size that the checks fill in.
template <Grid G>
Operand origin_of(const char* name, const G& grid) {
    return operand(name, grid.data_handle(), 0);
}

/// `origin` with the size that reaches the end of the last of `across.extent` runs, each along `along`.
/// Throws `InvalidArgument` unless each run is contiguous, and the runs are in order and apart.
Operand spanning_runs(const char* call, Operand origin, const char* runs, Axis across, Axis along);

/// The same for a grid whose last axis runs fastest, with no gaps.
Operand spanning_dense(const char* call, Operand origin, std::span<const Axis> axes);

}  // namespace detail
}  // namespace sumac
