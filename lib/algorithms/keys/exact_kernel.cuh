// The kernels for few keys, in which each value goes straight to its key's superaccumulator, in any order.
//
// Atomics in device memory are slow, and many on one limb would serialise. So each block first adds what it can to a
// table in shared memory.
#pragma once

#include <cstdint>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/ops/extrema.hpp>
#include <sumac/detail/runtime/finisher.hpp>

#include "algorithms/keys/keys.hpp"
#include "algorithms/keys/word_table.cuh"
#include "algorithms/many/load_if.cuh"

namespace sumac::detail::few_keys {

inline constexpr unsigned threads = 1024;
/// The sums that a block rounds at once, one in each warp. More are rounded sooner by the blocks of a second launch.
inline constexpr std::uint32_t batch = threads / 32;
inline constexpr int depth = 4;
inline constexpr unsigned marks = 1021;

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

template <class Terms>
__global__ void __launch_bounds__(threads)
    finish_kernel(const __grid_constant__ WideWriter writer, const __grid_constant__ Keyed<Terms> keyed) {
    wait_for_dependencies();
    finish_sums(writer, keyed.sums, blockIdx.x, gridDim.x);
}

/// A hash set of the infinities and NaNs that the block has added, by sum and kind. A repeat then needs no slow atomic.
__device__ inline auto& marked() {
    __shared__ std::uint32_t hashed[marks];
    return hashed;
}

/// Adds a value that the table does not take to its superaccumulator.
__device__ inline void add_directly(GridSuperaccumulator totals, std::uint32_t sum, double x) {
    if (!is_finite(x)) {
        const std::uint32_t mark = (3 * sum) + (is_nan(x) ? 1 : 2 + int{x > 0});
        if (atomicExch(&marked()[mark % marks], mark) == mark) return;
    }
    LimbSplitter{[&](int k, Limb amount) { totals.skip(sum).add_carrying(k, amount); }}.add(x);
}

/// `items[step]`, which leaves them in registers.
template <class T>
__device__ T pick(const T (&items)[depth], int step) {
    T item = items[0];
#pragma unroll
    for (int k = 1; k < depth; ++k) item = k == step ? items[k] : item;
    return item;
}

/// The window for the reals from `begin` up to `end`, from a sample that has the first and the last.
template <class Terms>
__device__ TableWindow choose_window(const Keyed<Terms>& keyed, std::int64_t begin, std::int64_t end) {
    const int shift = keyed.parts - 1;
    Sample sample;
    if (begin < end) {
        const std::int64_t i = begin + ((end - 1 - begin) * threadIdx.x / (threads - 1));
        const std::uint64_t sum = keyed.sum_of(keyed.key(i >> shift), i);
        const double x = widen(keyed.value(i));
        if (sum < static_cast<std::uint64_t>(keyed.sums)) sample = Sample::of(static_cast<int>(sum >> shift), x);
    }
    Block::reduce(Sample{}, sample, threads);
    Block::wait();
    TableWindow window{};
    if (threadIdx.x == 0) {
        window = TableWindow::around(sample, static_cast<int>(keyed.sums >> shift), keyed.parts,
                                     static_cast<int>(dynamic_shared_bytes() / sizeof(std::uint32_t)));
    }
    Block::broadcast(window);
    return window;
}

/// Adds a thread's next `depth` reals from `first` on, and lowers `bad` to the place of any bad key. The table starts
/// at `first_key`. Sections have no `all_keys`.
template <class Terms, class Key>
__device__ void add_batch(const Keyed<Terms>& keyed, const Key* all_keys, std::int64_t first, std::int64_t end,
                          const WordTable& table, std::uint64_t first_key, GridSuperaccumulator totals,
                          std::int64_t& bad) {
    const int shift = keyed.parts - 1;
    const auto left = static_cast<unsigned>(::min(end - first, std::int64_t{depth} * threads));
    // A step past the end has the key 0 and the value 0.
    Key keys[depth];
    typename Terms::Value values[depth];
#pragma unroll
    for (unsigned step = 0; step < depth; ++step) {
        const bool exists = step * threads < left;
        if constexpr (InSections<Terms>) {
            const std::int64_t real = exists ? first + (std::int64_t{step} * threads) : first;
            const double value = keyed.value(real);
            const Key key = keyed.key(real >> shift);
            keys[step] = exists ? key : 0;
            values[step] = exists ? value : 0;
        } else {
            keys[step] = load_if<Key>(exists, all_keys + (first >> shift) + (step * threads >> shift));
            values[step] = load_if<typename Terms::Value>(exists, keyed.values + first + (step * threads));
        }
    }
    unsigned missed = 0;
#pragma unroll
    for (unsigned step = 0; step < depth; ++step)
        missed |= table.add(std::int64_t{keys[step]} - first_key, widen(values[step])) ? 0 : 1U << step;
    while (missed != 0) [[unlikely]] {
        const int step = __ffs(static_cast<int>(missed)) - 1;
        missed &= missed - 1;
        const std::int64_t i = first + (std::int64_t{step} * threads);
        const std::int64_t key = pick(keys, step);
        if (!keyed.is_valid(key)) {
            bad = ::min(bad, i >> shift);
        } else if (const std::uint64_t sum = keyed.sum_of(key, i); sum < static_cast<std::uint64_t>(keyed.sums)) {
            add_directly(totals, sum, widen(pick(values, step)));
        }
    }
}

template <class Terms>
__global__ void __launch_bounds__(threads)
    key_kernel(const __grid_constant__ WideWriter writer, const __grid_constant__ Keyed<Terms> keyed) {
    const std::int64_t reals = keyed.n * keyed.parts;
    // A block takes consecutive values, so that sorted keys give it few sums.
    const std::int64_t length = ((reals / gridDim.x / threads) + 1) * threads;
    const std::int64_t begin = blockIdx.x * length;
    const std::int64_t end = ::min(begin + length, reals);

    const GridSuperaccumulator totals{writer.params.sums};
    const TableWindow window = choose_window(keyed, begin, end);
    const WordTable table{window, totals, keyed.parts};
    if (threadIdx.x < marks) marked()[threadIdx.x] = 0;
    table.clear();
    __syncthreads();

    const std::uint64_t first_key = (keyed.first >> (keyed.parts - 1)) + window.first_key;
    std::int64_t bad = INT64_MAX;
    const auto add_all = [&](const auto* all_keys) {
#pragma unroll 1
        for (std::int64_t first = begin + threadIdx.x; first < end; first += std::int64_t{depth} * threads)
            add_batch(keyed, all_keys, first, end, table, first_key, totals, bad);
    };
    if constexpr (InSections<Terms>) {
        add_all(static_cast<const std::int64_t*>(nullptr));
    } else {
        keyed.keys.visit(add_all);
    }
    if (Block::count(bad != INT64_MAX) != 0) [[unlikely]] {
        Block::reduce(Min<std::int64_t>{}, bad, threads);
        if (threadIdx.x == 0) report(writer.params, Fault::bad_input, reported_place(bad));
    }

    table.flush();
    if (keyed.sums <= batch &&
        is_last_block(Block{}, writer.params.counters[writer_counters], writer.params.tag, gridDim.x)) {
        finish_sums(writer, keyed.sums, 0, 1);
    }
}

}  // namespace sumac::detail::few_keys
