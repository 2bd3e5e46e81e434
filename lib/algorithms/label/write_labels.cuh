// The GPU's last stage, which writes the labels and reduces the census.
#pragma once

#include <cstdint>

#include <sumac/detail/cuda/pack.cuh>
#include <sumac/detail/cuda/reduce_arg.cuh>

#include "algorithms/label/census.hpp"
#include "algorithms/label/forest.hpp"

namespace sumac::detail {

/// A warp paints 32 words at a time. Each lane finds the labels of one word's runs, and then eight lanes write a word.
struct Brush {
    static constexpr unsigned threads = 256;
    static constexpr unsigned resident = 4;  // blocks on one multiprocessor
    static constexpr unsigned lanes = CudaBlock<>::warp_size;

    struct alignas(16) Stroke {
        Runs runs;
        std::uint64_t target;  // the elements ahead of the word, times 64, and its sites
    };

    /// The dynamic shared memory of one thread. An odd count of labels keeps the lanes in separate banks.
    SUMAC_HOST_DEVICE static std::uint32_t labels_held(const Forest& forest) { return (1U << forest.slot_bits) + 1; }

    const Layout& layout;
    const Forest& forest;
    const Canvas& canvas;
    Stroke* strokes;         // the warp's
    std::uint32_t* palette;  // the same

    /// Takes `word` on this lane's brush, and returns its term of the census.
    [[nodiscard]] __device__ CensusOp::Value dip(std::uint32_t word, std::uint32_t origin) const {
        const unsigned lane = threadIdx.x % lanes;
        const Runs runs = forest.runs[word];
        const Mask roots = forest.roots[word].runs;
        const Place place = layout.words.place_of(word);
        const std::uint64_t ahead = canvas.labels.before(place) + (std::uint64_t{place[0]} * word_sites);
        strokes[lane] = {runs, (ahead * 64) + layout.sites_at(place)};
        std::uint32_t* const labels = palette + (std::size_t{lane} * labels_held(forest)) + 1;
        const std::uint32_t count = ones_in(runs.starts);
#pragma unroll 1
        for (std::uint32_t run = 0; run < count; run += 4) {
            const Node node = forest.node(word, run);
            Node found[] = {node, node + 1, node + 2, node + 3};
            // On a sparse lattice most runs are roots, whose parents need no reading.
            if ((~roots & low_ones(count)) >> run << 28U != 0) {
                const uint4 parents = *reinterpret_cast<const uint4*>(forest.parents + node);
                found[0] = forest.parents[parents.x];
                found[1] = forest.parents[parents.y];
                found[2] = forest.parents[parents.z];
                found[3] = forest.parents[parents.w];
            }
            for (Node& root : found) root = canvas.number(forest, root) - origin;
            for (std::uint32_t k = 0; k < 4; ++k) labels[run + k] = found[k];
        }
        return CensusOp::term(forest, word, runs.set, roots);
    }

    __device__ void write(std::uint32_t words) const {
        const unsigned lane = threadIdx.x % lanes;
        const std::uint32_t site = lane % 8 * 4;
#pragma unroll 2
        for (std::uint32_t member = lane / 8; member < words; member += 4) {
            const Stroke stroke = strokes[member];
            const std::uint32_t* const labels = palette + (std::size_t{member} * labels_held(forest));
            std::uint32_t four[4];
            for (std::uint32_t k = 0; k < 4; ++k) {
                const bool set = (stroke.runs.set & (1U << (site + k))) != 0;
                four[k] = set ? labels[ones_in(stroke.runs.starts & low_ones(site + k + 1))] : 0;
            }
            std::uint32_t* const to = static_cast<std::uint32_t*>(canvas.labels.data) + (stroke.target / 64) + site;
            const auto sites = static_cast<std::uint32_t>(stroke.target % 64);
            if (site + 4 <= sites && reinterpret_cast<std::uintptr_t>(to) % sizeof(uint4) == 0) [[likely]] {
                *reinterpret_cast<uint4*>(to) = {four[0], four[1], four[2], four[3]};
                continue;
            }
            for (std::uint32_t k = 0; k < 4; ++k) {
                if (site + k < sites) to[k] = four[k];
            }
        }
    }
};

/// Each lattice has `arg.blocks()` blocks, of whole warps.
__global__ void __launch_bounds__(Brush::threads, Brush::resident)
    paint_kernel(const ReduceArg<CensusOp> arg, const __grid_constant__ Layout layout,
                 const __grid_constant__ Forest forest, const __grid_constant__ Canvas canvas) {
    __shared__ Brush::Stroke strokes[Brush::threads];
    const unsigned lane = threadIdx.x % Brush::lanes;
    const unsigned first_lane = threadIdx.x - lane;
    const Brush brush{layout, forest, canvas, strokes + first_lane,
                      dynamic_shared_memory() + (std::size_t{first_lane} * Brush::labels_held(forest))};
    const std::uint32_t lattice = blockIdx.x / arg.blocks();
    const std::uint32_t words = layout.lattice_words();
    wait_for_earlier_work();

    auto census = arg.accumulator();
    const std::uint32_t origin = words == 0 ? 0 : canvas.origin(forest, lattice * words);
    for (std::uint32_t first = (blockIdx.x % arg.blocks() * blockDim.x) + first_lane; first < words;
         first += arg.blocks() * blockDim.x) {
        if (first + lane < words) census.add(brush.dip((lattice * words) + first + lane, origin));
        __syncwarp();
        brush.write(::min(words - first, Brush::lanes));
        __syncwarp();
    }
    arg.reduce(census, lattice);
}

}  // namespace sumac::detail
