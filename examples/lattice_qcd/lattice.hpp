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
struct Lattice {
    static constexpr std::int64_t most_sites = std::int64_t{1} << 30;

    int extent[dimensions];

    /// Throws `std::runtime_error` unless each extent is at least 1 and the sites are at most `most_sites`.
    static Lattice checked(const std::array<std::int64_t, dimensions>& extents);

    [[nodiscard]] SUMAC_HOST_DEVICE int slice_sites() const { return extent[0] * extent[1] * extent[2]; }
    [[nodiscard]] SUMAC_HOST_DEVICE int sites() const { return slice_sites() * extent[time_axis]; }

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
