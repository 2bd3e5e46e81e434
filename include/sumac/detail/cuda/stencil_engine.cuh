// Sweeps a stencil on the GPU in one launch, in which a block takes a few tiles, and a thread one patch of each.
//
// The tiles and each thread's walk depend on the shape and the kind of GPU alone, which fixes the order of a sum.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/engine.cuh>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/cuda/patch.cuh>
#include <sumac/detail/cuda/reduce_arg.cuh>

namespace sumac::detail {

/// The division of a grid into tiles, with the last axis running fastest both among them and within one.
template <class AnyStencil>
class Tiling {
    static constexpr int last = AnyStencil::rank - 1;
    static constexpr bool is_narrow = AnyStencil::rank == 2 && AnyStencil::radius == 1;
    static constexpr int rows = sizeof(typename AnyStencil::In) > 16 ? 1 : 2 << int{is_narrow};
    using Part = Patch<AnyStencil, rows>;

public:
    static constexpr unsigned threads = 256;

    /// Three blocks keep the memory busy. A spill costs far more than that gains, so only a light kernel is held to it.
    static constexpr int least_resident(ReductionCost cost) {
        const bool light = is_narrow && AnyStencil::touches_only_window && sizeof(typename AnyStencil::In) <= 8 &&
                           cost.value_bytes <= 24;
        return light ? 3 : 0;
    }

    Tiling(const AnyStencil& stencil, std::int64_t multiprocessors, ReductionCost cost)
        : aligned_{Part::is_aligned(stencil)} {
        const auto patches = [&](int k) {
            return static_cast<int>(pieces_of(stencil.axes[k].extent, Part::extent(k)));
        };
        int bits_left = std::countr_zero(threads);
        for (int k = last; k >= 0; --k) {
            for (; bits_left > 0 && 1 << bits_[k] < patches(k); --bits_left) ++bits_[k];
        }
        bits_[last] += bits_left;
        for (int k = 0; k <= last; ++k) {
            counts_[k] = stencil.sites() == 0 ? 0 : cuda::ceil_div(patches(k), 1 << bits_[k]);
            if (counts_[k] > 1) divisors_[k] = Divisor{counts_[k]};
            tiles_ *= counts_[k];
        }
        // Short-lived blocks pass through memory in order, which is fastest, but each adds to the last-block step.
        const std::int64_t most_steps = AnyStencil::rank == 2 ? 5 + (cost.exact ? 7 : 0) : 4;
        const std::int64_t most_blocks = cost.value_bytes == 0 ? INT32_MAX : 1 << 20;
        const std::int64_t steps =
            cost.value_bytes == 0 ? 1 : std::min((tiles_ / (32 * multiprocessors)) + 1, most_steps);
        steps_ = static_cast<int>(std::max(steps, (tiles_ / most_blocks) + 1));
    }

    [[nodiscard]] bool is_empty() const { return tiles_ == 0; }
    [[nodiscard]] std::int64_t blocks() const { return pieces_of(tiles_, steps_); }

    /// A stencil that loads packs has a second kernel, for misaligned rows. One kernel with both ways would spill.
    template <class Choose>
    [[nodiscard]] auto kernel(const Choose& choose) const {
        if constexpr (Part::is_copied() && Part::width > 1) {
            if (!aligned_) return choose(std::false_type{});
        }
        return choose(std::true_type{});
    }

    /// Returns what this thread's windows have recorded.
    template <bool Packed, class Sink>
    __device__ BadOffset walk(const AnyStencil& stencil, unsigned blocks, Sink& sink) const {
        BadOffset bad;
        // Every address depends on this, so no load moves above the kernel's wait for earlier work.
        unsigned thread = threadIdx.x;
        asm volatile("" : "+r"(thread));
        // With more axes, a block's tiles are neighbours, and its L1 cache has what they share.
        constexpr bool consecutive = AnyStencil::rank > 2;
        const std::int64_t first = consecutive ? std::int64_t{blockIdx.x} * steps_ : blockIdx.x;
        const std::int64_t end = consecutive ? ::min(first + steps_, tiles_) : tiles_;
#pragma unroll 1
        for (std::int64_t tile = first; tile < end; tile += consecutive ? 1 : blocks) {
            Patch<AnyStencil, rows, Packed>{stencil, origin_in(tile, thread), aligned_, bad}.sweep(sink);
        }
        return bad;
    }

private:
    [[nodiscard]] __device__ Site<AnyStencil::rank> origin_in(std::int64_t tile, unsigned thread) const {
        Site<AnyStencil::rank> origin;
        unrolled<AnyStencil::rank>([&](int from_last) {
            const int k = last - from_last;
            std::int64_t outer = 0;
            if (k != 0) outer = counts_[k] == 1 ? tile : divisors_[k].into(tile);
            const auto place = static_cast<unsigned>(tile - (outer * counts_[k]));
            origin[k] = static_cast<int>((place << bits_[k]) + (thread & ((1U << bits_[k]) - 1))) * Part::extent(k);
            thread >>= bits_[k];
            tile = outer;
        });
        return origin;
    }

    std::int64_t tiles_ = 1;
    Divisor divisors_[AnyStencil::rank];
    int counts_[AnyStencil::rank] = {};
    int bits_[AnyStencil::rank] = {};  // the logarithm of a tile's patches along each axis
    int steps_ = 1;                    // the most tiles of a block
    bool aligned_;
};

/// Each report is a store to host memory, so the threads of a warp that have one leave it to the first.
__device__ inline bool is_reporter(const BadOffset& bad) {
    return bad.happened() && threadIdx.x % warpSize == __ffs(static_cast<int>(__activemask())) - 1;
}

template <class Op, class AnyStencil, bool Packed>
__global__ void __launch_bounds__(Tiling<AnyStencil>::threads, Tiling<AnyStencil>::least_resident(cost_of<Op>))
    reduce_stencil_kernel(const ReduceArg<Op> arg, const __grid_constant__ Tiling<AnyStencil> tiling,
                          const __grid_constant__ AnyStencil stencil) {
    const CudaBlock<Tiling<AnyStencil>::threads> block;
    wait_for_dependencies();
    auto terms = arg.accumulator(block);
    const BadOffset bad = tiling.template walk<Packed>(stencil, arg.blocks(), terms);
    if (is_reporter(bad)) arg.report_bad_input(bad.figure());
    arg.reduce(terms, block);
}

template <class AnyStencil, bool Packed>
__global__ void __launch_bounds__(Tiling<AnyStencil>::threads, Tiling<AnyStencil>::least_resident({}))
    sweep_stencil_kernel(const __grid_constant__ Tiling<AnyStencil> tiling, const __grid_constant__ AnyStencil stencil,
                         const FaultLog log) {
    const Discard sink;
    wait_for_dependencies();
    const BadOffset bad = tiling.template walk<Packed>(stencil, gridDim.x, sink);
    if (is_reporter(bad)) log.write(1, Fault::bad_input, bad.figure());
}

template <class Op, class AnyStencil>
FutureHandle reduce_stencil(CudaContext& context, const char* call, const Op& op, const AnyStencil& stencil,
                            const Delivery& delivery) {
    const Tiling<AnyStencil> tiling{stencil, context.multiprocessors(), cost_of<Op>};
    const auto kernel = [](auto packed) { return &reduce_stencil_kernel<Op, AnyStencil, decltype(packed)::value>; };
    return launch_reduction(context, call, op, delivery, {true, {BadOffset::message}}, tiling.kernel(kernel),
                            {.blocks = tiling.blocks(),
                             .threads = Tiling<AnyStencil>::threads,
                             .dependent_launch = AnyStencil::touches_only_window},
                            tiling, stencil);
}

/// `fallible` is for a caller's functor, which may read outside its window.
template <class AnyStencil>
void sweep_stencil(CudaContext& context, const char* call, const AnyStencil& stencil, bool fallible = false) {
    const Tiling<AnyStencil> tiling{stencil, context.multiprocessors(), {}};
    if (tiling.is_empty()) return;
    const auto kernel = [](auto packed) { return &sweep_stencil_kernel<AnyStencil, decltype(packed)::value>; };
    context.start(call, tiling.kernel(kernel),
                  {.blocks = tiling.blocks(),
                   .threads = Tiling<AnyStencil>::threads,
                   .dependent_launch = AnyStencil::touches_only_window},
                  tiling, stencil, fallible ? context.queue().window_log(call, {BadOffset::message}) : FaultLog{});
}

}  // namespace sumac::detail
