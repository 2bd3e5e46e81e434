// The kernel argument that tells the blocks of one launch where their scratch memory is, and where the results go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sumac/completion.hpp>
#include <sumac/detail/ops/limbs.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// A counter or a word of a mailbox: 32 bits of content, below the tag. That is the launch's serial number, which tells
/// what this launch wrote from what an earlier one left.
using Word = std::uint64_t;

SUMAC_HOST_DEVICE constexpr Word tagged(std::uint32_t tag, std::uint32_t content) {
    return (Word{tag} << 32U) | content;
}

/// A block's joined value. The tag lets the last block check that it is this launch's.
template <class Value>
struct Partial {
    Value value;
    std::uint32_t tag;
};

/// Whether the mailbox gets the results or records, and not only a flag.
enum class ToHost : std::uint8_t {
    no,
    yes,
    after_fence,  // so that whoever sees them sees the launch's other writes too
};

struct LaunchParams {
    Word* counters;     // device memory, one for each reduction
    void* partials;     // device memory, `blocks` partials for each reduction
    void* mailbox;      // mapped memory (see mailbox.hpp); or, if the launch is `captured`, its `CapturedLaunch`,
                        // which for a scalar launch that writes records is that of a `DirectLaunch`
    void* destination;  // an array in device memory that gets the results or records, or null
    std::uint32_t tag;  // new for this launch, and never 0
    std::uint32_t blocks;
    std::uint32_t count;
    Completion completion;
    bool captured;
    bool writes_records;  // in place of results
    ToHost to_host;
};

struct ExactLaunchParams : LaunchParams {
    Limb* sums;                     // device memory, the superaccumulators of each reduction; zero between launches
    std::byte* stages;              // device memory, room to assemble each result that is too long for tagged words
    std::uint32_t* global_columns;  // device memory, each block's column of limbs for each sum, if `columns` is 0
    std::uint32_t columns;          // of limbs for each sum, in shared memory: a power of two up to 32, or 0
    std::uint32_t shared_behind;    // the bytes that the kernel's earlier args have taken from the end of shared memory
};

/// A kernel's arguments are read from a cold cache, so one with no exact sums takes the shorter struct.
template <class Op>
using LaunchParamsOf = std::conditional_t<HasExactSums<Op>, ExactLaunchParams, LaunchParams>;

/// The bytes of a block's columns of limbs, and of the serial number that follows them.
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

/// The shared memory that a `ReduceArg` may ask for, when the kernel's earlier args have `taken` bytes. It leaves some
/// for a later one, and all of them together stay within the 48 KiB that a kernel gets by default.
SUMAC_HOST_DEVICE constexpr std::size_t default_shared_limit(std::size_t taken) {
    constexpr std::size_t budget = std::size_t{42} << 10U;
    return taken < budget ? (budget - taken) * 4 / 5 : 0;
}

}  // namespace sumac::detail
