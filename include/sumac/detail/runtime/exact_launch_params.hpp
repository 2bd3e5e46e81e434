// Where a launch keeps its exact sums: columns for each block, and rows in which the blocks meet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sumac/detail/ops/limbs.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

struct ExactLaunchParams : LaunchParams {
    Limb* rows;         // device memory, the limbs of each sum of each reduction; zero between launches
    std::byte* stages;  // device memory, room to put each result together if it is too wide to travel tagged
    std::uint32_t* global_columns;  // device memory, a column of each sum for each block, if shared memory has none
    std::uint32_t columns;          // of each sum, in shared memory: a power of two up to 32, or 0
    std::uint32_t shared_behind;    // the bytes that the kernel's earlier args have taken from the end of shared memory
};

/// A kernel's arguments are read from a cold cache, so one with no exact sums takes the shorter route.
template <class Op>
using LaunchParamsOf = std::conditional_t<HasExactSums<Op>, ExactLaunchParams, LaunchParams>;

/// The bytes of a block's columns, and of the serial number that follows them.
SUMAC_HOST_DEVICE constexpr std::size_t column_bytes(std::size_t sums, std::size_t columns) {
    return (sums * columns * limb_count * sizeof(std::uint32_t)) + 16;
}

/// The same in shared memory, where it takes up to 16 more to align them.
SUMAC_HOST_DEVICE constexpr std::size_t shared_column_bytes(std::size_t sums, std::size_t columns) {
    return columns == 0 ? 0 : column_bytes(sums, columns) + 16;
}

/// The most columns that fit `bytes` of shared memory. With one for each lane, a warp's terms never collide.
SUMAC_HOST_DEVICE constexpr std::uint32_t columns_within(std::size_t sums, std::size_t bytes) {
    std::uint32_t columns = 32;
    while (shared_column_bytes(sums, columns) > bytes) columns /= 2;
    return columns;
}

/// What an arg may ask for, when the kernel's earlier args have `taken` bytes. It always leaves some for a later one,
/// and all of them together stay within the 48 KiB that a kernel gets without asking.
SUMAC_HOST_DEVICE constexpr std::size_t default_shared_limit(std::size_t taken) {
    constexpr std::size_t budget = std::size_t{42} << 10U;
    return taken < budget ? (budget - taken) * 4 / 5 : 0;
}

}  // namespace sumac::detail
