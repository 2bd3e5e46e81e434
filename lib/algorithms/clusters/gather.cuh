// The kernel that adds up a measure for each cluster, whether a cluster has one site or all of them.
//
// A lane adds the terms of one cluster in its stretch of sites, and the lanes with that cluster join their totals. Each
// warp keeps the totals of the clusters that it meets most, so that few atomics ever contend for one in device memory.
#pragma once

#include <cstdint>

#include <cuda/std/utility>

#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/pack.cuh>

#include "algorithms/clusters/walk.hpp"
#include "algorithms/label/bits.hpp"
#include "algorithms/many/shuffle.cuh"

namespace sumac::detail {

inline constexpr unsigned gather_threads = 256;

template <class M>
class WarpGather {
    using Total = typename M::Total;

public:
    static constexpr unsigned slots = sizeof(Total) > 32 ? 32 : 64;
    static constexpr unsigned room = slots + (M::fields > 1 ? 32 : 0);  // the others are on their way out

    struct Held {
        std::uint32_t cluster;
        int votes;
        Total total;
    };

    /// `cache` is the warp's own. It has a slot for each remainder of a cluster's number.
    __device__ WarpGather(const M& measure, Held* cache) : measure_{measure}, cache_{cache} {
        for (unsigned slot = lane(); slot < slots; slot += 32) cache[slot] = {no_index, 0, {}};
        __syncwarp();
    }

    /// Each lane passes its own stretch, which may lie past the last site.
    __device__ void add_stretch(const LabeledSites& sites, std::uint32_t first) const {
        SiteCursor at{sites, ::min(first, sites.box.size)};
        std::uint32_t clusters[stretch_sites];
        decltype(measure_.term({}, at)) terms[stretch_sites] = {};
#pragma unroll
        for (std::uint32_t k = 0; k < stretch_sites; ++k) {
            clusters[k] = no_index;
            if (at.index == sites.box.size) continue;
            const std::uint32_t cluster = at.cluster();
            if (cluster != no_index && measure_.takes(cluster)) {
                clusters[k] = cluster;
                terms[k] = measure_.term(key(cluster), at);
            }
            at.advance();
        }
#pragma unroll 1
        while (true) {
            // The least number is the most likely to be that of a large cluster, which other lanes have too.
            std::uint32_t chosen = no_index;
            for (const std::uint32_t cluster : clusters) chosen = ::min(chosen, cluster);
            const Mask busy = __ballot_sync(~0U, int{chosen != no_index});
            if (busy == 0) return;
            Total total{};
#pragma unroll
            for (std::uint32_t k = 0; k < stretch_sites; ++k) {
                if (clusters[k] != chosen || chosen == no_index) continue;
                measure_.add(key(chosen), total, terms[k]);
                clusters[k] = no_index;
            }
            const Mask peers = __match_any_sync(~0U, chosen) & (chosen == no_index ? 1U << lane() : ~0U);
            join_peers(key(chosen), peers, busy, total);
            offer({lowest_one(peers) == lane() ? chosen : no_index, __popc(peers), total});
        }
    }

    /// Empties one slot of all the block's caches, which lie one after another.
    __device__ void empty(const Held* slot) const {
        Held kept = *slot;
#pragma unroll 1
        for (unsigned warp = 1; warp <= gather_threads / 32; ++warp) {
            Held next = warp < gather_threads / 32 ? slot[std::size_t{warp} * room] : Held{no_index, INT32_MAX, {}};
            if (next.cluster == kept.cluster && kept.cluster != no_index) {
                measure_.merge(key(kept.cluster), kept.total, next.total);
                continue;
            }
            if (next.votes > kept.votes) cuda::std::swap(next, kept);
            if (next.cluster != no_index) measure_.flush(key(next.cluster), next.total);
        }
    }

private:
    __device__ static unsigned lane() { return threadIdx.x % 32; }
    __device__ static Measure::Key key(std::uint32_t cluster) { return {cluster, blockIdx.y}; }

    /// The first of `peers` gets their total. In each round every second one that is left gives its own away.
    __device__ void join_peers(Measure::Key of, Mask peers, [[maybe_unused]] Mask busy, Total& total) const {
        if constexpr (requires { M::join_warp(total); }) {
            if (__any_sync(~0U, int{peers == busy}) != 0) return M::join_warp(total);
        }
        Mask later = peers & (~1U << lane());
#pragma unroll 1
        for (unsigned number = __popc(peers & ~(~0U << lane())); __any_sync(~0U, int{later != 0}) != 0; number /= 2) {
            const Total other = shuffled(total, lowest_one(later));
            const bool gives = number % 2 != 0;
            if (!gives && later != 0) measure_.merge(of, total, other);
            const Mask givers = __ballot_sync(~0U, int{gives});
            later = gives ? 0 : later & ~givers;
        }
    }

    /// No two lanes offer one cluster. A slot goes to another only once those have outvoted its own.
    __device__ void offer(Held offered) const {
        constexpr int most_votes = 128;
        Held& slot = cache_[offered.cluster % slots];
        const bool hits = offered.cluster != no_index && slot.cluster == offered.cluster;
        __syncwarp();  // That load may take in `votes` too, which another lane is about to write.
        if (hits) {
            measure_.merge(key(offered.cluster), slot.total, offered.total);
            slot.votes = ::min(slot.votes + offered.votes, most_votes);
            offered.cluster = no_index;
        }
        __syncwarp();
        if (__all_sync(~0U, offered.cluster == no_index) != 0) return;
        const Mask rivals = __match_any_sync(~0U, offered.cluster == no_index ? no_index : offered.cluster % slots);
        if (offered.cluster != no_index && lowest_one(rivals) == lane()) {
            slot.votes -= offered.votes;
            if (slot.votes < 0) cuda::std::swap(slot, offered);
        }
        flush(offered);
        __syncwarp();
    }

    __device__ void flush(const Held& own) const {
        if constexpr (M::fields == 1) {
            if (own.cluster != no_index) measure_.flush(key(own.cluster), own.total);
        } else {
            Held* const leaving = cache_ + slots;
            const Mask owners = __ballot_sync(~0U, own.cluster != no_index);
            if (own.cluster != no_index) leaving[__popc(owners & ~(~0U << lane()))] = own;
            __syncwarp();
            for (unsigned k = lane(); k < ones_in(owners) * M::fields; k += 32) {
                const Held& held = leaving[k / M::fields];
                measure_.flush_field(key(held.cluster), held.total, k % M::fields);
            }
        }
    }

    const M& measure_;
    Held* cache_;
};

/// A block takes `turns` stretches for each thread, of part `blockIdx.y`.
template <class M>
__global__ void __launch_bounds__(gather_threads, 3)
    gather_kernel(const __grid_constant__ LabeledSites sites, const __grid_constant__ M measure,
                  const std::uint32_t turns) {
    using Gather = WarpGather<M>;
    using Caches = typename Gather::Held[gather_threads / 32][Gather::room];
    auto& caches = CudaBlock<gather_threads>::stage<Caches>();
    wait_for_dependencies();
    if (!measure.has_work()) return;
    const Gather gather{measure, caches[threadIdx.x / 32]};
#pragma unroll 1
    for (std::uint32_t turn = 0; turn < turns; ++turn)
        gather.add_stretch(sites, ((((blockIdx.x * turns) + turn) * gather_threads) + threadIdx.x) * stretch_sites);
    __syncthreads();
    if (threadIdx.x < Gather::slots) gather.empty(&caches[0][threadIdx.x]);
}

}  // namespace sumac::detail
