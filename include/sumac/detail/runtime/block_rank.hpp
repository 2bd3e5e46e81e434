// Finds a block's rank among those that feed one reduction, and reports a kernel that breaks the contract.
//
// The grid is cut, in linear order, into groups of `blocks` blocks, which share the indices out in equal runs. Any
// other layout could give two blocks one rank, and so a wrong number that nothing would notice.
#pragma once

#include <cstdint>

#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The number of groups in a grid of `places` blocks, or 0 if it does not fit `params`.
SUMAC_HOST_DEVICE inline std::uint32_t count_groups(const LaunchParams& params, std::uint64_t places) {
    if (places > std::uint64_t{params.blocks} * params.count) return 0;
    const std::uint32_t groups = static_cast<std::uint32_t>(places) / params.blocks;
    return std::uint64_t{groups} * params.blocks == places && params.count % groups == 0 ? groups : 0;
}

SUMAC_HOST_DEVICE inline std::uint32_t saturated(std::int64_t figure) {
    const std::int64_t capped = figure > INT32_MAX ? INT32_MAX : figure;
    return static_cast<std::uint32_t>(capped < INT32_MIN ? INT32_MIN : capped);
}

/// A barrier. Returns true, and the block's `rank`, if all its threads arrived and may feed reduction `index`.
template <class Block>
SUMAC_HOST_DEVICE bool find_block_rank(const Block& block, const LaunchParams& params, std::int64_t index,
                                       std::uint32_t& rank) {
    const std::uint64_t places = block.places();
    const bool known_index = static_cast<std::uint64_t>(index) < params.count;
    // The two usual layouts, one group in all and one for each index, need no division.
    std::uint32_t group = places == params.blocks ? 0 : static_cast<std::uint32_t>(index);
    bool fits = places == params.blocks || places == std::uint64_t{params.blocks} * params.count;
    if (!fits) [[unlikely]] {
        const std::uint32_t groups = count_groups(params, places);
        fits = groups != 0;
        if (fits) group /= params.count / groups;
    }
    rank = static_cast<std::uint32_t>(block.place()) - (group * params.blocks);
    const bool is_valid = known_index && fits && rank < params.blocks;

    const std::uint32_t present = block.count(is_valid);
    if (present == block.threads()) [[likely]]
        return true;

    // Each report is a store to host memory, so a block that is wrong as a whole leaves it to thread 0.
    if (present == 0 && block.thread() != 0) return false;
    if (is_valid) {
        report(params, Fault::missing_threads, present);
    } else if (!fits) {
        report(params, Fault::wrong_grid, saturated(static_cast<std::int64_t>(places)));
    } else {
        report(params, Fault::wrong_index, saturated(index));
    }
    return false;
}

}  // namespace sumac::detail
