// A quark field, as a tiled array of complex numbers that the vector calls can take whole.
#pragma once

#include <complex>
#include <cstdint>

#include <sumac/adapt.hpp>
#include <sumac/buffer.hpp>
#include <sumac/host_device.hpp>

#include "lattice_qcd/lattice.hpp"
#include "lattice_qcd/su3.hpp"
#include "lattice_qcd/tile.hpp"

template <class Real>
struct sumac::Adapt<qcd::ComplexOf<Real>> {
    using Element = std::complex<Real>;
};

namespace qcd {

inline constexpr int spins = 4;

/// Those of a site, with colour fastest.
inline constexpr int components = spins * colours;

/// One field, or several one after another. The sites that fill a field's last tile stay zero.
template <class Real>
using QuarkField = sumac::Buffer<ComplexOf<Real>>;

inline std::int64_t elements_in_field(const Lattice& lattice, Parity parity = Parity::both) {
    return std::int64_t{in_whole_tiles(lattice.sites(parity))} * components;
}

/// Component `k` of the site that `field` keeps at `index`.
template <class Z>
SUMAC_HOST_DEVICE Z& component(Z* field, unsigned index, int k) {
    return field[tiled_index(index, k, components)];
}

/// |z|² + `sum`.
template <class Real>
SUMAC_HOST_DEVICE Real add_square(ComplexOf<Real> z, Real sum) {
    return fused(z.real, z.real, fused(z.imag, z.imag, sum));
}

}  // namespace qcd
