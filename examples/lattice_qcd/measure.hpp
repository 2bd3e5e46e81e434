// The observables of a gauge field.
#pragma once

#include <complex>

#include <sumac/reducer.hpp>

#include "lattice_qcd/gauge_field.hpp"
#include "lattice_qcd/rank_grid.hpp"

namespace qcd {

/// Each is a mean of traces divided by 3, so 1 for unit links.
struct Observables {
    double plaquette;
    double plaquette_spatial;
    double plaquette_temporal;
    double link_trace;
    std::complex<double> polyakov;
};

/// Puts every measurement in flight, at the reducer's accuracy, and polls until all have come.
/// On several ranks, the links must have their ghosts.
template <sumac::Backend B>
Observables measure(sumac::Reducer<B>& reducer, const Links& links, const RankGrid& grid = {});

}  // namespace qcd
