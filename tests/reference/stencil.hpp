// A serial grid with padding, and the neighbours of its sites under each boundary.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <cuda/std/mdspan>

#include <sumac/detail/base/stencil_domain.hpp>

namespace reference {

template <std::size_t Rank>
struct Layout {
    using Index = std::array<std::int64_t, Rank>;

    Index extents;
    std::int64_t padding = 0;  // after each row, and as many rows after each plane, and so on

    [[nodiscard]] std::int64_t stride(int axis) const {
        std::int64_t elements = 1;
        for (std::size_t k = axis + 1; k < Rank; ++k) elements *= extents[k] + padding;
        return elements;
    }

    [[nodiscard]] std::int64_t size() const { return stride(0) * extents[0]; }

    [[nodiscard]] std::int64_t place(const Index& site) const {
        std::int64_t total = 0;
        for (std::size_t k = 0; k < Rank; ++k) total += site[k] * stride(k);
        return total;
    }

    template <class T>
    [[nodiscard]] auto view(T* data) const {
        using Extents = cuda::std::dextents<std::int64_t, Rank>;
        cuda::std::array<std::int64_t, Rank> shape{};
        cuda::std::array<std::int64_t, Rank> strides{};
        for (std::size_t k = 0; k < Rank; ++k) {
            shape[k] = extents[k];
            strides[k] = std::max<std::int64_t>(stride(k), 1);
        }
        return cuda::std::mdspan<T, Extents, cuda::std::layout_stride>{data, {Extents{shape}, strides}};
    }

    /// Calls `visit(site)` for each site that a stencil writes.
    template <class Visit>
    void each_swept(const sumac::Boundaries<Rank>& boundaries, int radius, const Visit& visit) const {
        for (std::int64_t i = 0; i < size(); ++i) {
            Index site{};
            bool swept = true;
            for (std::size_t k = 0; k < Rank; ++k) {
                site[k] = i / stride(k) % (extents[k] + padding);
                const int margin = boundaries.along[k] == sumac::Boundary::untouched ? radius : 0;
                swept = swept && site[k] >= margin && site[k] < extents[k] - margin;
            }
            if (swept) visit(site);
        }
    }

    template <class T>
    [[nodiscard]] T near(const T* data, const sumac::Boundaries<Rank>& boundaries, Index site,
                         const Index& offsets) const {
        for (std::size_t k = 0; k < Rank; ++k) {
            site[k] += offsets[k];
            if (boundaries.along[k] == sumac::Boundary::periodic) site[k] = (site[k] + (2 * extents[k])) % extents[k];
            if (site[k] < 0 || site[k] >= extents[k]) return T{};
        }
        return data[place(site)];
    }
};

inline constexpr sumac::Boundary boundary_kinds[] = {sumac::Boundary::untouched, sumac::Boundary::zero,
                                                     sumac::Boundary::periodic};

}  // namespace reference
