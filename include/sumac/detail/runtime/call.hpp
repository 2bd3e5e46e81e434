// Turns one rank's reduction into a global one. The engines below it know of no other rank.
#pragma once

#include <concepts>
#include <cstdint>

#include <sumac/detail/cpu/context.hpp>
#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/runtime/context.hpp>
#include <sumac/detail/runtime/erased_op.hpp>
#include <sumac/detail/runtime/exchange.hpp>
#include <sumac/error.hpp>
#include <sumac/range.hpp>

namespace sumac::detail {

template <class Context, class Op, class Layout>
FutureHandle merge_ranks(Context& context, Exchange& exchange, const char* call, const Op& op,
                         const Destination& destination, FunctionRef<FutureHandle(const Destination&)> work,
                         const Layout& layout) {
    if (context.is_captured()) {
        throw InvalidArgument{call,
                              "a reduction over several ranks cannot be captured in a graph, since its result goes by "
                              "way of the host; a call on reducer.local() can"};
    }
    const auto merge = [&]<class Merged>(const Merged& merged) {
        const auto start = [&] { return work(destination.writes_records()); };
        return exchange.merge(OpEraser<Merged, Layout>{merged, layout}.erased(call), start);
    };
    // Later work on the stream may read what an epilogue writes, or the destination, so those calls wait here.
    if constexpr (EpilogueTraits<Op>::touches_memory && std::same_as<Context, CudaContext>) {
        const FutureHandle stages = merge(static_cast<const typename EpilogueTraits<Op>::Inner&>(op));
        return run_epilogue_on_device(context, call, op, stages.own_results(), destination.data());
    } else {
        FutureHandle merged = merge(op);
        if (!EpilogueTraits<Op>::touches_memory && !destination.array) return merged;
        const auto results = merged.own_results();
        if (!destination.array) return merged;
        context.copy_in(call, destination.data(), results);
        return context.queue().finished({});
    }
}

/// The ticket of a call with `op`, over all the ranks of `reducer`. `work(destination)` starts this rank's part, and
/// holds every check that may fail on one rank alone.
template <class Reducer, class Op, class Work, class Layout = InOrder>
FutureHandle over_ranks(const Reducer& reducer, const char* call, const Op& op, const Destination& destination,
                        const Work& work, const Layout& layout = {}) {
    return run_call(reducer.context(), call, [&]() -> FutureHandle {
        Exchange* const exchange = reducer.exchange();
        // A count out of range is refused by `work`, on all ranks alike.
        const std::int64_t records = layout.records;
        if (exchange == nullptr || records < 1 || records > INT32_MAX) return work(destination);
        return merge_ranks(reducer.context(), *exchange, call, op, destination, work, layout);
    });
}

}  // namespace sumac::detail
