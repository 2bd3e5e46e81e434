// The kernels for many keys, which bracket each sum in a few cells of device memory.
//
// A floating-point atomic returns the cell as it was, so its thread can work out just what that addition lost.
#pragma once

#include <cstdint>

#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/pack.cuh>

#include "algorithms/keys/keys.hpp"
#include "algorithms/many/undecided.cuh"

namespace sumac::detail::many_keys {

inline constexpr unsigned threads = 256;
inline constexpr int depth = 4;

using Block = CudaBlock<threads>;

/// Two neighbouring lanes add the halves of a double's significand to neighbouring heads, which costs little more than
/// one atomic. Each head then has 26 bits to spare, as with a float, so it seldom loses any.
template <Real T>
inline constexpr int heads_of = std::same_as<T, double> ? 2 : 1;

/// They are zero between launches.
struct Cells {
    double* heads;
    double* tails;
    double* radii;
};

/// A report is slow, so only the first thread to find a bad key makes one.
__device__ inline void report_bad_key(const ExactLaunchParams& params, Word& counter, std::int64_t place) {
    if (atomicMax(reinterpret_cast<unsigned long long*>(&counter), tagged(params.tag, 0)) != tagged(params.tag, 0))
        report(params, Fault::bad_input, reported_place(place));
}

template <Real T>
inline constexpr unsigned reals_in_block = depth * threads / heads_of<T>;

/// Adds a thread's terms, and passes what each cell loses on to the next.
template <unsigned Heads, unsigned Parts>
__device__ void add_to_cells(const Cells& cells, const std::uint64_t (&keys)[depth], double (&x)[depth]) {
    const unsigned part = threadIdx.x / Heads % Parts;
    // Sorted keys then take fewer atomics.
    for (int step = 1; step < depth; ++step) {
        if (keys[step] != keys[step - 1] || loss_of(x[step - 1], x[step]) != 0) continue;
        x[step] += x[step - 1];
        x[step - 1] = 0;
    }

    // Returns whether any was lost.
    const auto add_and_keep_losses = [&](double* first_cell, unsigned pitch) {
        double before[depth] = {};
        for (int step = 0; step < depth; ++step) {
            if (x[step] != 0) before[step] = atomicAdd(first_cell + (keys[step] * pitch), x[step]);
        }
        bool any = false;
        for (int step = 0; step < depth; ++step) {
            x[step] = loss_of(before[step], x[step]);
            any = any || x[step] != 0;
        }
        return any;
    };
    if (!add_and_keep_losses(cells.heads + (threadIdx.x % (Heads * Parts)), Heads * Parts) ||
        !add_and_keep_losses(cells.tails + part, Parts))
        return;
    for (int step = 0; step < depth; ++step) {
        if (x[step] != 0) atomicAdd(cells.radii + (keys[step] * Parts) + part, ::fabs(x[step]));
    }
}

template <class Terms, unsigned Parts>
__global__ void __launch_bounds__(threads)
    scatter_kernel(const __grid_constant__ WideWriter writer, const __grid_constant__ Keyed<Terms> keyed,
                   const Cells cells, Word* const bad_keys) {
    using T = typename Terms::Value;
    constexpr unsigned heads = heads_of<T>;
    // A thread takes one part, or half of one, of `depth` values in a row.
    const unsigned part = threadIdx.x / heads % Parts;
    const std::int64_t first =
        ((std::int64_t{blockIdx.x} * threads) + threadIdx.x) / std::int64_t{heads} / Parts * depth;
    const auto left = static_cast<int>(::min(keyed.n - first, std::int64_t{depth}));
    wait_for_dependencies();
    T values[depth] = {};
    std::uint64_t keys[depth] = {};
    if constexpr (InSections<Terms>) {
        for (int step = 0; step < depth && step < left; ++step) {
            values[step] = keyed.value(((first + step) * Parts) + part);
            keys[step] = keyed.key(first + step);
        }
    } else {
        // The terms are read once, and must not push the cells out of the cache.
        for (int step = 0; step < depth; ++step) {
            if (step < left) values[step] = __ldcs(keyed.values + ((first + step) * Parts) + part);
        }
        keyed.keys.visit([&](const auto* all) {
            for (int step = 0; step < depth; ++step) {
                if (step < left) keys[step] = __ldcs(all + first + step);
            }
        });
    }
    double x[depth];
    for (int step = 0; step < depth; ++step) {
        x[step] = widen(values[step]);
        const auto upper = detail::bit_cast<double>(detail::bit_cast<std::uint64_t>(x[step]) >> 26U << 26U);
        if constexpr (heads == 2) x[step] = threadIdx.x % 2 == 0 ? upper : x[step] - upper;
        if (keys[step] < static_cast<std::uint64_t>(keyed.count)) continue;
        report_bad_key(writer.params, *bad_keys, first + step);
        x[step] = 0;
    }
    add_to_cells<heads, Parts>(cells, keys, x);
}

/// Delivers or marks each sum, and leaves its cells zero.
template <Real T>
__global__ void __launch_bounds__(threads)
    round_kernel(const __grid_constant__ WideWriter writer, const Undecided undecided, const Cells cells,
                 const std::int64_t sums) {
    wait_for_dependencies();
    for (std::int64_t sum = (blockIdx.x * threads) + threadIdx.x; sum < sums;
         sum += std::int64_t{gridDim.x} * threads) {
        struct alignas(heads_of<T> * sizeof(double)) Heads {
            double halves[heads_of<T>];
        };
        Heads& cell = reinterpret_cast<Heads*>(cells.heads)[sum];
        const Heads heads = cell;
        const double upper = heads.halves[0];
        const double lower = heads_of<T> == 2 ? heads.halves[heads_of<T> - 1] : 0;
        const double tail = cells.tails[sum];
        const double radius = cells.radii[sum];
        const double loss = loss_of(upper, lower);
        const Outcome outcome = round_cells(upper + lower, tail + loss, radius + ::fabs(loss_of(tail, loss)));
        writer.targets(sum, sizeof(double)).store(0, outcome.bits);
        if (outcome.state != Outcome::decided) undecided.mark(sum, writer.params.tag);
        if (upper != 0 || lower != 0) cell = {};
        if (tail != 0) cells.tails[sum] = 0;
        if (radius != 0) cells.radii[sum] = 0;
    }
    undecided.close_unless_any(Block{}, writer);
}

}  // namespace sumac::detail::many_keys
