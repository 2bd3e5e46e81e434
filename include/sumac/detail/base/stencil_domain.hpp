// The sites that a stencil sweeps, and what lies past the edges of its grid.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include <sumac/detail/base/array_view.hpp>
#include <sumac/host_device.hpp>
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

/// An offset outside a functor's window. It fits the 32 bits of a fault's report, and is all zeros if there is none.
struct BadOffset {
    std::int16_t offset = 0;
    std::int8_t axis = 0;
    std::uint8_t radius = 0;

    SUMAC_HOST_DEVICE static BadOffset of(std::int64_t axis, std::int64_t offset, int radius) {
        return {static_cast<std::int16_t>(clamped(offset, INT16_MAX)),
                static_cast<std::int8_t>(clamped(axis, INT8_MAX)), static_cast<std::uint8_t>(radius)};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool happened() const { return radius != 0; }
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t figure() const { return __builtin_bit_cast(std::uint32_t, *this); }

    /// The message of an `InputError`. With an offset of 0, it is the axis that does not exist.
    static std::string message(std::uint32_t figure, std::int64_t /*bound*/ = 0);

private:
    SUMAC_HOST_DEVICE static std::int64_t clamped(std::int64_t figure, std::int64_t most) {
        const std::int64_t capped = figure > most ? most : figure;
        return capped < -most ? -most : capped;
    }
};

}  // namespace detail
}  // namespace sumac
