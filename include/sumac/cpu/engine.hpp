// Runs a functor over an index range on the CPU, in chunks that do not depend on the thread count.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <sumac/accumulate/elementwise.hpp>
#include <sumac/accumulate/operation.hpp>
#include <sumac/cpu/context.hpp>
#include <sumac/cpu/instructions.hpp>
#include <sumac/cpu/lanes.hpp>
#include <sumac/protocol/ticket.hpp>

namespace sumac::detail {

/// The cut of `n` indices into chunks. Changing these constants changes the bits of inexact sums.
template <class Functor>
struct Chunks {
    static constexpr std::int64_t granule = is_elementwise<Functor> ? 8192 : 1024;
    static constexpr std::int64_t most = 1024;

    std::int64_t n;
    std::int64_t length = granule * (((n - 1) / (granule * most)) + 1);
    std::int64_t count = ((n - 1) / length) + 1;  // no indices make one empty chunk

    [[nodiscard]] std::int64_t begin(std::int64_t chunk) const { return chunk * length; }
    [[nodiscard]] std::int64_t end(std::int64_t chunk) const {
        return begin(chunk) + std::min(length, n - begin(chunk));
    }
};

template <class Functor>
void for_each_index(CpuContext& context, const char* /*call*/, std::int64_t n, const Functor& functor) {
    const Chunks<Functor> chunks{n};
    context.run(chunks.count, [&](std::int64_t chunk) {
        run_with(widest_instructions(), [&] {
            for (std::int64_t i = chunks.begin(chunk), end = chunks.end(chunk); i < end; ++i) functor(i);
        });
    });
}

template <class Op, class Functor>
Ticket reduce_indices(CpuContext& context, const char* call, std::int64_t n, const Op& op, const Functor& functor,
                      const Destination& destination) {
    using Value = ValueOf<Op>;
    void* const address = destination.address(context, call, 1);
    const Chunks<Functor> chunks{n};
    std::byte* const partials = context.partials(chunks.count * sizeof(Value));
    context.run(chunks.count, [&](std::int64_t chunk) {
        run_with(widest_instructions(), [&] {
            const Value partial = reduce_chunk(op, functor, chunks.begin(chunk), chunks.end(chunk));
            std::memcpy(partials + (chunk * sizeof(Value)), &partial, sizeof(Value));
        });
    });

    std::byte result[sizeof(ResultOf<Op>)];
    // Through `run` too, for its floating-point mode.
    context.run(1, [&](std::int64_t /*only*/) {
        Value total = op.identity();
        Value partial = total;
        for (std::int64_t chunk = 0; chunk < chunks.count; ++chunk) {
            std::memcpy(static_cast<void*>(&partial), partials + (chunk * sizeof(Value)), sizeof(Value));
            total = op.join(total, partial);
        }
        const ResultOf<Op> finished = detail::finish(op, total);
        std::memcpy(address != nullptr ? address : result, &finished, sizeof(result));
    });
    return context.ledger().finished(std::span{result, address != nullptr ? 0 : sizeof(result)});
}

}  // namespace sumac::detail
