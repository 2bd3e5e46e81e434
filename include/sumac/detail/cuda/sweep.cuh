// Distributes the indices of a functor over the threads of a grid.
//
// The grid and each thread's walk depend on the count and the kind of GPU alone, which fixes the order of a sum.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <cuda/std/array>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/cuda/accumulator.cuh>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/detail/ops/elementwise.hpp>

namespace sumac::detail {

/// As many of `blocks` blocks of `threads` as one multiprocessor holds. A launch bound that asks for more is dropped,
/// with a warning. It is for those bounds alone, since the host never knows the architecture.
constexpr int resident_blocks(int blocks, int threads) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 750 || __CUDA_ARCH__ == 800 || \
    (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1010) || __CUDA_ARCH__ == 1030
    constexpr int most_threads = 2048;
#elif __CUDA_ARCH__ == 750
    constexpr int most_threads = 1024;
#else
    constexpr int most_threads = 1536;
#endif
    return blocks * threads <= most_threads ? blocks : most_threads / threads;
}

/// What a reduction costs each block, by which the grid is sized.
struct ReductionCost {
    std::size_t value_bytes;  // 0 for a loop with no result
    bool exact;

    /// Whether it is a reduction whose value is one word.
    [[nodiscard]] constexpr bool is_light() const {
        return !exact && value_bytes != 0 && value_bytes <= sizeof(double);
    }
};

/// Gives a sink the terms `term(0)`, `term(1)`, ... in that order.
struct TermGroup {
    template <int Count, class Sink, class Term>
    __device__ static void add(Sink& sink, const Term& term) {
        for (int i = 0; i < Count; ++i) sink.add(term(i));
    }

    /// Exact sums branch after each `add`, and no load moves above that. So they take small terms all at once.
    template <int Count, HasExactSums Op, class Term>
        requires(sizeof(std::invoke_result_t<Term, int>) <= 64)
    __device__ static void add(Accumulator<Op>& sink, const Term& term) {
        [&]<int... Nth>(std::integer_sequence<int, Nth...> /*indices*/) {
            sink.add_together(term(Nth)...);
        }(std::make_integer_sequence<int, Count>{});
    }
};

/// The sweep of any functor: one index for each thread until the GPU is full, then strides of the whole grid.
template <class Functor, bool Light = false>
struct Sweep {
    static constexpr int threads = 256;
    static constexpr int blocks_per_multiprocessor = 8;
    static constexpr int depth = 4;                  // indices in flight in one thread
    static constexpr bool dependent_launch = false;  // the compiler may hoist a functor's read-only loads above a wait
    static constexpr int together = depth;           // the most terms in one `TermGroup`

    /// The functor may need every register. Unless it is told so, the compiler saves a few by sinking loads below
    /// the atomics of exact sums.
    static constexpr int least_resident(ReductionCost cost) { return cost.exact ? 1 : 0; }

    static std::int64_t grid(std::int64_t n, std::int64_t multiprocessors, ReductionCost cost) {
        // With exact sums only half as many are sure to be resident.
        return std::min(pieces_of(n, threads), multiprocessors * blocks_per_multiprocessor / (cost.exact ? 2 : 1));
    }

    /// Calls `sink.add(functor(i))` for this thread's indices.
    template <class Sink>
    __device__ static void walk(std::int64_t n, unsigned blocks, const Functor& functor, Sink& sink) {
        const std::int64_t stride = std::int64_t{blocks} * threads;
        std::int64_t i = (std::int64_t{blockIdx.x} * threads) + threadIdx.x;
#pragma unroll 1
        for (; n - i > (depth - 1) * stride; i += depth * stride) {
            TermGroup::add<depth>(sink, [&](int step) { return functor(i + (step * stride)); });
        }
#pragma unroll 1
        for (; i < n; i += stride) sink.add(functor(i));
    }
};

/// The sweep of arrays, in packs of 16 bytes. Packs count from the first element, not from an aligned address, so
/// alignment changes the width of the loads and never the result.
template <class Term, class T, std::size_t Inputs, std::size_t Outputs, bool Light>
struct Sweep<Elementwise<Term, T, Inputs, Outputs>, Light> {
    static constexpr bool many_arrays = Inputs > 2 || Outputs > 0;
    static constexpr std::int64_t tile = Inputs <= 2 ? 1024 : 512;  // packs that a block takes at a time
    static constexpr int threads = Inputs == 1 || (Light && !many_arrays) ? 256 : 512;
    static constexpr int full_blocks = Inputs == 1 ? 8 : 4;  // on a multiprocessor, to keep the memory busy
    static constexpr int depth = tile / threads;             // packs of each input in flight in one thread
    static constexpr bool dependent_launch = true;

    using Functor = Elementwise<Term, T, Inputs, Outputs>;
    static constexpr int width = sizeof(uint4) / sizeof(T);
    static constexpr int together = width;

    /// The blocks that must fit one multiprocessor, which sets the compiler's budget of registers. Exact sums get
    /// twice as many: with fewer, it sinks loads below the atomics.
    static constexpr int least_resident(ReductionCost cost) {
        if (cost.exact || many_arrays) return 1024 / threads;
        return Light ? full_blocks : 0;
    }

    static std::int64_t grid(std::int64_t n, std::int64_t multiprocessors, ReductionCost cost) {
        // Each block lengthens the last-block step. Only vectors too long for the L2 cache are worth a full GPU.
        const std::int64_t tiles = pieces_of(n, tile * width);
        if (cost.value_bytes == 0) return std::min<std::int64_t>(tiles, INT32_MAX);
        // Long vectors are written a little faster by many short-lived blocks.
        if (Outputs > 0 && !cost.exact && tiles >= 64 * multiprocessors) return 16 * multiprocessors;
        if (cost.exact || many_arrays) return std::min(tiles, multiprocessors * least_resident(cost));
        const std::int64_t full = multiprocessors * full_blocks;
        // A larger value takes more registers, so not all of a full grid is resident. Thrice that gives whole waves.
        if (cost.value_bytes > sizeof(double) && tiles >= 24 * full) return 3 * full;
        return tiles >= 8 * full ? full : std::min(tiles, full / 2);
    }

    template <class Sink>
    __device__ static void walk(std::int64_t n, unsigned blocks, const Functor& given, Sink& sink) {
        std::uintptr_t addresses = 0;
        for (const T* array : given.arrays) addresses |= reinterpret_cast<std::uintptr_t>(array);
        wait_for_dependencies();
        const auto& functor = prepared(given);
        const std::int64_t packs = static_cast<std::uint64_t>(n) / width;
        if (addresses % sizeof(uint4) == 0) [[likely]] {
            walk_packs<sizeof(uint4)>(packs, blocks, functor, sink);
        } else {
            walk_packs<alignof(T)>(packs, blocks, functor, sink);
        }
        if (n % width != 0 && blockIdx.x == 0 && threadIdx.x < n % width)
            sink.add(functor((packs * width) + threadIdx.x));
    }

private:
    template <std::size_t Alignment, class Prepared, class Sink>
    __device__ static void walk_packs(std::int64_t packs, unsigned blocks, const Prepared& functor, Sink& sink) {
        using Pack = cuda::std::array<T, width>;
#pragma unroll 1
        for (std::int64_t next = (blockIdx.x * tile) + threadIdx.x; next < packs;) {
            const std::int64_t first = next;
            const int left = static_cast<int>(packs - first < tile ? packs - first : tile);
            // Pinned here, so that the first, slow read of `blocks` overlaps the loads.
            next += blocks * tile;
            asm volatile("" : "+l"(next));
            uint4 loaded[depth][Inputs];
#pragma unroll
            for (int step = 0; step < depth; ++step) {
                for (std::size_t input = 0; input < Inputs; ++input) {
                    const T* const address = functor.input(input) + ((first + (std::int64_t{step} * threads)) * width);
                    loaded[step][input] = load_pack<Alignment>(address, step == 0 || step * threads < left);
                }
            }
#pragma unroll
            for (int step = 0; step < depth; ++step) {
                if (step != 0 && step * threads >= left) continue;
                Pack written[Outputs + 1];
                TermGroup::add<width>(sink, [&](int i) {
                    return functor.apply([&](std::size_t k) { return detail::bit_cast<Pack>(loaded[step][k])[i]; },
                                         [&](std::size_t k) -> T& { return written[k][i]; });
                });
                for (std::size_t k = 0; k != Outputs; ++k) {
                    store_pack<Alignment>(functor.output(k) + ((first + (std::int64_t{step} * threads)) * width),
                                          written[k]);
                }
            }
        }
    }
};

}  // namespace sumac::detail
