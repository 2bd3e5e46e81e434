// Coordinates in a batch of lattices: axis 0 runs along a row, axes 1 to 3 outward from it, and axis 4 over the batch.
// A lattice of lower rank has extents of 1 on its spare axes.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda/cmath>
#include <cuda/std/array>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/grid.hpp>
#include <sumac/host_device.hpp>

#include "base/types.hpp"

namespace sumac::detail {

inline constexpr int batch_axis = 4;
inline constexpr int box_axes = 5;

using Place = cuda::std::array<std::uint32_t, box_axes>;

/// Numbers fewer than 2^31 places, with axis 0 running fastest.
struct Box {
    Place extents;
    Place strides{};
    Divisor by[batch_axis];
    std::uint32_t size = 1;

    explicit Box(const Place& given);

    [[nodiscard]] SUMAC_HOST_DEVICE Place place_of(std::uint32_t index) const {
        Place place{};
        for (int axis = 0; axis < batch_axis; ++axis) {
            if (extents[axis] == 1) continue;
            const auto outer = static_cast<std::uint32_t>(by[axis].into(index));
            place[axis] = index - (outer * extents[axis]);
            index = outer;
        }
        place[batch_axis] = index;
        return place;
    }

    /// `place` modulo the extents, on all axes but the batch's.
    [[nodiscard]] SUMAC_HOST_DEVICE Place wrapped(Place place) const {
        for (int axis = 0; axis < batch_axis; ++axis)
            place[axis] = extents[axis] == 1 ? 0 : place[axis] - (by[axis].into_word(place[axis]) * extents[axis]);
        return place;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t index_of(const Place& place) const {
        std::uint32_t index = place[0];
        for (int axis = 1; axis < box_axes; ++axis) index += place[axis] * strides[axis];
        return index;
    }
};

/// Where a caller's grid keeps its sites.
struct Pitches {
    void* data;
    cuda::std::array<std::int64_t, box_axes> strides;

    /// The elements ahead of the row of `place`.
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t before(const Place& place) const {
        std::int64_t elements = 0;
        for (int axis = 1; axis < box_axes; ++axis) elements += place[axis] * strides[axis];
        return elements;
    }

    /// Those ahead of site `x` of that row.
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t before(const Place& place, std::int64_t x) const {
        return before(place) + (x * strides[0]);
    }
};

/// A caller's grid, once it is checked.
struct Lattices {
    VectorView span;
    Place extents;  // in sites
    Pitches pitches;

    /// Throws `InvalidArgument` unless `grid` has one of `types`, and is within the limits.
    Lattices(const char* call, const ArrayView& grid, bool is_batch, TypeSet types);
};

/// Lays arrays out in one workspace: first from null, to learn their bytes, and then in the memory itself.
class WorkspaceLayout {
public:
    explicit WorkspaceLayout(std::byte* memory = nullptr) : memory_{memory} {}

    /// Null if `count` is 0.
    template <class T>
    T* take(std::size_t count) {
        constexpr std::size_t line = 256;
        std::byte* const start = memory_ == nullptr || count == 0 ? nullptr : memory_ + bytes_;
        bytes_ += cuda::ceil_div(count * sizeof(T), line) * line;
        return reinterpret_cast<T*>(start);
    }

    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    std::byte* memory_;
    std::size_t bytes_ = 0;
};

}  // namespace sumac::detail
