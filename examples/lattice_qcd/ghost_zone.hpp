// The numbering of a rank's copies of the sites just beyond its part of the lattice.
#pragma once

#include <sumac/host_device.hpp>

#include "lattice_qcd/lattice.hpp"
#include "lattice_qcd/tile.hpp"

namespace qcd {

/// There is a face on either side of each split axis, and no corner: neither the plaquette nor a hop reads one. Each
/// face starts a tile, so that a message is a face as it lies in memory.
class GhostZone {
public:
    explicit GhostZone(const Lattice& part, Parity parity = Parity::both) : parity_{parity} {
        for (int axis = 0; axis < dimensions; ++axis) {
            for (const Side side : {Side::behind, Side::ahead}) {
                const int sites = part.is_split(axis) ? part.ghost_face(axis, side).sites(parity) : 0;
                starts_[face(axis, side) + 1] = first(axis, side) + in_whole_tiles(sites);
            }
        }
    }

    /// These count the padding too.
    [[nodiscard]] int sites() const { return starts_[faces]; }
    [[nodiscard]] int sites(int axis, Side side) const { return starts_[face(axis, side) + 1] - first(axis, side); }
    [[nodiscard]] SUMAC_HOST_DEVICE int first(int axis, Side side) const { return starts_[face(axis, side)]; }

    /// Where the zone keeps the neighbour of `site`, which is in the face of `part` on that side. That neighbour must
    /// have the zone's parity.
    [[nodiscard]] SUMAC_HOST_DEVICE int beyond(const Lattice& part, int site, int axis, Side side) const {
        return first(axis, side) + index_in_field(part.in_face(site, axis), parity_);
    }

private:
    static constexpr int faces = 2 * dimensions;

    SUMAC_HOST_DEVICE static int face(int axis, Side side) { return (2 * axis) + static_cast<int>(side); }

    Parity parity_;
    int starts_[faces + 1] = {};
};

}  // namespace qcd
