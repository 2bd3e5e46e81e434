// Runs a functor over an index range on the CPU, in chunks that do not depend on the thread count.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/detail/cpu/context.hpp>
#include <sumac/detail/cpu/exact_lanes.hpp>
#include <sumac/detail/cpu/instructions.hpp>
#include <sumac/detail/cpu/lanes.hpp>
#include <sumac/detail/ops/elementwise.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/finisher.hpp>
#include <sumac/detail/runtime/future_handle.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The fewest indices that are worth a thread.
template <class Functor>
inline constexpr std::int64_t granule_of = has_own_rounds<Functor> ? 8192 : 1024;

/// The division of `n` indices into chunks. Changing these constants changes the bits of inexact sums.
template <class Functor>
struct Chunks {
    static constexpr std::int64_t granule = granule_of<Functor>;
    static constexpr std::int64_t most = 1024;

    std::int64_t n;
    std::int64_t length = granule * pieces_of(n, granule* most);
    std::int64_t count = pieces_of(n, length);  // no indices make one empty chunk

    [[nodiscard]] std::int64_t begin(std::int64_t chunk) const { return chunk * length; }
    [[nodiscard]] std::int64_t end(std::int64_t chunk) const {
        return begin(chunk) + std::min(length, n - begin(chunk));
    }
};

template <class Functor>
void for_each_index(CpuContext& context, const char* /*call*/, std::int64_t n, const Functor& given) {
    const Chunks<Functor> chunks{n};
    context.run(chunks.count, [&](CpuContext::Share share) {
        run_with(widest_instructions(), [&] {
            const auto& functor = prepared(given);
            const std::int64_t end = std::min(chunks.begin(share.end), n);
            std::int64_t i = chunks.begin(share.begin);
            if constexpr (has_own_rounds<Functor>) {
                for (; end - i >= lane_count; i += lane_count)
                    run_round(functor, i, [](int /*lane*/, const auto& /*term*/) {});
            }
            for (; i < end; ++i) functor(i);
        });
    });
}

template <class Op, class Functor>
FutureHandle reduce_indices(CpuContext& context, const char* call, std::int64_t n, const Op& op, const Functor& functor,
                            const Delivery& delivery) {
    using Value = RestValue<Op>;
    constexpr std::size_t sums = Split<Op>::sums;

    const Chunks<Functor> chunks{n};
    std::byte* const partials = context.partials(chunks.count * sizeof(Value));
    ExactLanes* const exact = sums == 0 ? nullptr : context.exact_sums(context.threads_for(chunks.count) * sums);
    const int threads = context.run(chunks.count, [&](CpuContext::Share share) {
        const Instructions instructions = widest_instructions();
        const std::span<ExactLanes> mine{exact + (share.thread * sums), sums};
        for (ExactLanes& sum : mine) sum.reset(instructions);
        for (std::int64_t chunk = share.begin; chunk < share.end; ++chunk) {
            run_with(instructions, [&] {
                const Value partial =
                    reduce_chunk(op, prepared(functor), chunks.begin(chunk), chunks.end(chunk), mine.data());
                std::memcpy(partials + (chunk * sizeof(Value)), &partial, sizeof(Value));
            });
        }
        for (ExactLanes& sum : mine) sum.fold();
    });

    return context.deliver(call, delivery, delivery.bytes_each<Op>(), [&](const HostWriter& writer) {
        // Through `run` too, for its floating-point mode.
        context.run(1, [&](CpuContext::Share /*only*/) {
            const RestOf<Op> rest = Split<Op>::rest(op);
            Value total = rest.identity();
            for (std::int64_t chunk = 0; chunk < chunks.count; ++chunk) {
                total = rest.join(total, from_bytes<Value>(partials + (chunk * sizeof(Value))));
            }
            if constexpr (sums != 0) {
                for (std::size_t s = sums; s < threads * sums; ++s) exact[s % sums].merge(exact[s]);
            }
            finish_on_host(op, writer, 0, total, exact);
        });
    });
}

}  // namespace sumac::detail
