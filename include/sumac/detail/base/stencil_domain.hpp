// The sites that a stencil sweeps, and what lies past the edges of its grid.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <sumac/detail/base/array_view.hpp>
#include <sumac/per_axis.hpp>

namespace sumac {

enum class Boundary : std::uint8_t {
    untouched,  ///< A site within the radius of an edge is neither written nor summed.
    zero,       ///< All past the edge is zero.
    periodic,
};

/// A `Boundary` for each axis, in the order of the grid's extents, or one for all.
template <std::size_t Rank>
using Boundaries = PerAxis<Boundary, Rank>;

namespace detail {

struct DomainAxis {
    std::int64_t in_stride;
    std::int64_t out_stride;
    int extent;
    int first;  // the sites from here on are swept
    int count;
    bool periodic;
};

/// Fills in `axes`, and returns the memory of `in` and of `out`. Throws `InvalidArgument` unless the grids have one
/// shape within the limits, are stored row after row, and lie apart.
std::pair<VectorView, VectorView> describe_domain(const char* call, const ArrayView& in, const ArrayView& out,
                                                  std::span<const Boundary> boundaries, int radius,
                                                  std::span<DomainAxis> axes);

template <class T, class U, int Rank>
struct Domain {
    const T* in;
    U* out;
    DomainAxis axes[Rank];

    /// Those that are swept.
    [[nodiscard]] std::int64_t sites() const {
        std::int64_t product = 1;
        for (const DomainAxis& axis : axes) product *= axis.count;
        return product;
    }
};

}  // namespace detail
}  // namespace sumac
