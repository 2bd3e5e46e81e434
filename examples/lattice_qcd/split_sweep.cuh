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

/// `WilsonSweep` for a lattice that is split, whose links have their ghosts. All ranks make it and call it together.
template <sumac::Backend B>
class SplitSweep {
public:
    SplitSweep(sumac::Reducer<B>& reducer, const RankGrid& grid, const Lattice& part)
        : reducer_{&reducer},
          sweep_{reducer.local()},
          boundary_{reducer.backend(), part.boundary_sites()},
          has_interior_{boundary_.size() != part.sites()},
          norms_{reducer.backend(), 2},
          halo_{reducer, grid, part, {.elements = spins * colours}} {}

    void operator()(const WilsonSite& apply) {
        overlap(apply, [&](const auto& sites, int /*partial*/) { sweep_(sites); });
    }

    template <std::derived_from<WilsonNorm> Op = WilsonNorm>
    sumac::Future<sumac::ResultOf<Op>> with_norm(const WilsonSite& apply, const Op& op = {}) {
        overlap(apply,
                [&](const auto& sites, int partial) { sweep_.with_norm(sites, Norms::Op{}, norms_.into(partial)); });
        return norms_.total(*reducer_, op);
    }

private:
    using Norms = program::PartialSums<sumac::Accuracy::exact>;

    template <class Sweep>
    void overlap(const WilsonSite& apply, const Sweep& sweep) {
        halo_.start(reinterpret_cast<const Complex*>(apply.in()));
        if (has_interior_) sweep(WilsonInterior{apply}, 0);
        halo_.finish();
        const auto* const ghosts = reinterpret_cast<const double*>(halo_.ghosts().data());
        sweep(WilsonBoundary{apply, ghosts, boundary_.data(), {{static_cast<int>(boundary_.size()), 1, 1, 1}}}, 1);
    }

    sumac::Reducer<B>* reducer_;
    WilsonSweep<B> sweep_;
    sumac::Buffer<int> boundary_;
    bool has_interior_;
    Norms norms_;
    Halo<B, Complex> halo_;
};

}  // namespace qcd
