// The layout of every field on the lattice: [tile][element][site of the tile].
#pragma once

#include <cstdint>

#include <sumac/host_device.hpp>

namespace qcd {

/// With the site fastest, a warp reads one element in one piece, and finds the next at a constant offset.
inline constexpr int tile_sites = 32;

/// `sites`, and the padding that fills their last tile.
constexpr int in_whole_tiles(int sites) {
    return (sites + tile_sites - 1) / tile_sites * tile_sites;
}

/// Where an element of a site lies in a field that has `elements` for each.
SUMAC_HOST_DEVICE inline std::int64_t tiled_index(std::int64_t site, int element, int elements) {
    return (((site / tile_sites * elements) + element) * tile_sites) + (site % tile_sites);
}

}  // namespace qcd
