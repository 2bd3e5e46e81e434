// Applies the Wilson operator to a whole field, with or without its norm.
#pragma once

#include <concepts>

#include <sumac/reduce.hpp>

#include "lattice_qcd/wilson.hpp"

namespace qcd {

/// The sum over the sites is exact in every accuracy. One term for a site costs little, and no order can change it.
using WilsonNorm = sumac::Sum<double, sumac::Accuracy::exact>;

/// The sweep as a functor, for the CPU. wilson_sweep.cuh has the one for `Cuda`.
template <sumac::Backend B>
class WilsonSweep {
    static_assert(std::same_as<B, sumac::Cpu>, "a sweep on the GPU needs wilson_sweep.cuh");

public:
    explicit WilsonSweep(sumac::Reducer<B>& reducer) : reducer_{&reducer} {}

    /// Queues `apply` on every site of the rank's own.
    void operator()(const WilsonSite& apply) const { sumac::for_each(*reducer_, apply.lattice().own_sites(), apply); }

    /// The same, and |out|² from the same pass. `op` is `WilsonNorm`, with or without an epilogue.
    template <std::derived_from<WilsonNorm> Op = WilsonNorm>
    sumac::Future<sumac::ResultOf<Op>> with_norm(const WilsonSite& apply, const Op& op = {}) {
        return sumac::reduce(*reducer_, apply.lattice().own_sites(), op, apply);
    }

private:
    sumac::Reducer<B>* reducer_;
};

}  // namespace qcd
