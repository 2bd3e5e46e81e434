// The entries that measure clusters, and their CPU engine.
#include <algorithm>

#include "algorithms/clusters/clusters.hpp"

namespace sumac::detail {

namespace {

struct CpuClusters {
    template <class Stage>
    static void for_each_range(CpuContext& context, const char* /*call*/, std::int64_t n, const Stage& stage) {
        constexpr std::int64_t granule = 4096;
        context.run(cuda::ceil_div(n, granule), [&](CpuContext::Share share) {
            stage(std::min(share.begin * granule, n), std::min(share.end * granule, n));
        });
    }

    template <class Finish>
    static FutureHandle deliver(CpuContext& context, const char* call, std::int64_t count, const Finish& finish,
                                const ClusterStatus* status, InputError input_error, const Delivery& delivery) {
        using Result = decltype(finish(0));
        if (status->bad_site != no_index)
            throw InvalidArgument{call, input_error.message(status->bad_site, input_error.bound)};
        if (status->overflowed != 0) throw OverflowError{call, overflow_cause};
        return context.deliver(call, delivery, count * sizeof(Result), [&](const HostWriter& writer) {
            for_each_range(context, call, count, [&](std::int64_t begin, std::int64_t end) {
                for (std::int64_t i = begin; i < end; ++i) writer.write(i, finish(i));
            });
        });
    }
};

FutureHandle measure_on(CpuContext& context, const Call& call, const Labeled& labeled, const ArrayView* field) {
    return ClusterCall<CpuClusters, CpuContext>{context, call, labeled, field}.run();
}

FutureHandle measure(const Call& call, const Labeled& labeled, const ArrayView* field) {
    FutureHandle handle;
    run_call(call.context, call.name, [&] {
        handle = with_backend(call, [&](auto& context) { return measure_on(context, call, labeled, field); });
    });
    return handle;
}

}  // namespace

FutureHandle entry::cluster_shapes(const Call& call, const Labeled& labeled) {
    return measure(call, labeled, nullptr);
}

FutureHandle entry::cluster_sums(const Call& call, const Labeled& labeled, const ArrayView& field) {
    return measure(call, labeled, &field);
}

}  // namespace sumac::detail
