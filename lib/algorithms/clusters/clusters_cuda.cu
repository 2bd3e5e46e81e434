// Measures clusters on the GPU.
#include <algorithm>
#include <type_traits>

#include <sumac/detail/runtime/result_writer.hpp>
#include <sumac/reduce.cuh>

#include "algorithms/clusters/clusters.hpp"
#include "algorithms/clusters/gather.cuh"

namespace sumac::detail {
namespace {

constexpr unsigned threads = 256;

template <class Finish>
constexpr std::int64_t words_in_result = sizeof(std::invoke_result_t<Finish, std::int64_t>) / 8;

/// A thread finishes one result, and the block then writes their words in order, so that its stores coalesce.
template <class Finish>
__global__ void __launch_bounds__(threads)
    deliver_kernel(const __grid_constant__ WideWriter writer, const std::int64_t words,
                   const __grid_constant__ Finish finish, const ClusterStatus* const status) {
    constexpr std::int64_t each = words_in_result<Finish>;
    __shared__ cuda::std::array<Word, each> finished[threads];
    wait_for_dependencies();
    const bool has_bad_site = status->bad_site() != no_index;
    if (!has_bad_site && status->overflowed == 0) {
        for (std::int64_t first = std::int64_t{blockIdx.x} * threads; first * each < words;
             first += std::int64_t{gridDim.x} * threads) {
            const auto count = static_cast<unsigned>(::min(words - (first * each), threads * each));
            if (threadIdx.x * each < count)
                finished[threadIdx.x] = detail::bit_cast<cuda::std::array<Word, each>>(finish(first + threadIdx.x));
            if (each > 1) __syncthreads();
            for (unsigned i = threadIdx.x; i < count; i += threads)
                writer.write((first * each) + i, finished[i / each][i % each]);
            if (each > 1) __syncthreads();
        }
    } else if (blockIdx.x == 0 && threadIdx.x == 0) {
        report(writer.params, has_bad_site ? Fault::bad_input : Fault::no_total,
               has_bad_site ? status->bad_site() : figure_of(NoTotal::overflow));
        // With no flag, the host waits for every word.
        for (std::int64_t i = 0; i < words && !writer.shares_entry(); ++i) writer.skip<Word>(i);
    }
    writer.close(CudaBlock<threads>{});
}

struct CudaClusters {
    template <class M>
    static void gather(CudaContext& context, const char* call, const LabeledSites& sites, const M& measure,
                       std::uint32_t parts) {
        const std::int64_t all_turns = pieces_of(sites.box.size, std::int64_t{gather_threads} * stretch_sites);
        const std::int64_t turns = pieces_of(all_turns * parts, std::int64_t{12} * context.multiprocessors());
        context.start(
            call, &gather_kernel<M>,
            {.blocks = pieces_of(all_turns, turns), .threads = gather_threads, .dependent_launch = true, .rows = parts},
            sites, measure, static_cast<std::uint32_t>(turns));
    }

    template <class Finish>
    static FutureHandle deliver(CudaContext& context, const char* call, std::int64_t count, const Finish& finish,
                                const ClusterStatus* status, InputError input_error, const Delivery& delivery) {
        const std::int64_t words = count * words_in_result<Finish>;
        const std::int64_t blocks =
            std::min<std::int64_t>((count / threads) + 1, 8 * std::int64_t{context.multiprocessors()});
        // With no results there may still be a fault.
        LaunchRequest request = wide_request(call, words, sizeof(Word), delivery, {});
        request.input_error = input_error;
        return context.queue().launch_wide(request, blocks, [&](const WideWriter& writer) {
            context.start(call, &deliver_kernel<Finish>, {blocks, threads, 0, true}, writer, words, finish, status);
        });
    }
};

}  // namespace

FutureHandle measure_on(CudaContext& context, const Call& call, const Measurement& asked) {
    return ClusterCall<CudaClusters, CudaContext>{context, call, asked}.run();
}

}  // namespace sumac::detail
