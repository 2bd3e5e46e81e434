// The counter that tells a block whether it is the last of several.
#pragma once

#include <cstdint>

#include <cuda/atomic>

#include <sumac/detail/runtime/atomics.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// Counts a block that has stored its partial. Returns the blocks still to arrive: 0 for the last, which closes the
/// counter, and less for a surplus block that arrives after that.
SUMAC_HOST_DEVICE inline std::int64_t arrive(Word& word, std::uint32_t tag, std::uint32_t blocks) {
    // Tags only grow, so the first block to arrive replaces whatever count an unfinished launch left behind.
    raise_to(word, tagged(tag, 0));
    const DeviceAtomic<Word> counter{word};
    // Release publishes this block's partial; acquire lets the last block read the others'.
    const Word arrived = counter.fetch_add(1, cuda::memory_order_acq_rel) + 1;
    const auto awaited = static_cast<std::int64_t>(tagged(tag, blocks) - arrived);
    // No count is this high, so a surplus block can tell that it is one.
    constexpr std::uint32_t closed = 1U << 31U;
    if (awaited == 0) counter.store(tagged(tag, closed), cuda::memory_order_relaxed);
    return awaited;
}

/// The same for a block whose threads have all written something. Its first barrier orders their writes before thread
/// 0's release, and its second extends that thread's acquire to them.
template <class Block>
SUMAC_HOST_DEVICE bool is_last_block(const Block& block, Word& word, std::uint32_t tag, std::uint32_t blocks) {
    block.wait();
    return blocks == 1 || block.count(block.thread() == 0 && arrive(word, tag, blocks) == 0) != 0;
}

}  // namespace sumac::detail
