// A gauge field in a back end's memory.
#pragma once

#include <cstdint>

#include <sumac/buffer.hpp>
#include <sumac/host_device.hpp>

#include "lattice_qcd/lattice.hpp"
#include "lattice_qcd/streaming.hpp"
#include "lattice_qcd/su3.hpp"

namespace qcd {

/// The links of 32 consecutive sites, with the site fastest: a warp reads one matrix element in one piece, and finds
/// the next at a constant offset.
struct Tile {
    static constexpr unsigned sites = 32;

    Complex element[dimensions][colours][colours][sites];

    static constexpr std::int64_t count_for(std::int64_t site_count) { return (site_count + sites - 1) / sites; }
};

template <bool LastUse = false>
SUMAC_HOST_DEVICE Matrix load_link(const Tile* tiles, unsigned site, int axis) {
    const auto& elements = tiles[site / Tile::sites].element[axis];
    Matrix link;
    for (int i = 0; i < colours; ++i) {
        for (int j = 0; j < colours; ++j) link.element[i][j] = load<LastUse>(elements[i][j][site % Tile::sites]);
    }
    return link;
}

SUMAC_HOST_DEVICE inline void store_link(Tile* tiles, unsigned site, int axis, const Matrix& link) {
    auto& elements = tiles[site / Tile::sites].element[axis];
    for (int i = 0; i < colours; ++i) {
        for (int j = 0; j < colours; ++j) elements[i][j][site % Tile::sites] = link.element[i][j];
    }
}

/// A field as kernels and functors see it.
struct Links {
    Lattice lattice;
    const Tile* tiles;

    /// U_axis(site).
    SUMAC_HOST_DEVICE Matrix operator()(int site, int axis) const { return load_link(tiles, site, axis); }
};

struct GaugeField {
    Lattice lattice;
    sumac::Buffer<Tile> tiles;

    template <sumac::Backend B>
    GaugeField(B backend, Lattice extents) : lattice{extents}, tiles{backend, Tile::count_for(extents.sites())} {}

    [[nodiscard]] Links links() const { return {lattice, tiles.data()}; }
};

}  // namespace qcd
