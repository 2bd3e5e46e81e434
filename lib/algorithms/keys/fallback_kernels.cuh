// The two kernels that sum the keys which brackets have left undecided. They usually find none, and end at once.
//
// A superaccumulator for every such sum could take more memory than there is. So the first kernel links each sum's
// terms into a list, and gives a superaccumulator only to a sum with many. The second walks the short lists, and adds
// the terms of the others where they lie. Time and memory both follow the number of terms.
#pragma once

#include <cstdint>

#include <sumac/detail/runtime/grid_superaccumulator.hpp>

#include "algorithms/keys/bracket_kernels.cuh"

namespace sumac::detail::many_keys {

inline constexpr std::int64_t longest_list = 512;

struct Lists {
    // These have a word for each sum. They are the cells, and so are left zero.
    std::int64_t* lengths;
    std::int64_t* lasts;  // 1 more than the index of the last value on its list
    std::int64_t* slots;  // the superaccumulator of a long one
    std::int64_t* taken;  // the number of those

    // These are in the workspace. A list links whole values, so the sums of a complex key share one.
    std::int64_t* links;
    std::int64_t* owners;  // the first sum of each slot
    Limb* limbs;

    [[nodiscard]] __device__ GridSuperaccumulator total(std::int64_t slot, int parts, int part) const {
        return GridSuperaccumulator{limbs}.skip((slot * parts) + part);
    }
};

/// Calls `take(i, sum)` for each value with a part that is marked, and its key's first sum.
template <class Terms, class Take>
__device__ void for_each_marked(const Keyed<Terms>& keyed, const Undecided& undecided, const Take& take) {
    for (std::int64_t i = (blockIdx.x * threads) + threadIdx.x; i < keyed.n; i += std::int64_t{gridDim.x} * threads) {
        const std::int64_t key = keyed.key(i);
        if (keyed.is_valid(key) && undecided.among(key * keyed.parts, keyed.parts) != 0) take(i, key * keyed.parts);
    }
}

template <class Terms>
__global__ void __launch_bounds__(threads) link_kernel(const std::uint32_t tag, const Undecided undecided,
                                                       const __grid_constant__ Keyed<Terms> keyed, const Lists lists) {
    wait_for_dependencies();
    if (!undecided.exist(tag)) return;
    for_each_marked(keyed, undecided, [&](std::int64_t i, std::int64_t sum) {
        const DeviceAtomic<std::int64_t> length{lists.lengths[sum]};
        if (length.load(cuda::memory_order_relaxed) > longest_list) return;
        const std::int64_t before = add_to(lists.lengths[sum], 1);
        if (before < longest_list)
            lists.links[i] = DeviceAtomic<std::int64_t>{lists.lasts[sum]}.exchange(i + 1, cuda::memory_order_relaxed);
        if (before != longest_list) return;
        const std::int64_t slot = lists.slots[sum] = add_to(*lists.taken, 1);
        lists.owners[slot] = sum;
        for (int k = 0; k < keyed.parts * limb_count; ++k) lists.limbs[(slot * keyed.parts * limb_count) + k] = 0;
    });
}

/// Leaves a key's marks and cells zero.
__device__ inline void forget(const Undecided& undecided, const Lists& lists, std::int64_t sum, int parts) {
    undecided.clear(sum, (1U << parts) - 1);
    DeviceAtomic<std::int64_t>{lists.lengths[sum]}.store(0, cuda::memory_order_relaxed);
    lists.lasts[sum] = lists.slots[sum] = 0;
}

/// One warp of each block walks the short lists, each lane with a superaccumulator in shared memory.
template <class Terms>
__device__ void walk_lists(const WideWriter& writer, const Undecided& undecided, const Keyed<Terms>& keyed,
                           const Lists& lists) {
    struct Padded {
        ExactSum total;
        Limb bank;
    };
    ExactSum& total = Block::stage<Padded[32]>()[threadIdx.x].total;
    for (std::int64_t key = (blockIdx.x * 32) + threadIdx.x; key < keyed.count; key += std::int64_t{gridDim.x} * 32) {
        const std::int64_t sum = key * keyed.parts;
        if (undecided.among(sum, keyed.parts) == 0 || lists.lengths[sum] > longest_list) continue;
        for (int part = 0; part < keyed.parts; ++part) {
            for (int k = 0; k < limb_count; ++k) limbs_of(total)[k] = 0;
            for (std::int64_t link = lists.lasts[sum]; link != 0; link = lists.links[link - 1])
                total.add(keyed.value(((link - 1) * keyed.parts) + part));
            writer.targets(sum + part, sizeof(double)).store(0, total.rounded());
        }
        forget(undecided, lists, sum, keyed.parts);
    }
}

template <class Terms>
__global__ void __launch_bounds__(threads)
    list_kernel(const __grid_constant__ WideWriter writer, const Undecided undecided,
                const __grid_constant__ Keyed<Terms> keyed, const Lists lists) {
    wait_for_dependencies();
    if (!undecided.exist(writer.params.tag)) return;
    const std::int64_t slots = *lists.taken;
    if (slots != 0) {
        for_each_marked(keyed, undecided, [&](std::int64_t i, std::int64_t sum) {
            // Another block may be forgetting a short list, which stays short.
            if (DeviceAtomic<std::int64_t>{lists.lengths[sum]}.load(cuda::memory_order_relaxed) <= longest_list) return;
            for (int part = 0; part < keyed.parts; ++part) {
                const GridSuperaccumulator total = lists.total(lists.slots[sum], keyed.parts, part);
                LimbSplitter{[&](int k, Limb amount) { total.add_carrying(k, amount); }}.add(
                    widen(keyed.value((i * keyed.parts) + part)));
            }
        });
    }
    if (threadIdx.x < 32) walk_lists(writer, undecided, keyed, lists);

    if (!is_last_block(Block{}, writer.params.counters[writer_counters], writer.params.tag, gridDim.x)) return;
    for (std::int64_t slot = threadIdx.x; slot < slots; slot += threads) {
        const std::int64_t sum = lists.owners[slot];
        for (int part = 0; part < keyed.parts; ++part) {
            const GridSuperaccumulator total = lists.total(slot, keyed.parts, part);
            writer.targets(sum + part, sizeof(double)).store(0, round_limbs([&](int k) { return total.peek(k); }));
        }
        forget(undecided, lists, sum, keyed.parts);
    }
    if (threadIdx.x == 0) *lists.taken = 0;
    writer.close(Block{});
}

}  // namespace sumac::detail::many_keys
