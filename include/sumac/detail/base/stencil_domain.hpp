// The sites that a stencil sweeps, and what lies past the edges of its grid.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <sumac/grid.hpp>
#include <sumac/per_axis.hpp>
#include <sumac/range.hpp>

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

/// Fills in `axes`, and the sizes of the grids' origins. Throws `InvalidArgument` unless the grids have one shape
/// within the limits, are stored row after row, and lie apart.
void describe_domain(const char* call, ArrayView& in, ArrayView& out, std::span<const Boundary> boundaries, int radius,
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

template <class T, class U, int Rank, class Context>
Domain<T, U, Rank> checked_domain(const Context& context, const char* call, ArrayView in, ArrayView out,
                                  std::span<const Boundary> boundaries, int radius) {
    Domain<T, U, Rank> domain{
        static_cast<const T*>(in.origin.data), static_cast<U*>(const_cast<void*>(out.origin.data)), {}};
    describe_domain(call, in, out, boundaries, radius, domain.axes);
    context.require_readable(call, in.origin);
    context.require_accessible(call, out.origin);
    return domain;
}

}  // namespace detail
}  // namespace sumac
