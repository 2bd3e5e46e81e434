// Turns the totals of reductions into results or records, for every kernel, the CPU back end and the ranks' merge.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/grid_superaccumulator.hpp>
#include <sumac/detail/runtime/result_writer.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS
namespace sumac::detail {

/// The usual layout of a call's results: one for each reduction, in their order.
struct InOrder {
    std::int64_t records = 1;
    std::int64_t first = 0;  // the first record that this rank brings
    int parts = 1;           // the results that the caller takes for one, as with the parts of a complex sum
    std::int64_t row = 0;    // the length of a row, if the caller takes them for a matrix

    [[nodiscard]] std::int64_t results() const { return records; }

    template <class Writer, class Result>
    SUMAC_HOST_DEVICE static void deliver(const Writer& writer, std::int64_t index, const Result& result) {
        writer.write(index, result);
    }
};

/// Finishes reduction `index` of an operation with no exact sums. One thread calls it.
template <class Op, class Writer, class Layout = InOrder>
SUMAC_HOST_DEVICE void finish_value(const Op& op, const Writer& writer, std::int64_t index, const ValueOf<Op>& total,
                                    const Layout& layout = {}) {
    if (writer.takes_records()) [[unlikely]] {
        writer.write_record(index, total);
    } else if (detail::overflows(op, total)) [[unlikely]] {
        writer.template overflow<ResultOf<Op>>(index);
    } else if constexpr (EpilogueTraits<Op>::has_epilogue) {
        layout.deliver(writer, index, op.finish(total, static_cast<int>(index)));
    } else {
        layout.deliver(writer, index, detail::finish(op, total));
    }
}

/// Rounds or copies one superaccumulator after another into the results. All threads of the block call it.
template <class Block, class Sums, bool Wide>
class SumReader {
public:
    SUMAC_HOST_DEVICE SumReader(const Block& block, Sums sums)
        : block_{block},
          sums_{sums},
          warps_{block.threads() < Block::warp_size ? 1 : block.threads() / Block::warp_size},
          // The last warp goes first, since the first ones have the partials to read.
          turn_{warps_ - 1 - (block.thread() / Block::warp_size)} {}

    SUMAC_HOST_DEVICE void operator()(double& result) {
        if (turn_ == 0) {
            if constexpr (Wide) {
                sums_.round_alone(block_, result);
            } else {
                block_.round([sums = sums_](int k) { return sums.take(k); }, result);
            }
            turn_ = warps_;
        }
        --turn_;
        sums_ = sums_.skip(1);
    }

    SUMAC_HOST_DEVICE void operator()(ExactSum& result) {
        for (auto k = static_cast<int>(block_.thread()); k < limb_count; k += static_cast<int>(block_.threads())) {
            limbs_of(result)[k] = sums_.take(k);
        }
        sums_ = sums_.skip(1);
    }

private:
    const Block& block_;
    Sums sums_;
    unsigned warps_;
    unsigned turn_;  // rounded sums to let pass before this warp's; a partial warp starts at -1 and never gets one
};

/// Finishes `count` reductions with exact sums, from number `first` on. All threads of the block call `round_sums`,
/// pass a barrier, and call `deliver`. Between them, those take each limb of `sums` once.
template <class Op, class Block, class Sums, class Writer>
struct Finisher {
    using Stage = StageOf<Op>;

    const Block& block;
    const Op& op;
    const Writer& writer;
    Sums sums;
    Stage* stages;  // room to assemble each result
    std::int64_t first;
    std::uint32_t count;

    SUMAC_HOST_DEVICE void round_sums() const {
        if (writer.takes_records()) [[unlikely]]
            return;
        SumReader<Block, Sums, std::same_as<Writer, WideWriter>> reader{block, sums};
        SUMAC_ROLLED
        for (std::uint32_t e = 0; e < count; ++e) Split<Op>::each_sum(stages[e], reader);
    }

    /// Thread e passes `rest`, the total of all that is no exact sum in reduction `first + e`. Only a result that fits
    /// tagged words can have another `layout` than `InOrder`.
    template <class Layout = InOrder>
    SUMAC_HOST_DEVICE void deliver(RestValue<Op>& rest, const Layout& layout = {}) const {
        if (writer.takes_records()) [[unlikely]]
            return write_records(rest);
        const std::uint32_t e = block.thread();
        const std::int64_t index = first + e;
        bool overflows = e < count && detail::overflows(Split<Op>::rest(op), rest);
        if (e < count && !overflows) Split<Op>::finish_rest(op, rest, stages[e]);

        if constexpr (fits_tagged_words(sizeof(Stage)) || EpilogueTraits<Op>::has_epilogue) {
            if (e < count && !overflows)
                layout.deliver(writer, index, EpilogueTraits<Op>::of(op, stages[e], static_cast<int>(index)));
        } else {
            overflows = block.count(overflows) != 0;
            if (!overflows) write_stages();
        }
        if (e < count && overflows) [[unlikely]]
            writer.template overflow<ResultOf<Op>>(index);
    }

private:
    SUMAC_HOST_DEVICE void write_stages() const {
        static_assert(alignof(Stage) % sizeof(Word) == 0);
        write_words(sizeof(Stage), sizeof(Stage) / sizeof(Word),
                    [&](std::uint32_t e, std::uint32_t i) { return load_word(stages + e, i); });
    }

    SUMAC_HOST_DEVICE void write_records([[maybe_unused]] const RestValue<Op>& rest) const {
        constexpr RecordShape shape = record_of<Op>();
        if constexpr (shape.rest_bytes != 0) {
            if (block.thread() < count)
                writer.targets(first + block.thread(), shape.bytes()).store(shape.rest_offset(), rest);
        }
        write_words(shape.bytes(), Split<Op>::sums * limb_count, [&](std::uint32_t e, std::uint32_t i) {
            const Limb limb =
                sums.skip((e * Split<Op>::sums) + (i / limb_count)).take(static_cast<int>(i % limb_count));
            if constexpr (is_all_exact<Op>) writer.hand_over(i * sizeof(Limb), limb);
            return limb;
        });
    }

    /// The threads share out the first `words` of each result of `bytes`, so that their stores coalesce.
    template <class Read>
    SUMAC_HOST_DEVICE void write_words(std::size_t bytes, std::uint32_t words, const Read& word) const {
        SUMAC_ROLLED
        for (std::uint32_t i = block.thread(); i < count * words; i += block.threads()) {
            writer.targets(first + (i / words), bytes).store(i % words * sizeof(Word), word(i / words, i % words));
        }
        writer.commit(block, first, count, bytes);
    }
};

/// Room to assemble up to `MostCount` results: shared memory, or if they are too large for that, the stages from number
/// `place` on in the launch's scratch memory.
template <class Op, std::size_t MostCount, class Block>
SUMAC_HOST_DEVICE StageOf<Op>* stages_of([[maybe_unused]] const Block& block,
                                         [[maybe_unused]] const ExactLaunchParams& params,
                                         [[maybe_unused]] std::size_t place) {
    if constexpr (fits_tagged_words(sizeof(StageOf<Op>))) {
        return block.template stage<StageOf<Op>[MostCount]>();
    } else {
        return reinterpret_cast<StageOf<Op>*>(params.stages) + place;
    }
}

/// A kernel's finisher, for up to `MostCount` reductions. Their superaccumulators and stages are those from number
/// `place` on in the launch's scratch memory.
template <std::size_t MostCount, class Block, class Op, class Writer>
SUMAC_HOST_DEVICE Finisher<Op, Block, GridSuperaccumulator, Writer> device_finisher(
    const Block& block, const Op& op, const Writer& writer, const ExactLaunchParams& params, std::size_t place,
    std::int64_t first, std::uint32_t count) {
    const GridSuperaccumulator sums = GridSuperaccumulator{params.sums}.skip(place * Split<Op>::sums);
    return {block, op, writer, sums, stages_of<Op, MostCount>(block, params, place), first, count};
}

/// The `Block` of one host thread.
struct SerialBlock {
    static constexpr unsigned warp_size = 1;

    SUMAC_HOST_DEVICE static unsigned thread() { return 0; }
    SUMAC_HOST_DEVICE static unsigned threads() { return 1; }
    SUMAC_HOST_DEVICE static unsigned count(bool flag) { return flag ? 1 : 0; }

    template <class Read>
    SUMAC_HOST_DEVICE static void round(const Read& limb, double& result) {
        result = round_limbs(limb);
    }
};

/// Finishes reduction `index` on the host, from the total of its `rest` and its exact `sums`.
template <class Op, class Sum, class Layout = InOrder>
void finish_on_host(const Op& op, const HostWriter& writer, std::int64_t index, RestValue<Op> rest,
                    [[maybe_unused]] Sum* sums, const Layout& layout = {}) {
    if constexpr (HasExactSums<Op>) {
        if (!writer.takes_records()) Split<Op>::add_initial(op, rest, SumList<Sum>{sums});
        alignas(StageOf<Op>) std::byte stage[sizeof(StageOf<Op>)] = {};
        const SerialBlock block;
        const Finisher<Op, SerialBlock, SumList<Sum>, HostWriter> finisher{
            block, op, writer, {sums}, reinterpret_cast<StageOf<Op>*>(stage), index, 1};
        finisher.round_sums();
        finisher.deliver(rest, layout);
    } else {
        finish_value(op, writer, index, rest, layout);
    }
}

}  // namespace sumac::detail
SUMAC_END_STRICT_CALLS
