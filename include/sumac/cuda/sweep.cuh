// Deals the indices of a functor out to the threads of a grid.
//
// The grid and each thread's walk depend on the count and the kind of GPU alone, which fixes the order of a sum.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <cuda/std/array>

#include <sumac/accumulate/arithmetic.hpp>
#include <sumac/accumulate/elementwise.hpp>

namespace sumac::detail {

/// The sweep of any functor: one index for each thread until the GPU is full, then strides of the whole grid.
template <class Functor>
struct Sweep {
    static constexpr int threads = 256;
    static constexpr int blocks_per_multiprocessor = 8;
    static constexpr int depth = 4;  // indices in flight in one thread

    static std::int64_t blocks(std::int64_t n, std::int64_t multiprocessors) {
        return std::min(((n - 1) / threads) + 1, multiprocessors * blocks_per_multiprocessor);
    }

    /// Calls `sink.add(functor(i))` for this thread's indices.
    template <class Sink>
    __device__ static void walk(std::int64_t n, const Functor& functor, Sink& sink) {
        const std::int64_t stride = std::int64_t{gridDim.x} * threads;
        std::int64_t i = (std::int64_t{blockIdx.x} * threads) + threadIdx.x;
#pragma unroll 1
        for (; n - i > (depth - 1) * stride; i += depth * stride) {
            for (int step = 0; step < depth; ++step) sink.add(functor(i + (step * stride)));
        }
#pragma unroll 1
        for (; i < n; i += stride) sink.add(functor(i));
    }
};

/// The sweep of arrays, in packs of 16 bytes. Packs count from the first element, not from an aligned address, so
/// alignment changes the width of the loads and never the result.
template <class Term, class T, std::size_t Inputs>
struct Sweep<Elementwise<Term, T, Inputs>> {
    static constexpr int threads = 256;
    static constexpr int blocks_per_multiprocessor = 4;
    static constexpr int depth = 4;  // packs of each input in flight in one thread

    using Functor = Elementwise<Term, T, Inputs>;
    static constexpr int width = sizeof(uint4) / sizeof(T);
    static constexpr std::int64_t tile = std::int64_t{threads} * depth;
    using Pack = cuda::std::array<T, width>;

    static std::int64_t blocks(std::int64_t n, std::int64_t multiprocessors) {
        return std::min(((n - 1) / (tile * width)) + 1, multiprocessors * blocks_per_multiprocessor);
    }

    template <class Sink>
    __device__ static void walk(std::int64_t n, const Functor& functor, Sink& sink) {
        std::uintptr_t addresses = 0;
        for (const T* input : functor.inputs) addresses |= reinterpret_cast<std::uintptr_t>(input);
        if (addresses % sizeof(uint4) == 0) {
            walk_packs<uint4>(n / width, functor, sink);
        } else {
            walk_packs<cuda::std::array<std::conditional_t<alignof(T) == 4, std::uint32_t, std::uint64_t>, sizeof(uint4) / alignof(T)>>(n / width, functor, sink);
        }
        if (blockIdx.x == 0 && threadIdx.x < n % width) sink.add(functor(n - (n % width) + threadIdx.x));
    }

private:
    template <class Load, class Sink>
    __device__ static void walk_packs(std::int64_t packs, const Functor& functor, Sink& sink) {
#pragma unroll 1
        for (std::int64_t first = (blockIdx.x * tile) + threadIdx.x; first < packs; first += gridDim.x * tile) {
            Load loaded[depth][Inputs];
#pragma unroll
            for (int step = 0; step < depth; ++step) {
                if (first + (step * threads) >= packs) continue;
                for (std::size_t input = 0; input < Inputs; ++input) {
                    loaded[step][input] = reinterpret_cast<const Load*>(functor.inputs[input])[first + (step * threads)];
                }
            }
#pragma unroll
            for (int step = 0; step < depth; ++step) {
                if (first + (step * threads) >= packs) continue;
                for (int i = 0; i < width; ++i) {
                    sink.add(functor.apply([&](std::size_t input) { return detail::bit_cast<Pack>(loaded[step][input])[i]; }));
                }
            }
        }
    }
};

}  // namespace sumac::detail
