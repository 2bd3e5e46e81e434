// Applies the Wilson operator to a whole field, with or without its norm: as a kernel, and as a functor for the CPU.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include <sumac/sumac.hpp>

#include "lattice_qcd/wilson.hpp"

#ifndef WTH
#define WTH 128
#define WRES 3
#endif

namespace qcd {
inline int g_band = 64, g_blocks = 2048;

/// Deals the sites out in runs of one block's size. A band of neighbouring runs goes through all of time before the
/// next starts, so that the L2 cache, which is too small for whole slices, still has the slices before and after.
template <unsigned Threads = WTH>
struct WilsonWalkOf {
    static constexpr unsigned threads = Threads;

    unsigned band;
    std::int64_t runs;
    unsigned blocks;

    explicit WilsonWalkOf(const Lattice& lattice) {
        const unsigned in_slice = ((lattice.slice_sites() - 1) / threads) + 1;
        const unsigned bands = ((in_slice - 1) / g_band) + 1;
        band = ((in_slice - 1) / bands) + 1;
        runs = std::int64_t{bands} * band * lattice.extent[time_axis];
        blocks = std::min<std::int64_t>(runs, g_blocks);
    }

    template <class Take>
    __device__ void operator()(const WilsonSite& apply, const Take& take) const {
        const auto slices = static_cast<unsigned>(apply.lattice().extent[time_axis]);
        const auto slice_sites = static_cast<unsigned>(apply.lattice().slice_sites());
#pragma unroll 1
        for (unsigned run = blockIdx.x; run < runs; run += blocks) {
            const unsigned in_slice = (((run / band / slices * band) + (run % band)) * threads) + threadIdx.x;
            if (in_slice < slice_sites) take(apply((run / band % slices * slice_sites) + in_slice));
        }
    }
};
using WilsonWalk = WilsonWalkOf<>;

template <class Op, class Walk = WilsonWalk, int Res = WRES>
__global__ void __launch_bounds__(Walk::threads, Res)
    wilson_norm_kernel(const sumac::ReduceArg<Op> arg, const Walk walk, const WilsonSite apply) {
    auto sum = arg.accumulator();
    walk(apply, [&](double square) { sum.add(square); });
    arg.reduce(sum);
}

template <class Walk = WilsonWalk, int Res = WRES>
__global__ void __launch_bounds__(Walk::threads, Res) wilson_kernel(const Walk walk, const WilsonSite apply) {
    walk(apply, [](double /*square*/) {});
}

/// Queues `apply` on every site.
template <sumac::Backend B>
void sweep(sumac::Reducer<B>& reducer, const WilsonSite& apply) {
    if constexpr (std::same_as<B, sumac::Cuda>) {
        const WilsonWalk walk{apply.lattice()};
        wilson_kernel<<<walk.blocks, WilsonWalk::threads, 0, reducer.backend().stream>>>(walk, apply);
        if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
            throw std::runtime_error{cudaGetErrorString(status)};
        }
    } else {
        sumac::for_each(reducer, apply.lattice().sites(), apply);
    }
}

/// The same, and `op` over each site's |out|².
template <sumac::Backend B, sumac::Operation Op>
sumac::Future<sumac::ResultOf<Op>> sweep(sumac::Reducer<B>& reducer, const WilsonSite& apply, const Op& op) {
    if constexpr (std::same_as<B, sumac::Cuda>) {
        const WilsonWalk walk{apply.lattice()};
        return reducer.launch(op, {.blocks = walk.blocks}, [&](auto arg) {
            wilson_norm_kernel<<<walk.blocks, WilsonWalk::threads, arg.shared_bytes(), arg.stream()>>>(arg, walk, apply);
        });
    } else {
        return sumac::reduce(reducer, apply.lattice().sites(), op, apply);
    }
}

}  // namespace qcd
