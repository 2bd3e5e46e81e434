// Launches a sum by key on the GPU: in superaccumulators for few keys or for other ranks, and otherwise in brackets.
#include <algorithm>
#include <cstdint>

#include "algorithms/keys/exact_kernel.cuh"
#include "algorithms/keys/fallback_kernels.cuh"

namespace sumac::detail {
namespace {

template <class Terms>
std::size_t table_bytes(CudaContext& context, const char* call) {
    // A larger table would leave the L1 cache too small for the loads in flight.
    return std::min(context.allow_most_shared(call, reinterpret_cast<const void*>(&few_keys::key_kernel<Terms>)),
                    156 << 10);
}

/// Every block flushes its table, and every superaccumulator is rounded. For many sums, that takes many values to
/// repay.
template <class Terms>
bool suits_a_table(CudaContext& context, const char* call, const Keyed<Terms>& keyed) {
    // Up to here that costs at most a few microseconds, which one common key would cost the brackets many times over.
    if (keyed.sums <= 1792) return true;
    constexpr std::size_t bytes_each = few_keys::TableWindow::usual_rows * sizeof(std::uint32_t);
    return keyed.n / keyed.count >= 512 && keyed.sums * bytes_each <= table_bytes<Terms>(context, call);
}

template <class Terms>
FutureHandle in_superaccumulators(CudaContext& context, const char* call, const Keyed<Terms>& keyed,
                                  const Delivery& delivery) {
    using namespace few_keys;
    const std::int64_t blocks = std::min<std::int64_t>((keyed.n * keyed.parts / (std::int64_t{depth} * threads)) + 1,
                                                       context.multiprocessors());
    const std::int64_t writers = std::min(pieces_of(keyed.sums, batch), std::int64_t{2} * context.multiprocessors());
    const std::size_t bytes = table_bytes<Terms>(context, call);
    LaunchRequest request = wide_request<KeyedSum>(call, keyed.sums, keyed.sums, delivery, {.counters = 1}, keyed.sums);
    request.input_error = {Terms::describe, keyed.count};
    request.fences = true;  // The host must not see the sums without another block's report of a bad key.
    return context.queue().launch_wide(request, writers, [&](const WideWriter& writer) {
        context.start(call, &key_kernel<Terms>, {blocks, threads, bytes}, writer, keyed);
        if (keyed.sums > batch) context.start(call, &finish_kernel<Terms>, {writers, threads, 0, true}, writer, keyed);
    });
}

template <class Terms>
FutureHandle in_brackets(CudaContext& context, const char* call, const Keyed<Terms>& keyed, const Delivery& delivery) {
    using namespace many_keys;
    using T = typename Terms::Value;
    const std::int64_t sums = keyed.sums;
    const std::int64_t slots = std::min(keyed.n / longest_list, keyed.count);
    auto* const spare = reinterpret_cast<std::int64_t*>(
        context.workspace(call, {}, (keyed.n + (slots * (1 + (keyed.parts * limb_count)))) * sizeof(Limb)));
    // The cells and the marks lie among the superaccumulators, which are zero between launches too.
    const std::int64_t cell_count = ((heads_of<T> + 2) * sums) + 1;
    const std::size_t room = pieces_of(cell_count, std::int64_t{limb_count});
    // After the counter of the kernel that rounds come those of `Undecided`, of bad keys, and two of the last kernel.
    LaunchRequest request = flagged_request(call, sums * sizeof(double), delivery,
                                            {.counters = 4, .exact_sums = room + Undecided::room_for(sums)});
    request.input_error = {Terms::describe, keyed.count};

    const std::int64_t resident = std::int64_t{8} * context.multiprocessors();
    const std::int64_t writers = std::min(pieces_of(sums, threads), resident);
    const std::int64_t listers = std::min(pieces_of(std::max(keyed.n, sums), std::int64_t{8} * threads), resident / 2);
    return context.queue().launch_wide(request, writers, [&](const WideWriter& writer) {
        Limb* const heads = writer.params.sums;
        Limb* const tails = heads + (heads_of<T> * sums);
        const Cells cells{reinterpret_cast<double*>(heads), reinterpret_cast<double*>(tails),
                          reinterpret_cast<double*>(tails + sums)};
        const Lists lists{heads, tails,           tails + sums,           tails + (2 * sums),
                          spare, spare + keyed.n, spare + keyed.n + slots};
        const Undecided undecided{reinterpret_cast<std::uint32_t*>(heads + (room * limb_count)),
                                  writer.params.counters + writer_counters};
        WideWriter last{writer.params, 1};
        last.params.counters += writer_counters + 2;
        context.start(call, keyed.parts == 1 ? &scatter_kernel<Terms, 1> : &scatter_kernel<Terms, 2>,
                      {pieces_of(keyed.n * keyed.parts, reals_in_block<T>), threads, 0, true}, writer, keyed, cells,
                      undecided.any + 1);
        context.start(call, &round_kernel<T>, {writers, threads, 0, true}, writer, undecided, cells, sums);
        context.start(call, &link_kernel<Terms>, {listers, threads, 0, true}, writer.params.tag, undecided, keyed,
                      lists);
        context.start(call, &list_kernel<Terms>, {listers, threads, 0, true}, last, undecided, keyed, lists);
    });
}

}  // namespace

template <class Terms>
FutureHandle sum_by_key(CudaContext& context, const char* call, const Keyed<Terms>& keyed, const Delivery& delivery) {
    const bool is_few = delivery.records || suits_a_table(context, call, keyed);
    return (is_few ? in_superaccumulators<Terms> : in_brackets<Terms>)(context, call, keyed, delivery);
}

template FutureHandle sum_by_key(CudaContext&, const char*, const Keyed<KeyedVectors<float>>&, const Delivery&);
template FutureHandle sum_by_key(CudaContext&, const char*, const Keyed<KeyedVectors<double>>&, const Delivery&);
template FutureHandle sum_by_key(CudaContext&, const char*, const Keyed<KeyedSections>&, const Delivery&);

}  // namespace sumac::detail
