// Queues the stages of a labeling on the GPU. Each kernel may start early, and then waits for the one before it.
#include <algorithm>

#include <sumac/detail/cuda/engine.cuh>

#include "algorithms/label/label.hpp"
#include "algorithms/label/rank.cuh"
#include "algorithms/label/tiles.cuh"
#include "algorithms/label/write_labels.cuh"

namespace sumac::detail {
namespace {

constexpr unsigned word_threads = 256;

template <class Stage>
__global__ void __launch_bounds__(word_threads)
    word_kernel(const __grid_constant__ Layout layout, const __grid_constant__ Forest forest,
                const __grid_constant__ Stage stage) {
    wait_for_dependencies();
    const std::uint32_t word = (blockIdx.x * word_threads) + threadIdx.x;
    if (word < layout.words.size) stage(layout, forest, word);
}

struct CudaEngine {
    static constexpr std::uint32_t tile_bits = gpu_tile_bits;
    static std::uint32_t row_bits(std::size_t rank) { return rank == 2 ? 2 : 1; }

    CudaContext& context;
    const char* call;
    const Layout& layout;
    Forest forest;

    template <class Stage>
    void for_each_word(const Stage& stage) const {
        const std::int64_t blocks = (layout.words.size + word_threads - 1) / word_threads;
        start_own(context, call, early(&word_kernel<Stage>, blocks, word_threads), layout, forest, stage);
    }

    void label_tiles() const {
        const std::size_t bytes = tile_threads * sizeof(Node) * tile_room(forest);
        start_own(context, call, early(&tile_kernel, layout.tiles.size, tile_threads, bytes), layout, forest);
    }

    void join_seams() const {
        start_own(context, call, early(&seam_kernel, layout.tiles.size, tile_threads), layout, forest);
    }

    void rank_roots() const {
        start_own(context, call, early(&rank_kernel, chunks_of(layout), rank_threads), layout.words.size, forest);
    }

    [[nodiscard]] FutureHandle write_labels(const LabelOutput& output, const CensusOp& op,
                                            const Destination& destination) const {
        const std::int64_t lattices = layout.lattices();
        const std::int64_t warps = std::max((layout.lattice_words() + LabelWriter::lanes - 1) / LabelWriter::lanes, 1U);
        const auto threads =
            static_cast<unsigned>(std::min<std::int64_t>(warps * LabelWriter::lanes, LabelWriter::threads));
        // Each block adds to the last-block step, so a large lattice has only as many as the GPU holds.
        const std::int64_t resident = std::int64_t{LabelWriter::resident} * context.multiprocessors();
        const std::int64_t blocks =
            std::min((((warps * LabelWriter::lanes) - 1) / threads) + 1, ((resident - 1) / lattices) + 1);
        const Kernel kernel = early(&write_labels_kernel, blocks * lattices, threads,
                                    std::size_t{threads} * LabelWriter::labels_held(forest) * sizeof(Node));
        LaunchRequest needs =
            request_for<CensusOp>(call, blocks, lattices, destination.address(context, call, lattices));
        needs.fences = blocks == 1;  // as in `launch_own`
        return context.launch(needs, [&](const LaunchParams& params) {
            start_own(context, call, kernel, ReduceArg{op, params, context.backend().stream}, layout, forest, output);
        });
    }

private:
    template <class Function>
    static Kernel early(Function* function, std::int64_t blocks, unsigned threads, std::size_t shared_bytes = 0) {
        return {reinterpret_cast<const void*>(function), blocks, threads, shared_bytes, true};
    }
};

}  // namespace

template <>
FutureHandle CompiledLabel<Cuda>::run(Reducer<Cuda>& reducer, const Labeling& labeling,
                                      const Destination& destination) {
    return run_call(reducer.context(), labeling.call,
                    [&] { return run_labeling<CudaEngine>(reducer.context(), labeling, destination); });
}

}  // namespace sumac::detail
