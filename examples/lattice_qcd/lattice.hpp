// The extents of a periodic four-dimensional lattice, and the numbering of its sites.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <sumac/host_device.hpp>

namespace qcd {

inline constexpr int dimensions = 4;
inline constexpr int time_axis = 3;

/// What to add to a site's number to reach the next site along each axis.
struct Steps {
    int along[dimensions];
};

/// Sites are numbered with x fastest, then y, z and t.
///
/// A rank's slab is a lattice too. Its own time slices come first, then a copy of the slice after them, and last a copy
/// of the slice before them. So every step from one of its own sites finds the right neighbour.
struct Lattice {
    static constexpr std::int64_t most_sites = std::int64_t{1} << 30;

    int extent[dimensions];
    int earlier_slices = 0;  // that other ranks own
    int later_slices = 0;

    /// Throws `std::runtime_error` unless each extent is at least 1 and the sites are at most `most_sites`.
    static Lattice checked(const std::array<std::int64_t, dimensions>& extents);

    /// The extents, as in 8x8x8x16.
    [[nodiscard]] std::string name() const;

    [[nodiscard]] SUMAC_HOST_DEVICE int slice_sites() const { return extent[0] * extent[1] * extent[2]; }
    [[nodiscard]] SUMAC_HOST_DEVICE int sites() const { return slice_sites() * extent[time_axis]; }

    /// The part of this whole lattice that has `count` time slices from `first` on.
    [[nodiscard]] Lattice slab(int first, int count) const;

    [[nodiscard]] bool is_split() const { return earlier_slices + later_slices != 0; }
    [[nodiscard]] int own_slices() const { return extent[time_axis] - (is_split() ? 2 : 0); }
    [[nodiscard]] int own_sites() const { return slice_sites() * own_slices(); }
    [[nodiscard]] int earlier_sites() const { return slice_sites() * earlier_slices; }
    [[nodiscard]] int whole_slices() const { return earlier_slices + own_slices() + later_slices; }
    [[nodiscard]] int whole_sites() const { return slice_sites() * whole_slices(); }

    [[nodiscard]] SUMAC_HOST_DEVICE Steps steps(int site) const {
        Steps steps;
        int stride = 1;
        for (int axis = 0; axis < dimensions; ++axis) {
            steps.along[axis] = (site % extent[axis] == extent[axis] - 1 ? 1 - extent[axis] : 1) * stride;
            site /= extent[axis];
            stride *= extent[axis];
        }
        return steps;
    }
};

}  // namespace qcd
