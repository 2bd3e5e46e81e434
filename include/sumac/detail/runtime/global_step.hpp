// The last step of a global call on the GPU: it joins the ranks' records, and finishes them as any other totals.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/agreement.hpp>
#include <sumac/detail/runtime/finisher.hpp>
#include <sumac/detail/runtime/result_writer.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac::detail {

/// What the collectives have left, in memory that the GPU can reach.
struct MergedRecords {
    std::int64_t count = 0;
    ExactSum* sums = nullptr;          // those of all the records, added over the ranks
    const std::byte* rests = nullptr;  // `count` for each of `ranks`
    std::uint32_t ranks = 1;
    std::int64_t stride = 0;      // from one rank's to the next's, in rests
    std::byte* joined = nullptr;  // if it is not null, the step only joins the rests, and leaves them here
};

/// The arguments of the kernel.
struct GlobalStep {
    static constexpr unsigned threads = 128;
    static constexpr std::uint32_t exact_run = 32;  // the records with exact sums that a block takes at once

    WideWriter writer;
    MergedRecords records;
    Agreement agreement;
    Word* failure = nullptr;  // device memory that gets a copy of its fault, for a later kernel of the same call

    SUMAC_HOST_DEVICE void copy_fault(Fault fault, std::uint32_t figure) const {
        if (failure != nullptr) raise_to(*failure, tagged(static_cast<std::uint32_t>(fault) + 1, figure));
    }
};

/// Joins the rests of record `index` into `value`, in the order of the ranks.
template <class Op>
SUMAC_HOST_DEVICE void join_ranks([[maybe_unused]] const Op& op, [[maybe_unused]] const MergedRecords& records,
                                  [[maybe_unused]] std::int64_t index, [[maybe_unused]] RestValue<Op>& value) {
    if constexpr (!is_all_exact<Op>) {
        const auto* const rests = reinterpret_cast<const RestValue<Op>*>(records.rests);
        RestValue<Op> next = value;
        SUMAC_ROLLED
        for (std::uint32_t rank = 0; rank < records.ranks; ++rank) {
            // The memory was written as another type.
            std::memcpy(static_cast<void*>(&next),
                        __builtin_assume_aligned(rests + (rank * records.stride) + index, alignof(RestValue<Op>)),
                        sizeof(next));
            value = Split<Op>::rest(op).join(value, next);
        }
    }
}

/// A programmatic dependent launch may then start, and wait on the GPU for this kernel's end. Any sooner, and it would
/// hold multiprocessors for as long as another rank is late.
SUMAC_HOST_DEVICE inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// One thread reports why there are no results. The host waits for their entries even so.
template <class Result>
SUMAC_HOST_DEVICE void withhold_results(const WideWriter& writer, Verdict verdict) {
    report(writer.params, verdict.fault(), verdict.figure());
    SUMAC_ROLLED
    for (std::uint32_t index = 0; index < writer.params.count; ++index) writer.skip<Result>(index);
}

/// Finishes, or only joins, `count` records from number `first` on. All threads of the block call it.
template <class Block, class Op, class Layout>
SUMAC_HOST_DEVICE void finish_run(const Block& block, const Op& op, const Layout& layout, const GlobalStep& step,
                                  const MergedRecords& records, std::int64_t first, std::uint32_t count) {
    const std::int64_t index = first + block.thread();
    const bool has_record = block.thread() < count;
    RestValue<Op> value = Split<Op>::rest(op).identity();
    if (has_record) join_ranks(op, records, index, value);

    if (records.joined != nullptr) {
        if (has_record) reinterpret_cast<RestValue<Op>*>(records.joined)[index] = value;
    } else if constexpr (HasExactSums<Op>) {
        constexpr std::size_t run = GlobalStep::exact_run;
        const SumList<ExactSum> sums{records.sums + (first * Split<Op>::sums)};
        const Finisher<Op, Block, SumList<ExactSum>, WideWriter> finisher{
            block, op,   step.writer, sums, stages_of<Op, run>(block, step.writer.params, block.place() * run),
            first, count};
        if (has_record) Split<Op>::add_initial(op, value, sums.skip(block.thread() * Split<Op>::sums));
        block.wait();
        finisher.round_sums();
        block.wait();
        finisher.deliver(value, layout);
    } else if (has_record) {
        if (detail::overflows(op, value)) step.copy_fault(Fault::no_total, figure_of(NoTotal::overflow));
        finish_value(op, step.writer, index, value, layout);
    }
    block.wait();
}

/// All threads of every block call it. A launch whose results each have a mailbox entry has one block.
template <class Block, class Op, class Layout>
SUMAC_HOST_DEVICE void finish_global(const Block& block, const Op& op, const Layout& layout, const GlobalStep& step) {
    // Thread 0 gets a short record, and is also the one to finish it.
    Word short_record = 0;
    const bool is_short = !HasExactSums<Op> && sizeof(RestValue<Op>) <= sizeof(Word) && step.agreement.has_short_record;
    MergedRecords records = step.records;
    if (is_short) records.rests = reinterpret_cast<const std::byte*>(&short_record);
    const Verdict verdict = step.agreement.reach(block, short_record);
    // The barrier also extends thread 0's acquire to the whole block.
    const bool failed = block.count(verdict.failed()) != 0;
    let_next_kernel_start();
    if (failed) [[unlikely]] {
        if (block.thread() == 0) step.copy_fault(verdict.fault(), verdict.figure());
        if (block.thread() == 0) withhold_results<ResultOf<Op>>(step.writer, verdict);
    } else {
        constexpr std::uint32_t most = HasExactSums<Op> ? GlobalStep::exact_run : GlobalStep::threads;
        const std::uint32_t run = block.threads() < most ? block.threads() : most;
        const std::int64_t count = step.records.count;
        SUMAC_ROLLED
        for (auto first = static_cast<std::int64_t>(block.place() * run); first < count; first += block.places() * run)
            finish_run(block, op, layout, step, records, first,
                       static_cast<std::uint32_t>(count - first < run ? count - first : run));
    }
    step.agreement.clear_message(block);
    step.writer.close(block);
}

}  // namespace sumac::detail

SUMAC_END_STRICT_CALLS
