// The scratch memory of launches, most of which successive ones on a stream share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <sumac/detail/runtime/device.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/detail/runtime/mailbox.hpp>

#include "runtime/arena.hpp"

namespace sumac::detail {

/// Storage that is replaced by a larger piece when it is outgrown.
struct GrowingBuffer {
    void* memory = nullptr;
    std::size_t bytes = 0;

    /// Returns whether it had to take new memory.
    bool fit(std::size_t needed, Arena& arena) {
        if (needed <= bytes) return false;
        // A large first piece is no larger than it must be. Doubling keeps the outgrown ones smaller than the newest.
        constexpr std::size_t granule = std::size_t{2} << 20U;
        const std::size_t size =
            needed <= granule ? rounded_size(needed) : std::max((((needed - 1) / granule) + 1) * granule, 2 * bytes);
        memory = arena.take(size);
        bytes = size;
        return true;
    }
};

/// Superaccumulators, which a launch that succeeds leaves zero. A caller's kernel may fail and leave them dirty, so a
/// scalar launch uses its slot's, which are not reused before the host knows the outcome. A wide launch always leaves
/// them zero, so successive ones share theirs.
class SuperaccumulatorStore {
public:
    void assign(ExactLaunchParams& params, std::size_t sums, Arena& arena) {
        if (sums == 0) return;
        if (limbs_.fit(sums * limb_count * sizeof(Limb), arena)) dirty_ = true;
        if (dirty_) arena.clear(limbs_.memory, limbs_.bytes);
        dirty_ = false;
        params.sums = static_cast<Limb*>(limbs_.memory);
    }

    void mark_dirty() { dirty_ = true; }

private:
    GrowingBuffer limbs_;
    bool dirty_ = false;
};

class Scratch {
public:
    /// Makes room for all of `sizes` but the superaccumulators, and tells `params` where it is.
    void assign(ExactLaunchParams& params, const ScratchSizes& sizes, Arena& arena) {
        partials_.fit(sizes.partial_bytes, arena);
        stages_.fit(sizes.stage_bytes, arena);
        columns_.fit(sizes.global_column_bytes, arena);
        if (counters_.fit(sizes.counters * sizeof(Word), arena)) highest_tag_ = UINT32_MAX;
        if (sizes.counters != 0) {
            // A counter must hold a lower tag than the launch's, which fails in new memory and when tags wrap around.
            if (params.tag <= highest_tag_) arena.clear(counters_.memory, counters_.bytes);
            highest_tag_ = params.tag;
        }
        params.partials = partials_.memory;
        params.counters = static_cast<Word*>(counters_.memory);
        params.stages = static_cast<std::byte*>(stages_.memory);
        params.global_columns = static_cast<std::uint32_t*>(columns_.memory);
    }

    SuperaccumulatorStore wide_sums;

private:
    GrowingBuffer partials_;
    GrowingBuffer counters_;
    GrowingBuffer stages_;
    GrowingBuffer columns_;
    std::uint32_t highest_tag_ = 0;
};

/// The tags and device memory of launches that run one after another.
struct LaunchStorage {
    Arena memory;
    std::uint32_t last_tag = 0;
    std::vector<Scratch> scratch{};  // that of Sumac's kernels, then one for each arg of a caller's kernel

    Scratch& scratch_for(const LaunchRequest& request, std::size_t enclosing_launches) {
        // A caller's kernel on the wrong stream could otherwise keep one of Sumac's from delivering.
        const std::size_t index = request.always_delivers ? 0 : 1 + enclosing_launches;
        if (index >= scratch.size()) scratch.resize(index + 1);
        return scratch[index];
    }

    /// All the parameters but those of the mailbox. The kernel already has the args of `enclosing_launches`.
    ExactLaunchParams params_for(const LaunchRequest& request, std::size_t enclosing_launches,
                                 SuperaccumulatorStore& own_sums) {
        last_tag = last_tag == UINT32_MAX ? 1 : last_tag + 1;
        ExactLaunchParams params{};
        params.destination = request.delivery.address;
        params.to_host = request.delivery.to_host ? ToHost::yes : ToHost::no;
        params.tag = last_tag;
        params.blocks = static_cast<std::uint32_t>(request.blocks);
        params.count = static_cast<std::uint32_t>(request.count);
        params.writes_records = request.delivery.records;
        params.columns = request.columns;
        params.shared_behind = request.shared_behind;
        Scratch& shared = scratch_for(request, enclosing_launches);
        shared.assign(params, request.scratch, memory);
        (request.is_wide ? shared.wide_sums : own_sums).assign(params, request.scratch.exact_sums, memory);
        return params;
    }
};

}  // namespace sumac::detail
