// The sweeps of the Wilson operator on the GPU, as hand-written kernels.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <stdexcept>

#include <sumac/sumac.hpp>

#include "lattice_qcd/wilson_sweep.hpp"

namespace qcd {

/// The sites in runs of `Length`. A band of neighbouring runs goes through all of time before the next starts, so that
/// the L2 cache, which is too small for whole slices, still has the slices before and after.
template <unsigned Length>
struct Runs {
    unsigned sites;
    unsigned slices;
    unsigned slice_sites = ((sites - 1) / slices) + 1;
    int band_bits;  // a band has 2 to this power of runs
    unsigned count;

    explicit Runs(SweepShape shape) : sites(shape.sites), slices(shape.slices) {
        const unsigned in_slice = ((slice_sites - 1) / Length) + 1;
        const unsigned band_sites = shape.fields == 1 ? 16384 : 4096;
        band_bits = std::countr_zero(std::bit_ceil(std::min(in_slice, band_sites / Length)));
        count = (((in_slice - 1) >> band_bits) + 1) * slices << band_bits;
    }

    /// `apply` at this thread's site of a run, or 0 if it has none.
    template <class Sites>
    __device__ double operator()(const Sites& apply, unsigned run, FieldShare share = {}) const {
        const unsigned band = (run >> band_bits) / slices;
        const unsigned slice = (run >> band_bits) - (band * slices);
        const unsigned in_slice =
            (((band << band_bits) + (run & ((1U << band_bits) - 1))) * Length) + (threadIdx.x % Length);
        const unsigned site = (slice * slice_sites) + in_slice;
        return in_slice < slice_sites && site < sites ? apply(site, share) : 0;
    }
};

/// With all 255 registers for each of 256 threads, a multiprocessor has the most loads in flight.
inline constexpr unsigned resident_threads = 256;
inline constexpr unsigned warp_threads = 32;

template <unsigned Threads, class Sites>
__global__ void __launch_bounds__(Threads, resident_threads / Threads)
    wilson_kernel(const Runs<Threads> runs, const Sites apply) {
    runs(apply, blockIdx.x, {static_cast<int>(blockIdx.y), static_cast<int>(gridDim.y)});
}

/// Deals runs to the warps of a block. The block draws a hand of neighbouring runs at a time, so those share its L1
/// cache, and yet no warp waits for another to finish. The last draw of a launch leaves `drawn` zero.
struct Dealer {
    static constexpr unsigned hand = 2;  // On an H100, 1, 4 and 8 are all slower.
    static constexpr unsigned first_hands = resident_threads / warp_threads / hand;
    static constexpr unsigned taken_bits = 4;
    static_assert(hand + (resident_threads / warp_threads) < 1U << taken_bits);

    unsigned* drawn;
    unsigned hands;

    /// Each warp's first run is that of its own number, so a block starts with a hand that is used up.
    __device__ static void start() { state() = hand; }

    /// One lane of a warp calls it after each run.
    [[nodiscard]] __device__ unsigned next() const {
        for (;;) {
            const unsigned seen = atomicAdd(&state(), 1);
            const unsigned taken = seen % (1U << taken_bits);
            if (taken < hand) return ((seen >> taken_bits) * hand) + taken;
            if (taken == hand) {
                const unsigned fresh = (gridDim.x * first_hands) + atomicInc(drawn, hands - 1);
                atomicExch(&state(), fresh << taken_bits | 1U);
                return fresh * hand;
            }
            // Another warp is drawing.
            while (atomicOr(&state(), 0) >> taken_bits == seen >> taken_bits) {
            }
        }
    }

private:
    /// The number of the block's hand, above the count of the runs that have been asked of it.
    __device__ static unsigned& state() {
        __shared__ unsigned word;
        return word;
    }
};

/// A block for each run would spend a sixth of its life in the last-block step, and blocks with fixed shares would
/// drift apart and lose the cache. So blocks stay, and draw their work.
template <class Op, class Sites>
__global__ void __launch_bounds__(resident_threads, 1)
    wilson_norm_kernel(const sumac::ReduceArg<Op> arg, const Runs<warp_threads> runs, const Sites apply,
                       const Dealer dealer) {
    if (threadIdx.x == 0) Dealer::start();
    auto sum = arg.accumulator();  // an exact one, and so a barrier
#pragma unroll 1
    for (unsigned run = ((blockIdx.x * resident_threads) + threadIdx.x) / warp_threads; run < runs.count;) {
        sum.add(runs(apply, run));
        if (threadIdx.x % warp_threads == 0) run = dealer.next();
        run = __shfl_sync(~0U, run, 0);
    }
    arg.reduce(sum);
}

/// It launches kernels of its own, so the reducer's GPU must be the current one.
template <>
class WilsonSweep<sumac::Cuda> {
public:
    explicit WilsonSweep(sumac::Reducer<sumac::Cuda>& reducer) : reducer_{&reducer}, drawn_{reducer.backend(), 1} {
        int device = 0;
        require(cudaStreamGetDevice(reducer.backend().stream, &device));
        require(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device));
    }

    template <class Sites>
    void operator()(const Sites& apply) const {
        constexpr unsigned threads = 128;
        const Runs<threads> runs{apply.shape()};
        // Where the sites are too few to fill the GPU, blocks share out the fields too.
        const unsigned shares =
            std::clamp<unsigned>(multiprocessors_ * resident_threads / runs.sites, 1, apply.shape().fields);
        wilson_kernel<<<dim3{runs.count, shares}, threads, 0, reducer_->backend().stream>>>(runs, apply);
        require(cudaGetLastError());
    }

    template <class Sites, std::derived_from<WilsonNorm> Op = WilsonNorm, class... Into>
    auto with_norm(const Sites& apply, const Op& op = {}, Into... into) {
        const Runs<warp_threads> runs{apply.shape()};
        const Dealer dealer{drawn_.data(), ((runs.count - 1) / Dealer::hand) + 1};
        // A block keeps all the registers of its multiprocessor to the end, so the interior leaves a few to NCCL.
        const int spared = std::same_as<Sites, WilsonInterior<double>> ? multiprocessors_ / 16 : 0;
        const auto blocks =
            std::min<unsigned>(((dealer.hands - 1) / Dealer::first_hands) + 1, multiprocessors_ - spared);
        const auto start = [&](auto arg) {
            wilson_norm_kernel<<<blocks, resident_threads, arg.shared_bytes(), arg.stream()>>>(arg, runs, apply,
                                                                                               dealer);
        };
        return reducer_->launch(op, sumac::OneReduction{.blocks = blocks}, start, into...);
    }

private:
    static void require(cudaError_t status) {
        if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
    }

    sumac::Reducer<sumac::Cuda>* reducer_;
    sumac::Buffer<unsigned> drawn_;
    int multiprocessors_ = 0;
};

}  // namespace qcd
