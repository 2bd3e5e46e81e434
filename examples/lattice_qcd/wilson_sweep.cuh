// Applies the Wilson operator to a whole field, with or without its norm: as kernels, and as a functor for the CPU.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <stdexcept>

#include <sumac/sumac.hpp>

#include "lattice_qcd/wilson.hpp"

namespace qcd {

/// The sites in runs of `Length`. A band of neighbouring runs goes through all of time before the next starts, so that
/// the L2 cache, which is too small for whole slices, still has the slices before and after.
template <unsigned Length>
struct Runs {
    int band_bits;  // a band has 2 to this power of runs
    unsigned count;
    unsigned slices;

    explicit Runs(const Lattice& lattice) : slices{static_cast<unsigned>(lattice.own_slices())} {
        const unsigned in_slice = ((lattice.slice_sites() - 1) / Length) + 1;
        band_bits = std::countr_zero(std::bit_ceil(std::min(in_slice, 16384 / Length)));
        count = (((in_slice - 1) >> band_bits) + 1) * slices << band_bits;
    }

    /// `apply` at this thread's site of a run, or 0 if it has none.
    __device__ double operator()(const WilsonSite& apply, unsigned run) const {
        const auto slice_sites = static_cast<unsigned>(apply.lattice().slice_sites());
        const unsigned band = (run >> band_bits) / slices;
        const unsigned slice = (run >> band_bits) - (band * slices);
        const unsigned in_slice =
            (((band << band_bits) + (run & ((1U << band_bits) - 1))) * Length) + (threadIdx.x % Length);
        return in_slice < slice_sites ? apply((slice * slice_sites) + in_slice) : 0;
    }
};

/// With all 255 registers for each of 256 threads, a multiprocessor has the most loads in flight.
inline constexpr unsigned resident_threads = 256;
inline constexpr unsigned warp_threads = 32;

template <unsigned Threads>
__global__ void __launch_bounds__(Threads, resident_threads / Threads)
    wilson_kernel(const Runs<Threads> runs, const WilsonSite apply) {
    runs(apply, blockIdx.x);
}

/// A block for each run would spend a sixth of its life in the last-block step, and blocks with fixed shares would
/// drift apart and lose the cache. So each warp draws its next run. The last draw leaves `drawn` zero.
template <class Op>
__global__ void __launch_bounds__(resident_threads, 1)
    wilson_norm_kernel(const sumac::ReduceArg<Op> arg, const Runs<warp_threads> runs, const WilsonSite apply,
                       unsigned* drawn) {
    auto sum = arg.accumulator();
    const unsigned warps = gridDim.x * (resident_threads / warp_threads);
#pragma unroll 1
    for (unsigned run = ((blockIdx.x * resident_threads) + threadIdx.x) / warp_threads; run < runs.count;) {
        const double square = runs(apply, run);
        const unsigned next = threadIdx.x % warp_threads == 0 ? atomicInc(drawn, runs.count - 1) : 0;
        sum.add(square);
        run = warps + __shfl_sync(~0U, next, 0);
    }
    arg.reduce(sum);
}

template <sumac::Backend B>
class WilsonSweep {
public:
    /// The sum over the sites is exact in every accuracy. One term for a site costs little, and no order can change it.
    using Norm = sumac::Sum<double, sumac::Accuracy::exact>;

    explicit WilsonSweep(sumac::Reducer<B>& reducer) : reducer_{&reducer}, drawn_{reducer.backend(), 1} {
        if constexpr (on_gpu) {
            int device = 0;
            require(cudaStreamGetDevice(reducer.backend().stream, &device));
            require(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device));
        }
    }

    /// Queues `apply` on every site of the rank's own.
    void operator()(const WilsonSite& apply) const {
        if constexpr (on_gpu) {
            constexpr unsigned threads = 128;
            const Runs<threads> runs{apply.lattice()};
            wilson_kernel<<<runs.count, threads, 0, reducer_->backend().stream>>>(runs, apply);
            require(cudaGetLastError());
        } else {
            sumac::for_each(*reducer_, apply.lattice().own_sites(), apply);
        }
    }

    /// The same, and |out|² from the same pass. `op` is `Norm`, with or without an epilogue.
    template <std::derived_from<Norm> Op = Norm>
    sumac::Future<sumac::ResultOf<Op>> with_norm(const WilsonSite& apply, const Op& op = {}) {
        if constexpr (on_gpu) {
            const Runs<warp_threads> runs{apply.lattice()};
            const auto blocks =
                std::min<unsigned>(((runs.count - 1) / (resident_threads / warp_threads)) + 1, multiprocessors_);
            return reducer_->launch(op, {.blocks = blocks}, [&](auto arg) {
                wilson_norm_kernel<<<blocks, resident_threads, arg.shared_bytes(), arg.stream()>>>(arg, runs, apply,
                                                                                                   drawn_.data());
            });
        } else {
            return sumac::reduce(*reducer_, apply.lattice().own_sites(), op, apply);
        }
    }

private:
    static constexpr bool on_gpu = std::same_as<B, sumac::Cuda>;

    static void require(cudaError_t status) {
        if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
    }

    sumac::Reducer<B>* reducer_;
    sumac::Buffer<unsigned> drawn_;
    int multiprocessors_ = 0;
};

}  // namespace qcd
