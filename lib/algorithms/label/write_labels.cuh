// The GPU's last stage, which writes the labels and reduces the census.
#pragma once

#include <cstdint>

#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/cuda/reduce_arg.cuh>

#include "algorithms/label/census.hpp"
#include "algorithms/label/forest.hpp"
#include "algorithms/label/run_groups.cuh"
#include "algorithms/many/shuffle.cuh"

namespace sumac::detail {

/// A warp labels 32 words at a time. It finds the labels of their runs, and then eight lanes write a word.
struct LabelWriter {
    static constexpr unsigned threads = 256;
    static constexpr unsigned resident = 4;  // blocks on one multiprocessor
    static constexpr unsigned lanes = CudaBlock<>::warp_size;

    struct alignas(16) PendingWord {
        Runs runs;
        std::int64_t target;  // the elements ahead of the word, times 64, and its sites
    };

    /// The dynamic shared memory of one thread. An odd count of labels keeps the lanes in separate banks.
    SUMAC_HOST_DEVICE static std::uint32_t labels_held(const Forest& forest) { return (1U << forest.slot_bits) + 1; }

    const Layout& layout;
    const Forest& forest;
    const LabelOutput& output;
    PendingWord* pending_words;  // the warp's
    std::uint32_t* run_labels;   // the same

    __device__ static LabelWriter of_own_warp(const Layout& layout, const Forest& forest, const LabelOutput& output) {
        __shared__ PendingWord pending[threads];
        const unsigned first_lane = threadIdx.x / lanes * lanes;
        return {layout, forest, output, pending + first_lane,
                dynamic_shared_memory() + (std::size_t{first_lane} * labels_held(forest))};
    }

    /// The whole warp calls it. It stages the labels of each lane's `word` that `exists` in that lane's shared memory,
    /// and returns the word's term of the census.
    [[nodiscard]] __device__ CensusOp::Value find_labels(bool exists, std::uint32_t word, std::uint32_t origin) const {
        const Runs runs = exists ? forest.runs[word] : Runs{};
        const Mask roots = exists ? forest.roots[word].runs : 0;
        const Place place = layout.words.place_of(word);
        const std::int64_t ahead = output.labels.before(place, std::int64_t{place[0]} * word_sites);
        pending_words[threadIdx.x % lanes] = {runs, exists ? (ahead * 64) + layout.sites_at(place) : 0};
        const std::uint32_t count = ones_in(runs.starts);
        const Mask hooked = count == 0 ? 0 : low_ones(count) & ~roots;
        for_each_run_group(count, [&](int owner, std::uint32_t run) {
            const Node node = __shfl_sync(~0U, forest.node(word), owner) + run;
            const Mask has_parent = __shfl_sync(~0U, hooked, owner) >> run;
            const std::uint32_t owners_origin = __shfl_sync(~0U, origin, owner);
            if (run >= __shfl_sync(~0U, count, owner)) return;
            std::uint32_t* const labels = run_labels + (std::size_t{labels_held(forest)} * owner) + 1;
            Node found[] = {node, node + 1, node + 2, node + 3};
            // On a sparse lattice most runs are roots, whose parents need no reading.
            if (has_parent % 16 != 0) {
                const uint4 parents = *reinterpret_cast<const uint4*>(forest.parents + node);
                found[0] = forest.parents[parents.x];
                found[1] = forest.parents[parents.y];
                found[2] = forest.parents[parents.z];
                found[3] = forest.parents[parents.w];
            }
            for (Node& root : found) root = output.number(forest, root) - owners_origin;
            for (std::uint32_t k = 0; k < 4; ++k) labels[run + k] = found[k];
        });
        return CensusOp::term(forest, word, runs.set, roots);
    }

    __device__ void write(std::uint32_t words) const {
        const unsigned lane = threadIdx.x % lanes;
        const std::uint32_t site = lane % 8 * 4;
        const std::int64_t step = output.labels.strides[0];
        std::uint32_t* const own = static_cast<std::uint32_t*>(output.labels.data) + (site * step);
#pragma unroll 2
        for (std::uint32_t member = lane / 8; member < words; member += 4) {
            const PendingWord pending = pending_words[member];
            const std::uint32_t* const labels = run_labels + (std::size_t{member} * labels_held(forest));
            std::uint32_t four[4];
            for (std::uint32_t k = 0; k < 4; ++k) {
                const bool set = (pending.runs.set & (1U << (site + k))) != 0;
                four[k] = set ? labels[ones_in(pending.runs.starts & low_ones(site + k + 1))] : 0;
            }
            std::uint32_t* const to = own + (pending.target >> 6);
            const auto sites = static_cast<std::uint32_t>(pending.target & 63);
            if (site + 4 <= sites && step == 1 && reinterpret_cast<std::uintptr_t>(to) % sizeof(uint4) == 0)
                [[likely]] {
                *reinterpret_cast<uint4*>(to) = {four[0], four[1], four[2], four[3]};
                continue;
            }
            for (std::uint32_t k = 0; k < 4; ++k) {
                if (site + k < sites) to[k * step] = four[k];
            }
        }
    }
};

/// Each lattice has `arg.blocks()` blocks, of whole warps.
__global__ void __launch_bounds__(LabelWriter::threads, LabelWriter::resident)
    write_labels_kernel(const ReduceArg<CensusOp> arg, const __grid_constant__ Layout layout,
                        const __grid_constant__ Forest forest, const __grid_constant__ LabelOutput output) {
    const unsigned lane = threadIdx.x % LabelWriter::lanes;
    const unsigned first_lane = threadIdx.x - lane;
    const LabelWriter writer = LabelWriter::of_own_warp(layout, forest, output);
    const std::uint32_t lattice = blockIdx.x / arg.blocks();
    const std::uint32_t words = layout.lattice_words();
    wait_for_dependencies();

    auto census = arg.accumulator();
    const std::uint32_t origin = words == 0 ? 0 : output.origin(forest, lattice * words);
    for (std::uint32_t first = (blockIdx.x % arg.blocks() * blockDim.x) + first_lane; first < words;
         first += arg.blocks() * blockDim.x) {
        census.add(writer.find_labels(first + lane < words, (lattice * words) + first + lane, origin));
        __syncwarp();
        writer.write(::min(words - first, LabelWriter::lanes));
        __syncwarp();
    }
    arg.reduce(census, lattice);
}

/// Each lattice has a `group` of lanes, which is a power of two up to a warp.
__global__ void __launch_bounds__(LabelWriter::threads, LabelWriter::resident)
    small_lattices_kernel(const __grid_constant__ WideWriter censuses, const CensusOp op,
                          const __grid_constant__ Layout layout, const __grid_constant__ Forest forest,
                          const __grid_constant__ LabelOutput output, const unsigned group) {
    const LabelWriter writer = LabelWriter::of_own_warp(layout, forest, output);
    const unsigned lane = threadIdx.x % LabelWriter::lanes;
    const std::uint32_t words = layout.lattice_words();
    wait_for_dependencies();
    for (std::uint32_t thread = (blockIdx.x * blockDim.x) + threadIdx.x; (thread - lane) / group < layout.lattices();
         thread += gridDim.x * blockDim.x) {
        const std::uint32_t lattice = thread / group;
        const bool exists = lattice < layout.lattices();
        const std::uint32_t origin = exists && words != 0 ? output.origin(forest, lattice * words) : 0;
        CensusOp::Value census{};
        for (std::uint32_t first = 0; first < words; first += group) {
            const std::uint32_t word = first + (lane % group);
            census =
                CensusOp::join(census, writer.find_labels(exists && word < words, (lattice * words) + word, origin));
            __syncwarp();
            writer.write(LabelWriter::lanes);
            __syncwarp();
        }
        for (unsigned distance = 1; distance < group; distance *= 2)
            census = CensusOp::join(census, shuffled(census, lane ^ distance));
        if (exists && lane % group == 0) censuses.write(lattice, op.finish(census));
    }
    censuses.close(CudaBlock<LabelWriter::threads>{});
}

}  // namespace sumac::detail
