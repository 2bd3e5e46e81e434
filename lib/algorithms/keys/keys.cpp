// Checks a call to `keyed_sums`, and runs it on the CPU, with separate exact sums for each run of the values.
#include <algorithm>
#include <vector>

#include "algorithms/keys/keys.hpp"

namespace sumac::detail {

template <Real T>
FutureHandle sum_by_key(CpuContext& context, const char* call, const Keyed<T>& keyed, const Delivery& delivery) {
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
            if (key < 0 || key >= keyed.count) throw InvalidArgument{call, bad_key(reported_place(i), keyed.count)};
            for (int part = 0; part < keyed.parts; ++part)
                mine[(key * keyed.parts) + part].add(keyed.values[(i * keyed.parts) + part]);
        }
    });
    return context.deliver(call, delivery, sums * delivery.bytes_each<KeyedSum>(), [&](const HostWriter& writer) {
        context.run(sums, [&](CpuContext::Share share) {
            for (std::int64_t s = share.begin; s < share.end; ++s) {
                for (std::int64_t run = 1; run < runs; ++run) totals[s].merge(totals[(run * sums) + s]);
                finish_on_host(KeyedSum{}, writer, s, {}, &totals[s]);
            }
        });
    });
}

FutureHandle entry::keyed_sums(const Call& call, const VectorView& values, const VectorView& keys, std::int64_t count) {
    constexpr std::int64_t most_sums = std::int64_t{1} << 20;
    return with_parts(call, values, [&]<class T>(Tag<T>, int parts) {
        const Keyed<T> keyed{static_cast<const T*>(values.data), values.size, parts, {call.name, keys}, count};
        require_within(call.name, "count", count, 0, most_sums / parts);
        const auto start = [&](const Delivery& delivery) {
            require_same_size(call.name, values, keys);
            require_inputs(call, values, keys, delivery);
            if (count == 0 && values.size != 0) throw InvalidArgument{call.name, bad_key(0, count)};
            if (count == 0) return call.context.queue().nothing(call.name);
            return with_backend(call, [&](auto& context) { return sum_by_key(context, call.name, keyed, delivery); });
        };
        return run_reduction(call, KeyedSum{}, start, InOrder{count * parts, 0, parts});
    });
}

}  // namespace sumac::detail
