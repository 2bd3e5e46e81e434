// What the last-block step does for exact sums: it adds each block's limbs to the rows, and rounds or copies those.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/ops/record.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/exact_launch_params.hpp>
#include <sumac/detail/runtime/grid_superaccumulator.hpp>
#include <sumac/detail/runtime/mailbox.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac::detail {

/// Empties one row after another into the sums of a result. All threads of the block call it.
template <class Block>
class Harvest {
public:
    SUMAC_HOST_DEVICE Harvest(const Block& block, GridSuperaccumulator rows)
        : block_{block},
          rows_{rows},
          warps_{block.threads() < Block::warp_size ? 1 : block.threads() / Block::warp_size},
          // The last warp goes first, since the first ones have the partials to read.
          turn_{warps_ - 1 - (block.thread() / Block::warp_size)} {}

    SUMAC_HOST_DEVICE void operator()(double& result) {
        if (turn_ == 0) {
            block_.round([rows = rows_](int k) { return rows.take(k); }, result);
            turn_ = warps_;
        }
        --turn_;
        rows_ = rows_.skip(1);
    }

    SUMAC_HOST_DEVICE void operator()(ExactSum& result) {
        for (auto k = static_cast<int>(block_.thread()); k < limb_count; k += static_cast<int>(block_.threads())) {
            limbs_of(result)[k] = rows_.take(k);
        }
        rows_ = rows_.skip(1);
    }

private:
    const Block& block_;
    GridSuperaccumulator rows_;
    unsigned warps_;
    unsigned turn_;  // rounded sums to let pass before this warp's; a ragged warp starts at -1 and never gets one
};

/// The steps of one reduction that only exact sums take.
template <class Block, class Op>
struct ExactSteps {
    using Result = StageOf<Op>;
    static constexpr std::uint32_t sums = Split<Op>::sums;
    static constexpr bool is_small = fits_tagged_words(sizeof(Result));

    const Block& block;
    const Op& op;
    const ExactLaunchParams& params;
    std::uint32_t reduction;

    [[nodiscard]] SUMAC_HOST_DEVICE GridSuperaccumulator rows() const {
        return GridSuperaccumulator{params.rows}.skip(std::size_t{reduction} * sums);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Result& stage() const {
        if constexpr (is_small) return block.template stage<Result>();
        return reinterpret_cast<Result*>(params.stages)[reduction];
    }

    struct Record {
        Limb limbs[record_of<Op>().bytes() / sizeof(Limb)];
    };

    [[nodiscard]] SUMAC_HOST_DEVICE Record& record() const {
        return reinterpret_cast<Record*>(params.stages)[reduction];
    }

    /// Adds the block's limbs to the rows, and with the `first` block's the initial terms. It is a barrier.
    template <class BlockSums>
    SUMAC_HOST_DEVICE void deposit(const BlockSums& block_sums, RestValue<Op>& value, bool first) const {
        if (first && block.thread() == 0) Split<Op>::add_initial(op, value, rows());
        for (std::uint32_t k = block.thread(); k < sums * limb_count; k += block.threads()) {
            rows().add_total(k, block_sums.total(k));
        }
        // The barrier puts every thread's additions under the leader's release.
        block.wait();
    }

    /// Empties the rows into the stage, or the record.
    SUMAC_HOST_DEVICE void harvest() const {
        if (params.writes_records) [[unlikely]] {
            rows().empty_into(block, record_of<Op>(), 1, record().limbs);
            return;
        }
        Harvest fill{block, rows()};
        Split<Op>::each_sum(stage(), fill);
    }

    /// Publishes the stage, with the leader's `value` for the rest. A barrier must lie between `harvest` and this.
    SUMAC_HOST_DEVICE void deliver(RestValue<Op>& value) const {
        if (params.writes_records) [[unlikely]] {
            if (block.thread() == 0) store_rest<Op>(&record(), value);
            block.wait();
            publish_together(block, params, reduction, record());
            return;
        }
        const bool leader = block.thread() == 0;
        const bool overflows = leader && detail::overflows(Split<Op>::rest(op), value);
        if (overflows) [[unlikely]] {
            publish_overflow<ResultOf<Op>>(params, reduction);
        } else if (leader) {
            Split<Op>::finish_rest(op, value, stage());
        }
        if constexpr (is_small || EpilogueTraits<Op>::has_epilogue) {
            if (leader && !overflows)
                publish(params, reduction, EpilogueTraits<Op>::of(op, stage(), static_cast<int>(reduction)));
        } else if (block.count(overflows) == 0) {
            publish_together(block, params, reduction, stage());
        }
    }
};

}  // namespace sumac::detail

SUMAC_END_STRICT_CALLS
