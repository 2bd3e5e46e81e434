// Packs two time slices of a tiled field into faces, and unpacks two.
#include "lattice_qcd/time_halo.hpp"

#include <cstdint>

#include <sumac/sumac.hpp>

#include "lattice_qcd/spinor.hpp"

namespace qcd {
namespace {

/// The numbers of two slices, one after the other. A slice need not start at a tile's edge.
struct TwoSlices {
    Complex* tiles;
    int elements;  // of a site
    int slice_sites;
    int first;
    int second;

    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t face() const { return std::int64_t{elements} * slice_sites; }

    SUMAC_HOST_DEVICE Complex& operator[](std::int64_t i) const {
        const std::int64_t site = (std::int64_t{i < face() ? first : second} * slice_sites) + (i % slice_sites);
        const std::int64_t element = i / slice_sites % elements;
        return tiles[(((site / Tile::sites * elements) + element) * Tile::sites) + (site % Tile::sites)];
    }
};

struct Pack {
    TwoSlices slices;
    Complex* faces;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const { faces[i] = slices[i]; }
};

/// With no `faces`, it writes zeros.
struct Unpack {
    TwoSlices slices;
    const Complex* faces = nullptr;
    double first_sign = 1;
    double second_sign = 1;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const {
        const double sign = i < slices.face() ? first_sign : second_sign;
        slices[i] = faces == nullptr ? Complex{0, 0} : Complex{sign * faces[i].real, sign * faces[i].imag};
    }
};

TwoSlices halo_of(const Lattice& lattice, Complex* tiles, int elements) {
    return {tiles, elements, lattice.slice_sites(), lattice.own_slices(), lattice.own_slices() + 1};
}

}  // namespace

template <sumac::Backend B>
void TimeHalo<B>::fill(Complex* tiles, int elements, double sign_ahead, double sign_behind) {
    if (!lattice_.is_split()) return;
    const TwoSlices ends{tiles, elements, lattice_.slice_sites(), 0, lattice_.own_slices() - 1};
    const std::int64_t face = ends.face();
    if (faces_.size() < 4 * face) faces_ = {reducer_->backend(), 4 * face};
    const auto reals = [&](int k) { return reinterpret_cast<double*>(faces_.data() + (k * face)); };
    sumac::for_each(*reducer_, 2 * face, Pack{ends, faces_.data()});
    halo_.exchange({.to_previous = reals(0), .to_next = reals(1), .from_previous = reals(3), .from_next = reals(2)},
                   2 * face);
    sumac::for_each(*reducer_, 2 * face,
                    Unpack{halo_of(lattice_, tiles, elements), faces_.data() + (2 * face), sign_ahead, sign_behind});
}

template <sumac::Backend B>
void TimeHalo<B>::fill(GaugeField& field) {
    fill(reinterpret_cast<Complex*>(field.tiles.data()), dimensions * colours * colours, 1, 1);
}

template <sumac::Backend B>
void TimeHalo<B>::fill(double* spinors) {
    // The operator reaches the slice behind by wrapping around, and negates what it finds there.
    fill(reinterpret_cast<Complex*>(spinors), spins * colours, lattice_.later_slices == 0 ? -1 : 1,
         lattice_.earlier_slices == 0 ? 1 : -1);
}

template <sumac::Backend B>
void TimeHalo<B>::clear(double* spinors) {
    if (!lattice_.is_split()) return;
    const TwoSlices halo = halo_of(lattice_, reinterpret_cast<Complex*>(spinors), spins * colours);
    sumac::for_each(*reducer_, 2 * halo.face(), Unpack{halo});
}

template class TimeHalo<sumac::Cpu>;
#ifdef SUMAC_WITH_CUDA
template class TimeHalo<sumac::Cuda>;
#endif

}  // namespace qcd
