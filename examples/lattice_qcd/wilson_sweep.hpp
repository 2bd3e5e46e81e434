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

    /// Queues `apply` on each of its sites. It is a `WilsonSite`, a `WilsonInterior` or a `WilsonBoundary`.
    template <class Sites>
    void operator()(const Sites& apply) const {
        sumac::for_each(*reducer_, apply.shape().sites, apply);
    }

    /// The same in double, and |out|² from the same pass. `op` is `WilsonNorm`, as it is, unrounded or with an
    /// epilogue. An `Into` may follow it.
    template <class Sites, std::derived_from<WilsonNorm> Op = WilsonNorm, class... Into>
    auto with_norm(const Sites& apply, const Op& op = {}, Into... into) {
        return sumac::reduce(*reducer_, apply.shape().sites, op, apply, into...);
    }

private:
    sumac::Reducer<B>* reducer_;
};

}  // namespace qcd
