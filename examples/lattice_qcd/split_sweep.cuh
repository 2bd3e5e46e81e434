// Applies the Wilson operator to a rank's part of a field, and hides the halo exchange behind the interior.
#pragma once

#include <cstdint>

#include <sumac/sumac.hpp>

#include "common/partial_sums.hpp"
#include "lattice_qcd/halo.hpp"
#include "lattice_qcd/wilson_sweep.hpp"
#ifdef SUMAC_WITH_CUDA
#include "lattice_qcd/wilson_sweep.cuh"
#endif

namespace qcd {

/// `WilsonSweep` for a lattice that is split, whose links have their ghosts. It writes `fields` fields of `parity`. All
/// ranks call it together.
template <sumac::Backend B, class Real>
class SplitSweep {
public:
    SplitSweep(sumac::Reducer<B>& reducer, const RankGrid& grid, const Lattice& part, Parity parity = Parity::both,
               int fields = 1)
        : reducer_{&reducer},
          sweep_{reducer.local()},
          boundary_{reducer.backend(), part.boundary_indices(parity)},
          has_interior_{boundary_.size() != part.sites(parity)},
          norms_{reducer.backend(), 2},
          halo_{reducer, grid, part, {components, opposite(parity), fields}} {}

    /// Call it before a capture.
    void connect() { halo_.connect(); }

    void operator()(const WilsonSite<Real>& apply) {
        overlap(apply, [&](const auto& sites, int /*partial*/) { sweep_(sites); });
    }

    template <std::derived_from<WilsonNorm> Op = WilsonNorm>
    sumac::Future<sumac::ResultOf<Op>> with_norm(const WilsonSite<Real>& apply, const Op& op = {}) {
        overlap(apply,
                [&](const auto& sites, int partial) { sweep_.with_norm(sites, Norms::Op{}, norms_.into(partial)); });
        return norms_.total(*reducer_, op);
    }

private:
    using Norms = program::PartialSums<sumac::Accuracy::exact>;

    template <class Sweep>
    void overlap(const WilsonSite<Real>& apply, const Sweep& sweep) {
        halo_.start(apply.in());
        if (has_interior_) sweep(WilsonInterior<Real>{apply}, 0);
        halo_.finish();
        const auto count = static_cast<int>(boundary_.size());
        if (count != 0)
            sweep(WilsonBoundary<Real>{apply, {halo_.ghosts().data(), halo_.zone()}, boundary_.data(), count}, 1);
    }

    sumac::Reducer<B>* reducer_;
    WilsonSweep<B> sweep_;
    sumac::Buffer<int> boundary_;
    bool has_interior_;
    Norms norms_;
    Halo<B, ComplexOf<Real>> halo_;
};

}  // namespace qcd
