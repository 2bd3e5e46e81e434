// Sweeps a stencil on the GPU in one launch. A block takes tiles, in which each thread has one patch.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <sumac/cuda/context.hpp>
#include <sumac/cuda/engine.cuh>
#include <sumac/cuda/pack.cuh>
#include <sumac/cuda/patch.cuh>
#include <sumac/cuda/reduce_arg.cuh>
#include <sumac/divisor.hpp>

namespace sumac::detail {

/// Changing these changes the bits of inexact sums.
template <class Swept>
struct StencilTuning {
    static constexpr int threads = 256;
    static constexpr int resident = 0;
    static constexpr int rows = sizeof(typename Swept::In) > 16 ? 1 : 4 / Swept::radius;
    static constexpr int along_row = 256;  // the threads of a tile that the last axis has first call on
    static constexpr int blocks_per_multiprocessor = 32;
    static constexpr int run = 1;
};

/// The cut of a grid into tiles, with the last axis running fastest both among them and within one.
template <class Swept, class Tuning>
class Tiling {
    static constexpr int last = Swept::rank - 1;
    using Part = Patch<Swept, Tuning::rows>;

public:
    explicit Tiling(const Swept& stencil) : aligned_{Part::is_aligned(stencil)} {
        const auto patches = [&](int k) { return ((stencil.axes[k].extent - 1) / Part::extent(k)) + 1; };
        int bits_left = std::countr_zero(unsigned{Tuning::threads});
        const auto widen = [&](int k, int most) {
            for (; bits_left > 0 && 1 << bits_[k] < most; --bits_left) ++bits_[k];
        };
        // The L1 cache serves the neighbours within a tile, and what the other axes cannot use goes to the last.
        widen(last, std::min(patches(last), int{Tuning::along_row}));
        for (int k = last - 1; k >= 0; --k) widen(k, patches(k));
        widen(last, Tuning::threads);
        for (int k = 0; k <= last; ++k) {
            counts_[k] = stencil.sites() == 0 ? 0 : ((patches(k) - 1) >> bits_[k]) + 1;
            if (counts_[k] > 1) divisors_[k] = Divisor{counts_[k]};
            tiles_ *= counts_[k];
        }
    }

    [[nodiscard]] std::int64_t tiles() const { return tiles_; }

    template <class Sink>
    __device__ void walk(const Swept& stencil, unsigned blocks, Sink& sink) const {
        wait_for_earlier_work();
        // Every address depends on this, so no load moves above the wait.
        unsigned thread = threadIdx.x;
        asm volatile("" : "+r"(thread));
#pragma unroll 1
        for (std::int64_t first = std::int64_t{blockIdx.x} * run; first < tiles_; first += std::int64_t{blocks} * run) {
#pragma unroll 1
            for (std::int64_t tile = first; tile < ::min(first + run, tiles_); ++tile)
            Part{stencil, origin_in(tile, thread), aligned_}.sweep(sink);
        }
    }
    int run = Tuning::run;

private:
    [[nodiscard]] __device__ Site<Swept::rank> origin_in(std::int64_t tile, unsigned thread) const {
        Site<Swept::rank> origin;
#pragma unroll
        for (int k = last; k >= 0; --k) {
            const std::int64_t outer = k == 0 ? 0 : (counts_[k] == 1 ? tile : divisors_[k].into(tile));
            const auto place = static_cast<unsigned>(tile - (outer * counts_[k]));
            origin[k] = static_cast<int>((place << bits_[k]) + (thread & ((1U << bits_[k]) - 1))) * Part::extent(k);
            thread >>= bits_[k];
            tile = outer;
        }
        return origin;
    }

    std::int64_t tiles_ = 1;
    Divisor divisors_[Swept::rank];
    int counts_[Swept::rank] = {};
    int bits_[Swept::rank] = {};  // the logarithm of a tile's patches along each axis
    bool aligned_;
};

template <class Op, class Swept, class Tuning>
__global__ void __launch_bounds__(Tuning::threads, Tuning::resident)
    reduce_stencil_kernel(const ReduceArg<Op> arg, const __grid_constant__ Tiling<Swept, Tuning> tiling,
                          const __grid_constant__ Swept stencil) {
    const CudaBlock<Tuning::threads> block;
    auto terms = arg.accumulator(block);
    tiling.walk(stencil, arg.blocks(), terms);
    arg.reduce(terms, block);
}

template <class Swept, class Tuning>
__global__ void __launch_bounds__(Tuning::threads, Tuning::resident)
    sweep_stencil_kernel(const __grid_constant__ Tiling<Swept, Tuning> tiling, const __grid_constant__ Swept stencil) {
    const Discard sink;
    tiling.walk(stencil, gridDim.x, sink);
}

template <class Op, class Swept, class Tuning = StencilTuning<Swept>>
Ticket reduce_stencil(CudaContext& context, const char* call, const Op& op, const Swept& stencil,
                      const Destination& destination) {
    const Tiling<Swept, Tuning> tiling{stencil};
    const std::int64_t blocks = std::clamp<std::int64_t>((tiling.tiles() + tiling.run - 1) / tiling.run, 1,
                                                         context.multiprocessors() * Tuning::blocks_per_multiprocessor);
    return launch_own(context, call, op, destination,
                      {.function = reinterpret_cast<const void*>(&reduce_stencil_kernel<Op, Swept, Tuning>),
                       .blocks = blocks,
                       .threads = Tuning::threads,
                       .waits_itself = Swept::pure},
                      tiling, stencil);
}

template <class Swept, class Tuning = StencilTuning<Swept>>
void sweep_stencil(CudaContext& context, const char* call, const Swept& stencil) {
    const Tiling<Swept, Tuning> tiling{stencil};
    if (tiling.tiles() == 0) return;
    start_own(context, call,
              {.function = reinterpret_cast<const void*>(&sweep_stencil_kernel<Swept, Tuning>),
               .blocks = std::min<std::int64_t>((tiling.tiles() + tiling.run - 1) / tiling.run, INT32_MAX),
               .threads = Tuning::threads,
               .waits_itself = Swept::pure},
              tiling, stencil);
}

}  // namespace sumac::detail
