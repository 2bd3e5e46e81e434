// Sums by key on the CPU. Each run of the values has exact sums of its own, which are then merged.
#include <algorithm>
#include <vector>

#include <sumac/reduce.hpp>

#include "algorithms/segments/segments.hpp"

namespace sumac::detail {

template <Real T>
FutureHandle sum_by_key(CpuContext& context, const Keyed<T>& keyed, const Destination& destination) {
    const std::int64_t sums = keyed.count * keyed.parts;
    // Past the first, the runs' sums take no more memory than the values do.
    const std::int64_t affordable = keyed.n * sizeof(T) / (keyed.count * sizeof(ExactSum));
    const std::int64_t runs = std::clamp<std::int64_t>(affordable, 1, context.threads_for(affordable / 16));
    const std::int64_t length = (keyed.n / runs) + 1;
    std::vector<ExactSum> totals(runs * sums);
    context.run(runs, [&](CpuContext::Share share) {
        ExactSum* const mine = totals.data() + (share.begin * sums);
        for (std::int64_t i = share.begin * length; i < std::min(share.end * length, keyed.n); ++i) {
            const std::int64_t key = keyed.keys[i];
            if (key < 0 || key >= keyed.count)
                throw InvalidArgument{keyed.call, bad_key(reported_place(i), keyed.count)};
            for (int part = 0; part < keyed.parts; ++part)
                mine[(key * keyed.parts) + part].add(keyed.values[(i * keyed.parts) + part]);
        }
    });
    const auto fill = [&](const HostWriter<double>& writer) {
        context.run(sums, [&](CpuContext::Share share) {
            for (std::int64_t s = share.begin; s < share.end; ++s) {
                for (std::int64_t run = 1; run < runs; ++run) totals[s].merge(totals[(run * sums) + s]);
                if (destination.takes_records) {
                    HostWriter<ExactSum>{writer.results}(s, totals[s]);
                } else {
                    writer(s, totals[s].rounded());
                }
            }
        });
    };
    return deliver_on_host<double>(context, keyed.call, sums, destination, fill, destination.record_bytes<KeyedSum>());
}

template FutureHandle sum_by_key(CpuContext&, const Keyed<float>&, const Destination&);
template FutureHandle sum_by_key(CpuContext&, const Keyed<double>&, const Destination&);

}  // namespace sumac::detail
