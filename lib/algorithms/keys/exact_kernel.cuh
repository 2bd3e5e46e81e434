// The kernels for few keys, in which each value goes straight to its key's superaccumulator, in any order.
//
// Atomics in device memory are slow, and many on one limb would serialise. So each block also has a cache of limbs in
// shared memory, whose entries go to the first limbs that ask. Those are most likely the common ones.
#pragma once

#include <cstdint>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/ops/extrema.hpp>
#include <sumac/detail/runtime/finisher.hpp>

#include "algorithms/keys/keys.hpp"

namespace sumac::detail::few_keys {

inline constexpr unsigned threads = 1024;
inline constexpr std::uint32_t unclaimed = UINT32_MAX;
/// The sums that a block rounds at once, one in each warp. More are rounded sooner by the blocks of a second launch.
inline constexpr std::uint32_t batch = threads / 32;
inline constexpr int depth = 4;

using Block = CudaBlock<threads>;

/// Rounds and delivers share `share` of `shares` of the totals, and leaves those zero.
__device__ inline void finish_sums(const WideWriter& writer, std::uint32_t sums, unsigned share, unsigned shares) {
    const Block block;
    const KeyedSum op;

    for (std::uint32_t first = share * batch; first < sums; first += shares * batch) {
        const auto finisher =
            device_finisher<batch>(block, op, writer, writer.params, first, first, ::min(sums - first, batch));
        Nothing rest;
        finisher.round_sums();
        Block::wait();
        finisher.deliver(rest);
        Block::wait();
    }
    writer.close(Block{});
}

template <class T>
__global__ void __launch_bounds__(threads)
    finish_kernel(const __grid_constant__ WideWriter writer, const Keyed<T> keyed) {
    wait_for_dependencies();
    finish_sums(writer, keyed.sums, blockIdx.x, gridDim.x);
}

/// An entry holds the two digits of the amounts for one limb of one sum, since only 32-bit atomics are fast here.
struct LimbCache {
    static constexpr std::uint32_t pairs = 1792;  // a value has two amounts, whose limbs are two apart
    static constexpr std::uint32_t entries = 2 * pairs;

    std::uint32_t owners[entries];
    int digits[2][entries];

    __device__ void clear() {
        for (unsigned entry = threadIdx.x; entry < entries; entry += threads) {
            owners[entry] = unclaimed;
            digits[0][entry] = digits[1][entry] = 0;
        }
    }

    /// `copy` is the sum's number, or one of several that it has to itself.
    __device__ void add(GridSuperaccumulator totals, std::uint32_t sum, std::uint32_t copy, int k, Limb amount) {
        // Up to `pairs` sums never collide at one limb. Each block pairs off the rest differently.
        const std::uint32_t scatter = (k * 0x9e37'79b9U >> 16U) + (copy / pairs * ((2 * blockIdx.x) + 1));
        const std::uint32_t entry = ((copy + scatter) % pairs) + (k / 2 % 2 * pairs);
        const std::uint32_t limb = (sum * limb_count) + k;
        if (const std::uint32_t owner = atomicCAS(&owners[entry], unclaimed, limb);
            owner != unclaimed && owner != limb) {
            totals.skip(sum).add_carrying(k, amount);
            return;
        }
        const int before[] = {atomicAdd(&digits[0][entry], static_cast<int>(digit_of(amount))),
                              atomicAdd(&digits[1][entry], static_cast<int>(carry_of(amount)))};
        // All the block's threads together add only 2^28 before they check.
        if ((::abs(before[0]) | ::abs(before[1])) >= 1 << 30) [[unlikely]]
            flush(totals, entry, limb);
    }

    __device__ void flush(GridSuperaccumulator totals, unsigned entry, std::uint32_t limb) {
        for (int i = 0; i < 2; ++i) {
            if (const int digit = atomicExch(&digits[i][entry], 0); digit != 0) {
                totals.skip(limb / limb_count).add_carrying(static_cast<int>(limb % limb_count) + i, digit);
            }
        }
    }
};

template <class T>
__global__ void __launch_bounds__(threads) key_kernel(const __grid_constant__ WideWriter writer, const Keyed<T> keyed) {
    __shared__ LimbCache cache;
    cache.clear();
    __syncthreads();

    const GridSuperaccumulator totals{writer.params.sums};
    const auto sums = static_cast<std::uint32_t>(keyed.sums);
    // With few sums, each has several copies, so that the lanes of a warp do not collide.
    const std::uint32_t copies = ::max(::min(LimbCache::pairs / 4 / sums, 32U), 1U);
    const std::uint32_t my_copy = threadIdx.x % copies;
    const int shift = keyed.parts - 1;
    const std::int64_t reals = keyed.n * keyed.parts;
    // A block takes consecutive values, so that sorted keys give it few sums.
    const std::int64_t length = ((reals / gridDim.x / threads) + 1) * threads;
    const std::int64_t end = ::min((blockIdx.x + 1) * length, reals);
    std::int64_t bad = INT64_MAX;
#pragma unroll 1
    for (std::int64_t first = (blockIdx.x * length) + threadIdx.x; first < end;
         first += std::int64_t{depth} * threads) {
        std::int64_t keys[depth];
        T values[depth];
        for (int step = 0; step < depth; ++step) {
            const std::int64_t i = ::min(first + (std::int64_t{step} * threads), end - 1);
            keys[step] = keyed.keys[i >> shift];
            values[step] = keyed.values[i];
        }
#pragma unroll
        for (int step = 0; step < depth; ++step) {
            const std::int64_t i = first + (std::int64_t{step} * threads);
            const std::uint64_t sum = keyed.sum_of(keys[step], i);
            if (i >= end) break;
            if (!keyed.is_valid(keys[step])) {
                bad = ::min(bad, i >> shift);
            } else if (sum < sums) {
                LimbSplitter{[&](int k, Limb amount) {
                    cache.add(totals, sum, (sum * copies) + my_copy, k, amount);
                }}.add(widen(values[step]));
            }
        }
    }
    if (Block::count(bad != INT64_MAX) != 0) [[unlikely]] {
        Block::reduce(Min<std::int64_t>{}, bad, threads);
        if (threadIdx.x == 0) report(writer.params, Fault::bad_input, reported_place(bad));
    }

    for (unsigned entry = threadIdx.x; entry < LimbCache::entries; entry += threads) {
        cache.flush(totals, entry, cache.owners[entry]);
    }
    if (sums <= batch &&
        is_last_block(Block{}, writer.params.counters[writer_counters], writer.params.tag, gridDim.x)) {
        finish_sums(writer, sums, 0, 1);
    }
}

}  // namespace sumac::detail::few_keys
