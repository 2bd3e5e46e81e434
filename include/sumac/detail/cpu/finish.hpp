// The host's last step of a reduction: it makes a result, or a record, of the rest's total and the exact sums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <sumac/detail/cpu/exact_lanes.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/record.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/error.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// Writes results to the caller's array, or to the bytes of a future.
template <class Result>
struct HostWriter {
    std::byte* results;

    SUMAC_HOST_DEVICE void operator()(std::int64_t index, const Result& result) const {
        std::memcpy(results + (index * sizeof(Result)), &result, sizeof(Result));
    }
};

/// Fills in the exact sums of a result, one after another, from those of `threads` threads.
struct GatherSums {
    ExactLanes* next;
    std::size_t per_thread;
    int threads;

    SUMAC_HOST_DEVICE void operator()(double& result) { result = next_sum().rounded(); }
    SUMAC_HOST_DEVICE void operator()(ExactSum& result) { result = next_sum(); }

    SUMAC_HOST_DEVICE const ExactSum& next_sum() {
        ExactLanes* const first = next++;
        for (int thread = 1; thread < threads; ++thread) first->total().merge(first[thread * per_thread].total());
        return first->total();
    }
};

/// Writes the bytes of the result for the rest's `total` and the threads' `sums`, or throws `OverflowError`.
template <class Op>
void finish_to(const char* call, void* address, const Op& op, RestValue<Op>& total, ExactLanes* sums, int threads) {
    if constexpr (HasExactSums<Op>) Split<Op>::add_initial(op, total, ExactLanes::DirectSink{sums});
    if (detail::overflows(Split<Op>::rest(op), total)) throw OverflowError{call, overflow_cause};
    if constexpr (HasExactSums<Op>) {
        alignas(StageOf<Op>) std::byte bytes[sizeof(StageOf<Op>)] = {};
        auto& stage = *reinterpret_cast<StageOf<Op>*>(bytes);
        Split<Op>::finish_rest(op, total, stage);
        GatherSums fill{sums, Split<Op>::sums, threads};
        Split<Op>::each_sum(stage, fill);
        const ResultOf<Op>& result = EpilogueTraits<Op>::of(op, stage, 0);
        std::memcpy(address, &result, sizeof(result));
    } else {
        const ResultOf<Op> result = detail::finish(op, total);
        std::memcpy(address, &result, sizeof(result));
    }
}

/// The same for the record.
inline void record_to(std::byte* record, RecordShape shape, const void* total, ExactLanes* sums, int threads) {
    GatherSums gather{sums, shape.sums, threads};
    for (std::size_t s = 0; s < shape.sums; ++s)
        std::memcpy(record + (s * sizeof(ExactSum)), &gather.next_sum(), sizeof(ExactSum));
    std::memcpy(record + shape.rest_offset(), total, shape.rest_bytes);
}

}  // namespace sumac::detail
