// A quark field, as an array of reals that the vector calls can take whole.
#pragma once

#include <cstdint>

#include <sumac/host_device.hpp>

#include "lattice_qcd/gauge_field.hpp"

namespace qcd {

inline constexpr int spins = 4;

/// The spinors of the sites of a `Tile`, with the site fastest. Those past the lattice's last site stay zero.
struct SpinorTile {
    Complex element[spins][colours][Tile::sites];
};

inline std::int64_t reals_in_field(const Lattice& lattice) {
    return Tile::count_for(lattice.sites()) * static_cast<std::int64_t>(sizeof(SpinorTile) / sizeof(double));
}

SUMAC_HOST_DEVICE inline const Complex& component(const double* field, unsigned site, int spin, int colour) {
    return reinterpret_cast<const SpinorTile*>(field)[site / Tile::sites].element[spin][colour][site % Tile::sites];
}

// NOLINTNEXTLINE(readability-non-const-parameter): the caller writes through the reference
SUMAC_HOST_DEVICE inline Complex& component(double* field, unsigned site, int spin, int colour) {
    return reinterpret_cast<SpinorTile*>(field)[site / Tile::sites].element[spin][colour][site % Tile::sites];
}

/// |z|² + `sum`.
SUMAC_HOST_DEVICE inline double add_square(Complex z, double sum) {
    return ::fma(z.real, z.real, ::fma(z.imag, z.imag, sum));
}

}  // namespace qcd
