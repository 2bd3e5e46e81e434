// Fields for tests, in the example's layout.
#pragma once

#include <vector>

#include "lattice_qcd/gauge_field.hpp"
#include "lattice_qcd/spinor.hpp"
#include "reference/gauge.hpp"
#include "support/data.hpp"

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

template <class Real, class B>
qcd::QuarkField<Real> random_field(B backend, std::int64_t elements) {
    const std::vector<Real> reals = random_vector<Real>(2 * elements, 1);
    return {backend, std::span{reinterpret_cast<const qcd::ComplexOf<Real>*>(reals.data()), reals.size() / 2}};
}

template <class Real>
std::vector<Real> reals_of(const qcd::QuarkField<Real>& field) {
    std::vector<Real> reals;
    for (const auto z : field.to_vector()) reals.insert(reals.end(), {z.real, z.imag});
    return reals;
}
