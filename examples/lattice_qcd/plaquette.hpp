// The plaquette of a gauge field.
#pragma once

#include <cuda/std/array>

#include <sumac/reducer.hpp>

#include "lattice_qcd/gauge_field.hpp"

namespace qcd {

/// A quantity over the three spatial planes, and over the three temporal ones.
using ByPlanes = cuda::std::array<double, 2>;

/// Starts Σ Re tr[U_μ(x) U_ν(x+μ) U_μ(x+ν)† U_ν(x)†] over all sites, at the reducer's accuracy.
sumac::Future<ByPlanes> sum_plaquettes(sumac::Reducer<sumac::Cpu>& reducer, const Links& links);
sumac::Future<ByPlanes> sum_plaquettes(sumac::Reducer<sumac::Cuda>& reducer, const Links& links);

}  // namespace qcd
