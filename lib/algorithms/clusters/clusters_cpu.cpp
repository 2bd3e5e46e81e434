// Measures clusters on the CPU.
#include <algorithm>

#include "algorithms/clusters/clusters.hpp"

namespace sumac::detail {

template <>
struct ClusterEngine<Cpu> {
    template <class Stage>
    static void for_each_stretch(CpuContext& context, const char* /*call*/, std::int64_t n, const Stage& stage) {
        constexpr std::int64_t granule = 4096;
        context.run((n + granule - 1) / granule, [&](CpuContext::Share share) {
            stage(std::min(share.begin * granule, n), std::min(share.end * granule, n));
        });
    }

    template <class Finish>
    static FutureHandle deliver(CpuContext& context, const char* call, std::int64_t count, const Finish& finish,
                                const ClusterStatus* status, InputError input_error, void* address) {
        using Result = decltype(finish(0));
        if (status->bad_site != no_index)
            throw InvalidArgument{call, input_error.words(status->bad_site, input_error.bound)};
        if (status->overflowed != 0) throw OverflowError{call, overflow_cause};
        const Destination destination =
            address == nullptr ? Destination{} : Destination{Into{static_cast<Result*>(address), count}};
        return deliver_on_host<Result>(context, call, count, destination, [&](const HostWriter<Result>& writer) {
            for_each_stretch(context, call, count, [&](std::int64_t begin, std::int64_t end) {
                for (std::int64_t i = begin; i < end; ++i) writer(i, finish(i));
            });
        });
    }
};

template struct CompiledClusters<Cpu>;

}  // namespace sumac::detail
