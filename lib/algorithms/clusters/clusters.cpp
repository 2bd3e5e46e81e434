// The entries that measure clusters, and their CPU engine.
#include <algorithm>
#include <array>
#include <utility>

#include "algorithms/clusters/clusters.hpp"

namespace sumac::detail {

namespace {

struct CpuClusters {
    /// A thread keeps the totals of the clusters that it has met last, so that few atomics contend for a large one.
    template <class M>
    static void gather(CpuContext& context, const char* /*call*/, const LabeledSites& sites, const M& measure,
                       std::uint32_t parts) {
        struct Held {
            std::uint32_t cluster = no_index;
            typename M::Total total{};
        };
        for (std::uint32_t part = 0; part < parts && measure.has_work(); ++part) {
            const auto release = [&](const Held& held) {
                if (held.cluster != no_index) measure.flush({held.cluster, part}, held.total);
            };
            for_each_range(context, sites.box.size, [&](std::uint32_t begin, std::uint32_t end) {
                std::array<Held, 256> cache;
                walk(sites, begin, end, [&](std::uint32_t cluster, const SiteCursor& at) {
                    if (!measure.takes(cluster)) return;
                    Held& held = cache[cluster % cache.size()];
                    if (held.cluster != cluster) release(std::exchange(held, {cluster}));
                    measure.add({cluster, part}, held.total, measure.term({cluster, part}, at));
                });
                std::ranges::for_each(cache, release);
            });
        }
    }

    template <class Stage>
    static void for_each_range(CpuContext& context, std::int64_t n, const Stage& stage) {
        constexpr std::int64_t granule = 4096;
        context.run(cuda::ceil_div(n, granule), [&](CpuContext::Share share) {
            stage(std::min(share.begin * granule, n), std::min(share.end * granule, n));
        });
    }

    template <class Finish>
    static FutureHandle deliver(CpuContext& context, const char* call, std::int64_t count, const Finish& finish,
                                const ClusterStatus* status, InputError input_error, const Delivery& delivery) {
        using Result = decltype(finish(0));
        if (status->bad_site() != no_index)
            throw InvalidArgument{call, input_error.message(status->bad_site(), input_error.bound)};
        if (status->overflowed != 0) throw OverflowError{call, overflow_cause};
        return context.deliver(call, delivery, count * sizeof(Result), [&](const HostWriter& writer) {
            for_each_range(context, count, [&](std::int64_t begin, std::int64_t end) {
                for (std::int64_t i = begin; i < end; ++i) writer.write(i, finish(i));
            });
        });
    }
};

FutureHandle measure_on(CpuContext& context, const Call& call, const Measurement& asked) {
    return ClusterCall<CpuClusters, CpuContext>{context, call, asked}.run();
}

FutureHandle measure(const Call& call, const Measurement& asked) {
    FutureHandle handle;
    run_call(call.context, call.name,
             [&] { handle = with_backend(call, [&](auto& context) { return measure_on(context, call, asked); }); });
    return handle;
}

}  // namespace

std::uint32_t add_up_counts(const char* call, const VectorView counts, std::uint32_t* firsts) {
    static_assert(offsetof(Census, count) == 0);
    const auto count_of = [&](std::int64_t lattice) {
        return from_bytes<std::int64_t>(static_cast<const std::byte*>(counts.data) + (lattice * counts.element_bytes));
    };
    std::uint64_t total = 0;
    std::uint64_t bits = 0;
    // The GPU waits for this loop, so the checks come after it.
#pragma GCC unroll 8
    for (std::int64_t lattice = 0; lattice < counts.size; ++lattice) {
        const std::int64_t count = count_of(lattice);
        if (firsts != nullptr) firsts[lattice] = static_cast<std::uint32_t>(total);
        total += count;
        bits |= count;
    }
    for (std::int64_t lattice = 0, sum = 0; (bits | total) > INT32_MAX && lattice < counts.size; ++lattice) {
        require_within(call, "count", count_of(lattice), 0, INT32_MAX);
        sum += count_of(lattice);
        require_within(call, "the sum of the counts", sum, 0, INT32_MAX);
    }
    if (firsts != nullptr) firsts[counts.size] = static_cast<std::uint32_t>(total);
    return static_cast<std::uint32_t>(total);
}

FutureHandle entry::cluster_shapes(const Call& call, const Labeled& labeled) {
    return measure(call, {labeled});
}

FutureHandle entry::cluster_sums(const Call& call, const Labeled& labeled, const ArrayView& field) {
    return measure(call, {labeled, &field});
}

FutureHandle entry::cluster_centroids(const Call& call, const Labeled& labeled, const ArrayView& weights) {
    return measure(call, {labeled, &weights, true});
}

}  // namespace sumac::detail
