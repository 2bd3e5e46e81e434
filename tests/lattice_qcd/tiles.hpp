// A reference field in the example's layout.
#pragma once

#include <vector>

#include "lattice_qcd/gauge_field.hpp"
#include "reference/gauge.hpp"

inline qcd::Complex stored(reference::Number z) {
    return {static_cast<double>(z.real()), static_cast<double>(z.imag())};
}

template <class B>
qcd::GaugeField stored(B backend, const reference::Field& field) {
    const auto [x, y, z, t] = field.extents;
    qcd::GaugeField copy{backend, qcd::Lattice::checked({x, y, z, t})};
    std::vector<qcd::Tile> tiles(copy.tiles.size());
    for (int i = 0; i < 4 * field.sites(); ++i) {
        qcd::Matrix link{};
        for (int k = 0; k < 9; ++k) link.element[k / 3][k % 3] = stored(field.links[i][k / 3][k % 3]);
        qcd::store_link(tiles.data(), i / 4, i % 4, link);
    }
    copy.tiles.copy_from(tiles);
    return copy;
}
