// Passes the results that a kernel leaves undecided to a second one, with no word from the host.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/runtime/atomics.hpp>
#include <sumac/detail/runtime/result_writer.hpp>

namespace sumac::detail {

/// The second kernel is always launched, and usually finds nothing to do. The first then closes the writer itself, so
/// the host does not wait for the second.
struct Undecided {
    std::uint32_t* marks = nullptr;  // a bit for each result, which is zero between launches
    Word* any = nullptr;             // a counter, which has the launch's tag once a bit is set

    /// The marks lie among the superaccumulators, and take the room of so many.
    static std::size_t room_for(std::int64_t results) { return pieces_of(results, std::int64_t{limb_count} * 64); }

    __device__ void mark(std::int64_t index, std::uint32_t tag) const {
        atomicOr(marks + (index / 32), 1U << (index % 32));
        raise(tag);
    }

    /// With no marks, the second kernel takes all the results again.
    __device__ void raise(std::uint32_t tag) const { raise_to(*any, tagged(tag, 0)); }

    /// For a thread that has acquired the first kernel's writes.
    [[nodiscard]] __device__ bool exist(std::uint32_t tag) const {
        return any != nullptr && DeviceAtomic<Word>{*any}.load(cuda::memory_order_relaxed) == tagged(tag, 0);
    }

    /// The marks of `count` results from `first` on, as the low bits. They must lie in one word.
    [[nodiscard]] __device__ std::uint32_t among(std::int64_t first, unsigned count) const {
        const std::uint32_t word = DeviceAtomic<std::uint32_t>{marks[first / 32]}.load(cuda::memory_order_relaxed);
        return (word >> (first % 32)) & (~0U >> (32 - count));
    }

    __device__ void clear(std::int64_t first, std::uint32_t bits) const {
        atomicAnd(marks + (first / 32), ~(bits << (first % 32)));
    }

    /// The first kernel's `writer.close`.
    template <class Block>
    __device__ void close_unless_any(const Block& block, const WideWriter& writer) const {
        const ExactLaunchParams& params = writer.params;
        if (!writer.shares_entry() || !is_last_block(block, params.counters[0], params.tag, writer.sharing_blocks))
            return;
        if (block.thread() == 0 && !exist(params.tag)) mailbox_of(params).release_flag(0, 0);
    }
};

}  // namespace sumac::detail
