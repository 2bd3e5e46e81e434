// Exchanges the faces of a gauge field, and keeps the ghosts behind its own tiles.
#include "lattice_qcd/gauge_halo.hpp"

#include <span>

#include <sumac/sumac.hpp>

#include "lattice_qcd/halo.hpp"

namespace qcd {

template <sumac::Backend B>
void fill_ghosts(sumac::Reducer<B>& reducer, const RankGrid& grid, GaugeField& field) {
    if (!field.lattice.is_split()) return;
    Halo<B, Complex> halo{reducer, grid, field.lattice, {.elements = dimensions * colours * colours}};
    grid.ranks().guard([&] {
        halo.start(reinterpret_cast<const Complex*>(field.tiles.data()));
        halo.finish();
        Tile* const ghosts = field.tiles.data() + Tile::count_for(field.lattice.sites());
        const std::size_t reals = 2 * halo.ghosts().size();
        sumac::copy(reducer, std::span{reinterpret_cast<const double*>(halo.ghosts().data()), reals},
                    std::span{reinterpret_cast<double*>(ghosts), reals});
        reducer.synchronize();
    });
}

template void fill_ghosts(sumac::Reducer<sumac::Cpu>&, const RankGrid&, GaugeField&);
#ifdef SUMAC_WITH_CUDA
template void fill_ghosts(sumac::Reducer<sumac::Cuda>&, const RankGrid&, GaugeField&);
#endif

}  // namespace qcd
