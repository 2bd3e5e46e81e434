// Measures clusters on the GPU.
#include <algorithm>
#include <type_traits>

#include <sumac/detail/runtime/result_writer.hpp>
#include <sumac/reduce.cuh>

#include "algorithms/clusters/clusters.hpp"

namespace sumac::detail {
namespace {

constexpr unsigned threads = 256;

/// The blocks on each multiprocessor. Every thread ends by adding to a giant cluster's tally, and a shape takes so many
/// atomics that fewer threads are faster.
template <class Stage>
constexpr int resident = 4;

template <int Rank>
constexpr int resident<GatherShapes<Rank>> = Rank == 0 ? 4 : 1;

template <class Stage>
__global__ void __launch_bounds__(threads)
    stretch_kernel(const std::int64_t n, const std::int64_t length, const __grid_constant__ Stage stage) {
    const std::int64_t begin = ((std::int64_t{blockIdx.x} * threads) + threadIdx.x) * length;
    if (begin < n) stage(begin, ::min(begin + length, n));
}

template <class Finish>
constexpr std::int64_t words_in_result = sizeof(std::invoke_result_t<Finish, std::int64_t>) / 8;

/// A thread sends one word of a result, so that a warp's words cross the bus together.
template <class Finish>
__global__ void __launch_bounds__(threads)
    deliver_kernel(const __grid_constant__ ResultWriter<Word> writer, const std::int64_t words, const Finish finish,
                   const ClusterStatus* const status) {
    constexpr std::int64_t each = words_in_result<Finish>;
    const std::int64_t first = (std::int64_t{blockIdx.x} * threads) + threadIdx.x;
    const bool has_bad_site = status->bad_site != no_index;
    if (!has_bad_site && status->overflowed == 0) {
        for (std::int64_t i = first; i < words; i += std::int64_t{gridDim.x} * threads) {
            writer(i, detail::bit_cast<cuda::std::array<Word, each>>(finish(i / each))[i % each]);
        }
    } else if (first == 0) {
        report(writer.params, has_bad_site ? Fault::bad_input : Fault::overflow, status->bad_site);
        // With no flag, the host waits for every word.
        for (std::int64_t i = 0; i < words && writer.is_flagless(); ++i) writer(i, 0);
    }
    writer.close(CudaBlock<threads>{});
}

}  // namespace

template <>
struct ClusterEngine<Cuda> {
    template <class Stage>
    static void for_each_stretch(CudaContext& context, const char* call, std::int64_t n, const Stage& stage) {
        if (n == 0) return;
        const std::int64_t sectors = n / (std::int64_t{8} * resident<Stage> * threads * context.multiprocessors());
        // An odd number of cache sectors keeps the stretches of a warp out of each other's sets.
        const std::int64_t length = 8 * ((sectors + 1) | 1);
        start_own(context, call,
                  {.function = reinterpret_cast<const void*>(&stretch_kernel<Stage>),
                   .blocks = ((n - 1) / (length * threads)) + 1,
                   .threads = threads},
                  n, length, stage);
    }

    template <class Finish>
    static FutureHandle deliver(CudaContext& context, const char* call, std::int64_t count, const Finish& finish,
                                ClusterStatus* status, InputError input_error, void* address) {
        const std::int64_t words = count * words_in_result<Finish>;
        const std::int64_t blocks =
            std::min<std::int64_t>((words / threads) + 1, 4 * std::int64_t{context.multiprocessors()});
        // With no results there may still be a fault. An unused destination gives the launch a flag to raise.
        LaunchRequest request = ResultWriter<Word>::request_for(call, words, words == 0 ? status : address, {});
        request.input_error = input_error;
        return context.launch(request, [&](const ExactLaunchParams& params) {
            start_own(context, call,
                      {.function = reinterpret_cast<const void*>(&deliver_kernel<Finish>),
                       .blocks = blocks,
                       .threads = threads},
                      ResultWriter<Word>{params, words, blocks}, words, finish, status);
        });
    }
};

template struct CompiledClusters<Cuda>;

}  // namespace sumac::detail
