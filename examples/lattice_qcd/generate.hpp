// A gauge field that needs no file.
#pragma once

#include <cstdint>

#include <sumac/reducer.hpp>

#include "lattice_qcd/gauge_field.hpp"
#include "lattice_qcd/spinor.hpp"

namespace qcd {

/// Independent SU(3) links scattered around the identity. A seed gives the same bits on either back end,
/// and in any rank's part. The ghost sites are left to fill.
template <sumac::Backend B>
GaugeField generate(sumac::Reducer<B>& reducer, const Lattice& lattice, std::uint64_t seed);

/// A quark field of `parity` whose parts are uniform in (-1, 1), by the same rule.
template <sumac::Backend B>
QuarkField<float> generate_quarks(sumac::Reducer<B>& reducer, const Lattice& lattice, Parity parity,
                                  std::uint64_t seed);

}  // namespace qcd
