// The last step of a global call on the GPU: it joins the ranks' records, and finishes them as any other totals.
#pragma once

#include <cstddef>
#include <cstdint>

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
};

/// Joins the rests of record `index` into `value`, in the order of the ranks.
template <class Op>
SUMAC_HOST_DEVICE void join_ranks([[maybe_unused]] const Op& op, [[maybe_unused]] const MergedRecords& records,
                                  [[maybe_unused]] std::int64_t index, [[maybe_unused]] RestValue<Op>& value) {
    if constexpr (!is_all_exact<Op>) {
        const auto* const rests = reinterpret_cast<const RestValue<Op>*>(records.rests);
        SUMAC_ROLLED
        for (std::uint32_t rank = 0; rank < records.ranks; ++rank)
            value = Split<Op>::rest(op).join(value, rests[(rank * records.stride) + index]);
    }
}

/// The finisher of `count` records from number `first` on, if they have exact sums.
template <class Block, class Op>
SUMAC_HOST_DEVICE auto global_finisher([[maybe_unused]] const Block& block, [[maybe_unused]] const Op& op,
                                       [[maybe_unused]] const GlobalStep& step, [[maybe_unused]] std::int64_t first,
                                       [[maybe_unused]] std::uint32_t count) {
    if constexpr (HasExactSums<Op>) {
        constexpr std::size_t run = GlobalStep::exact_run;
        const bool rounds = step.records.joined == nullptr;
        return Finisher<Op, Block, SumList<ExactSum>, WideWriter>{
            block,
            op,
            step.writer,
            {rounds ? step.records.sums + (first * Split<Op>::sums) : nullptr},
            rounds ? stages_of<Op, run>(block, step.writer.params, block.place() * run) : nullptr,
            first,
            count};
    } else {
        return NoSums{};
    }
}

/// One thread reports why there are no results. The host waits for their entries even so.
template <class Result>
SUMAC_HOST_DEVICE void withhold_results(const WideWriter& writer, Verdict verdict) {
    if (verdict.failed()) report(writer.params, verdict.fault(), verdict.figure());
    SUMAC_ROLLED
    for (std::uint32_t index = 0; index < writer.params.count; ++index) writer.skip<Result>(index);
}

/// All threads of every block call it. A launch whose results each have a mailbox entry, or that rings or restores, has
/// one block.
template <class Block, class Op, class Layout>
SUMAC_HOST_DEVICE void finish_global(const Block& block, const Op& op, const Layout& layout, const GlobalStep& step) {
    constexpr std::size_t sums = Split<Op>::sums;
    const MergedRecords& records = step.records;
    const WideWriter& writer = step.writer;
    const bool leader = block.thread() == 0;
    const std::uint32_t run =
        sums != 0 && block.threads() > GlobalStep::exact_run ? std::uint32_t{GlobalStep::exact_run} : block.threads();

    Verdict verdict;
    bool failed = false;
    if (step.agreement.doorbell != nullptr) {
        if (leader) verdict = step.agreement.ring();
        // The barrier extends the leader's acquire to the whole block.
        failed = block.count(verdict.failed()) != 0;
    }
    const Agreement::Signs signs = leader ? step.agreement.look() : Agreement::Signs{};

    // It goes round once even with no records, for the verdict.
    auto first = static_cast<std::int64_t>(block.place() * run);
    SUMAC_ROLLED
    for (bool more = !failed; more; first += block.places() * run, more = first < records.count) {
        const auto count = static_cast<std::uint32_t>(records.count - first < run ? records.count - first : run);
        const std::int64_t index = first + block.thread();
        const bool has_record = block.thread() < count;
        RestValue<Op> value = Split<Op>::rest(op).identity();

        // Rounding comes ahead of the verdict, which is slow to arrive. It runs none of the caller's joins.
        [[maybe_unused]] const auto finisher = global_finisher(block, op, step, first, count);
        if constexpr (sums != 0) {
            if (records.joined == nullptr) {
                if (has_record) Split<Op>::add_initial(op, value, finisher.sums.skip(block.thread() * sums));
                block.wait();
                finisher.round_sums();
            }
        }
        failed = block.count(signs.header != 0 || signs.lost != 0) != 0;
        if (failed) break;

        if (has_record) join_ranks(op, records, index, value);
        if (records.joined != nullptr) {
            if (has_record) reinterpret_cast<RestValue<Op>*>(records.joined)[index] = value;
        } else if constexpr (sums != 0) {
            finisher.deliver(value, layout);
        } else if (has_record) {
            finish_value(op, writer, index, value, layout);
        }
        block.wait();
    }

    if (failed && leader) [[unlikely]] {
        if (!verdict.failed()) verdict = step.agreement.explain(signs, block.place() == 0);
        withhold_results<ResultOf<Op>>(writer, verdict);
    }
    if (failed) block.wait();
    step.agreement.restore(block);
    writer.close(block);
}

}  // namespace sumac::detail

SUMAC_END_STRICT_CALLS
