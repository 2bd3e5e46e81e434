// Queues the stages of a labeling on the GPU, each as a programmatic dependent launch.
#include <algorithm>
#include <bit>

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
    static TileSize tile_size(const CudaContext& context) {
        return {tile_threads, 4, 2, tile_threads / 4, static_cast<std::uint32_t>((context.multiprocessors() / 2) + 1)};
    }

    CudaContext& context;
    const char* call;
    const Layout& layout;
    Forest forest;

    template <class Stage>
    void for_each_word(const Stage& stage) const {
        const std::int64_t blocks = pieces_of(layout.words.size, word_threads);
        context.start(call, &word_kernel<Stage>, dependent(blocks, word_threads), layout, forest, stage);
    }

    void label_tiles() const {
        const std::size_t bytes = tile_threads * sizeof(Node) * tile_room(forest);
        context.start(call, layout.stores_links ? &tile_kernel<true> : &tile_kernel<false>,
                      dependent(layout.tiles.size, tile_threads, bytes), layout, forest);
    }

    void join_seams() const {
        LaunchShape shape = dependent(layout.tiles.size, tile_threads, sizeof(uint2) * 8 * tile_threads);
        // The links of many more directions than three axes have would overflow a block's backlog.
        shape.rows = pieces_of(std::max(layout.direction_count, 1), 14);
        context.start(call, layout.stores_links ? &seam_kernel<true> : &seam_kernel<false>, shape, layout, forest);
    }

    void rank_roots() const {
        context.start(call, &rank_kernel, dependent(chunks_of(layout), rank_threads), layout.words.size, forest);
    }

    [[nodiscard]] FutureHandle write_labels(const LabelOutput& output, const CensusOp& op,
                                            const Delivery& delivery) const {
        const std::int64_t lattices = layout.lattices();
        // A warp for each lattice must fill the GPU, or else be done in one turn.
        const std::uint32_t most_words = lattices < 512 ? LabelWriter::lanes : 16 * LabelWriter::lanes;
        if (lattices > 1 && layout.lattice_words() <= most_words) return write_small_lattices(output, op, delivery);
        const std::int64_t warps = pieces_of(layout.lattice_words(), LabelWriter::lanes);
        const auto threads =
            static_cast<unsigned>(std::min<std::int64_t>(warps * LabelWriter::lanes, LabelWriter::threads));
        // Each block adds to the last-block step, so a large lattice has only as many as the GPU holds.
        const std::int64_t resident = std::int64_t{LabelWriter::resident} * context.multiprocessors();
        const std::int64_t blocks =
            std::min(pieces_of(warps * LabelWriter::lanes, threads), pieces_of(resident, lattices));
        const LaunchShape shape = dependent(blocks * lattices, threads,
                                            std::size_t{threads} * LabelWriter::labels_held(forest) * sizeof(Node));
        LaunchRequest request = scalar_request<CensusOp>(call, blocks, lattices, delivery);
        request.fences = blocks == 1;  // as in `launch_reduction`
        return context.launch(request, [&](const LaunchParams& params) {
            context.start(call, &write_labels_kernel, shape, ReduceArg{op, params, context.backend().stream}, layout,
                          forest, output);
        });
    }

private:
    [[nodiscard]] FutureHandle write_small_lattices(const LabelOutput& output, const CensusOp& op,
                                                    const Delivery& delivery) const {
        const unsigned group = std::min(std::bit_ceil(layout.lattice_words()), LabelWriter::lanes);
        const std::int64_t blocks = std::min(pieces_of(std::int64_t{layout.lattices()} * group, LabelWriter::threads),
                                             std::int64_t{LabelWriter::resident} * context.multiprocessors());
        const LaunchShape shape = dependent(blocks, LabelWriter::threads,
                                            sizeof(Node) * LabelWriter::threads * LabelWriter::labels_held(forest));
        const LaunchRequest request = flagged_request(call, layout.lattices() * sizeof(Census), delivery, {});
        return context.queue().launch_wide(request, blocks, [&](const WideWriter& writer) {
            context.start(call, &small_lattices_kernel, shape, writer, op, layout, forest, output, group);
        });
    }

    static LaunchShape dependent(std::int64_t blocks, unsigned threads, std::size_t shared_bytes = 0) {
        return {blocks, threads, shared_bytes, true};
    }
};

}  // namespace

FutureHandle label_on(CudaContext& context, const Call& call, const Labeling& labeling) {
    return run_labeling<CudaEngine>(context, call, labeling);
}

}  // namespace sumac::detail
