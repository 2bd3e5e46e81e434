// A gauge field in a back end's memory.
#pragma once

#include <concepts>
#include <cstdint>

#include <sumac/buffer.hpp>
#include <sumac/host_device.hpp>

#include "lattice_qcd/ghost_zone.hpp"
#include "lattice_qcd/lattice.hpp"
#include "lattice_qcd/streaming.hpp"
#include "lattice_qcd/su3.hpp"
#include "lattice_qcd/tile.hpp"

namespace qcd {

/// The links of 32 consecutive sites.
template <class Real>
struct TileOf {
    static constexpr unsigned sites = tile_sites;

    ComplexOf<Real> element[dimensions][colours][colours][sites];

    static constexpr std::int64_t count_for(std::int64_t site_count) { return (site_count + sites - 1) / sites; }

    /// Single precision serves sweeps over one parity, so there every other site lies together.
    SUMAC_HOST_DEVICE static unsigned place_of(unsigned site) {
        return std::same_as<Real, double> ? site % sites : (site % sites / 2) + (site % 2 * (sites / 2));
    }
};

using Tile = TileOf<double>;

template <bool LastUse = false, class Real>
SUMAC_HOST_DEVICE MatrixOf<Real> load_link(const TileOf<Real>* tiles, unsigned site, int axis) {
    const auto& elements = tiles[site / Tile::sites].element[axis];
    MatrixOf<Real> link;
    for (int i = 0; i < colours; ++i) {
        for (int j = 0; j < colours; ++j)
            link.element[i][j] = load<LastUse>(elements[i][j][TileOf<Real>::place_of(site)]);
    }
    return link;
}

/// It rounds the link to `Real`.
template <class Real>
SUMAC_HOST_DEVICE void store_link(TileOf<Real>* tiles, unsigned site, int axis, const Matrix& link) {
    auto& elements = tiles[site / Tile::sites].element[axis];
    for (int i = 0; i < colours; ++i) {
        for (int j = 0; j < colours; ++j) {
            const Complex z = link.element[i][j];
            elements[i][j][TileOf<Real>::place_of(site)] = {static_cast<Real>(z.real), static_cast<Real>(z.imag)};
        }
    }
}

/// A field as kernels and functors see it. On a rank's part, the ghost sites are numbered on from the last own tile.
struct Links {
    Lattice lattice;
    const Tile* tiles;
    GhostZone zone{lattice};
    int first_ghost = in_whole_tiles(lattice.sites());

    /// With the ghosts and the padding.
    [[nodiscard]] std::int64_t stored_sites() const { return std::int64_t{first_ghost} + zone.sites(); }

    /// U_axis(site).
    SUMAC_HOST_DEVICE Matrix operator()(int site, int axis) const { return load_link(tiles, site, axis); }

    /// The steps from an own site, which lead to a ghost site where they leave the part.
    [[nodiscard]] SUMAC_HOST_DEVICE Steps steps(int site) const {
        Steps steps = lattice.steps(site);
        for (int axis = 0; axis < dimensions; ++axis) {
            if (lattice.is_split(axis) && steps.along[axis] <= 0)
                steps.along[axis] = first_ghost + zone.beyond(lattice, site, axis, Side::ahead) - site;
        }
        return steps;
    }
};

struct GaugeField {
    Lattice lattice;
    sumac::Buffer<Tile> tiles;

    template <sumac::Backend B>
    GaugeField(B backend, Lattice part)
        : lattice{part}, tiles{backend, Tile::count_for(part.sites()) + Tile::count_for(GhostZone{part}.sites())} {}

    [[nodiscard]] Links links() const { return {lattice, tiles.data()}; }
};

}  // namespace qcd
