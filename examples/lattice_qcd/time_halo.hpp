// Fills the two halo slices of a rank's field from its neighbours in time.
#pragma once

#include <sumac/buffer.hpp>
#include <sumac/reducer.hpp>

#include "common/halo.hpp"
#include "lattice_qcd/gauge_field.hpp"

namespace qcd {

/// All ranks call `fill` together. On a lattice with no halo its members do nothing.
template <sumac::Backend B>
class TimeHalo {
public:
    TimeHalo(sumac::Reducer<B>& reducer, program::Ranks& ranks, const Lattice& lattice)
        : reducer_{&reducer}, halo_{reducer, ranks, true}, lattice_{lattice} {}

    void fill(GaugeField& field);

    /// For a quark field, with the signs that leave `WilsonSite` antiperiodic at the ends of the whole lattice alone.
    void fill(double* spinors);

    /// Zeroes the halo of a quark field, so that the vector calls can again take it whole.
    void clear(double* spinors);

private:
    void fill(Complex* tiles, int elements, double sign_ahead, double sign_behind);

    sumac::Reducer<B>* reducer_;
    program::Halo<B> halo_;
    Lattice lattice_;
    sumac::Buffer<Complex> faces_;
};

}  // namespace qcd
