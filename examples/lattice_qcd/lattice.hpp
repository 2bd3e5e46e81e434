// The extents of a periodic four-dimensional lattice or of a rank's part of one, and the numbering of its sites.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <sumac/host_device.hpp>

namespace qcd {

inline constexpr int dimensions = 4;
inline constexpr int time_axis = 3;

using Extents = std::array<std::int64_t, dimensions>;

/// As in 8x8x8x16.
std::string name_of(const Extents& extents);

enum class Side : std::uint8_t { behind, ahead };

/// Which sites a field has, by x + y + z + t on the whole lattice.
enum class Parity : std::uint8_t { even, odd, both };

/// That of the neighbours.
SUMAC_HOST_DEVICE inline Parity opposite(Parity parity) {
    return parity == Parity::both ? parity : Parity(1 - static_cast<int>(parity));
}

/// Where a field of `parity` keeps a site that it has. Sites 2k and 2k + 1 differ in parity whatever the extents, so a
/// half field has no gaps.
SUMAC_HOST_DEVICE inline int index_in_field(int site, Parity parity) {
    return parity == Parity::both ? site : site / 2;
}

/// What to add to a site's number to reach the next site along each axis.
struct Steps {
    int along[dimensions];
};

/// Sites are numbered with x fastest, then y, z and t.
///
/// A box within the whole lattice, such as a rank's part, is a lattice too, and numbers its own sites from 0.
struct Lattice {
    static constexpr std::int64_t most_sites = std::int64_t{1} << 30;

    int extent[dimensions];
    int before[dimensions] = {};  // the slices of the whole lattice on either side of the box
    int after[dimensions] = {};

    /// Throws `std::runtime_error` unless each extent is at least 1 and the sites are at most `most_sites`.
    static Lattice checked(const Extents& extents);

    [[nodiscard]] Extents extents() const { return {extent[0], extent[1], extent[2], extent[3]}; }
    [[nodiscard]] std::string name() const { return name_of(extents()); }

    [[nodiscard]] SUMAC_HOST_DEVICE int slice_sites() const { return extent[0] * extent[1] * extent[2]; }
    [[nodiscard]] SUMAC_HOST_DEVICE int sites() const { return slice_sites() * extent[time_axis]; }
    [[nodiscard]] int sites(Parity parity) const;

    /// The site that a field of `parity` keeps at `index`.
    [[nodiscard]] SUMAC_HOST_DEVICE int site_at(int index, Parity parity) const {
        if (parity == Parity::both) return index;
        return (2 * index) + (parity_of(2 * index) == parity ? 0 : 1);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Parity parity_of(int site) const {
        auto rest = static_cast<unsigned>(site);
        unsigned sum = before[time_axis];
        for (int axis = 0; axis < time_axis; ++axis) {
            sum += before[axis] + (rest % extent[axis]);
            rest /= extent[axis];
        }
        return (sum + rest) % 2 == 0 ? Parity::even : Parity::odd;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE int stride(int axis) const {
        return (axis > 0 ? extent[0] : 1) * (axis > 1 ? extent[1] : 1) * (axis > 2 ? extent[2] : 1);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE int coordinate(int site, int axis) const {
        return site / stride(axis) % extent[axis];
    }

    /// The steps that wrap around within the box.
    [[nodiscard]] SUMAC_HOST_DEVICE Steps steps(int site) const {
        Steps steps;
        int step = 1;
        for (int axis = 0; axis < dimensions; ++axis) {
            steps.along[axis] = (site % extent[axis] == extent[axis] - 1 ? 1 - extent[axis] : 1) * step;
            site /= extent[axis];
            step *= extent[axis];
        }
        return steps;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE int whole_extent(int axis) const {
        return before[axis] + extent[axis] + after[axis];
    }

    [[nodiscard]] Lattice whole() const;

    /// The box that has `count` slices across `axis`, from slice `first` of the whole lattice on.
    [[nodiscard]] Lattice cut(int axis, int first, int count) const;

    /// The number of `site` on the whole lattice.
    [[nodiscard]] SUMAC_HOST_DEVICE int whole_site(int site) const {
        int number = 0;
        for (int axis = dimensions - 1; axis >= 0; --axis)
            number = (number * whole_extent(axis)) + before[axis] + coordinate(site, axis);
        return number;
    }

    /// The inverse, if the box has the site of that `number`.
    [[nodiscard]] std::optional<int> own_site(int number) const;

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_split(int axis) const { return before[axis] + after[axis] != 0; }
    [[nodiscard]] bool is_split() const { return sites() != whole().sites(); }

    /// Whether a neighbour of `site` lies outside the box.
    [[nodiscard]] SUMAC_HOST_DEVICE bool is_boundary(int site) const {
        bool found = false;
        for (int axis = 0; axis < dimensions; ++axis) {
            const int here = coordinate(site, axis);
            found = found || (is_split(axis) && (here == 0 || here == extent[axis] - 1));
        }
        return found;
    }

    /// Where a field of `parity` keeps those sites, in order.
    [[nodiscard]] std::vector<int> boundary_indices(Parity parity) const;

    /// The box's first or last slice across `axis`, and the slice beyond that one.
    [[nodiscard]] Lattice face(int axis, Side side) const;
    [[nodiscard]] Lattice ghost_face(int axis, Side side) const;

    /// Where a field of `parity` keeps its sites of that face, in the face's order.
    [[nodiscard]] std::vector<int> face_indices(int axis, Side side, Parity parity) const;

    /// The number, in any face across `axis`, of the site that is in line with `site`.
    [[nodiscard]] SUMAC_HOST_DEVICE int in_face(int site, int axis) const {
        return (site % stride(axis)) + (site / stride(axis) / extent[axis] * stride(axis));
    }
};

}  // namespace qcd
