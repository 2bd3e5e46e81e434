// Lays this rank's records out for collectives on the stream, with a header that says whether its kernel has failed.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/agreement.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The arguments of the kernel. All the memory is the device's.
struct PackStep {
    static constexpr unsigned threads = 256;

    Word* message;
    MessageHeader header;
    Word failure;  // for the header, if the mailbox shows one

    // The mailbox of this rank's kernel, in which `entries` flags must have `tag`.
    Word* mailbox;
    std::uint32_t entries;
    std::uint32_t tag;

    // This rank has `count` records, from number `first` on, of the call's `total`. Only sums ever lack some.
    const std::byte* records;
    RecordShape shape;
    std::int64_t first;
    std::int64_t count;
    std::int64_t total;

    Limb* sums;
    std::byte* rests;
    bool sums_in_message;
    bool rests_in_message;

    [[nodiscard]] SUMAC_HOST_DEVICE const std::byte* record(std::int64_t index) const {
        return index < first || index >= first + count ? nullptr : records + ((index - first) * shape.bytes());
    }
};

/// Limb `k` of an equal sum with limbs below 2^27, so that any number of ranks can add theirs.
SUMAC_HOST_DEVICE inline Limb carried(const Limb* limbs, int k) {
    if (k < first_limb) return limbs[k] != 0 ? 1 : 0;
    const Limb once = k > first_limb ? carry_of(limbs[k - 1]) : 0;
    const Limb twice = k > first_limb + 1 ? carry_of(carry_of(limbs[k - 2])) : 0;
    return k == limb_count - 1 ? limbs[k] + once + twice : digit_of(limbs[k]) + digit_of(once) + twice;
}

/// The first block's part: the header, and zeros in the rest of the message. It is a barrier.
template <class Block>
SUMAC_HOST_DEVICE void open_message(const Block& block, const PackStep& step) {
    for (std::uint32_t i = block.thread(); i < stream_message_words; i += block.threads()) step.message[i] = 0;
    bool lacks = false;
    for (std::uint32_t e = block.thread(); e < step.entries; e += block.threads())
        lacks = lacks || step.mailbox[entry_offset(0, e)] >> 32U != step.tag;
    lacks = block.count(lacks) != 0;
    if (block.thread() == 0) {
        MessageHeader header = step.header;
        if (lacks) {
            std::uint32_t e = 0;
            while (step.mailbox[entry_offset(0, e)] >> 32U == step.tag) ++e;
            step.mailbox[static_cast<int>(Fault::no_total)] = tagged(1, figure_of(NoTotal::missing_result, e));
        }
        for (std::size_t kind = 0; kind < fault_words; ++kind) {
            if (step.mailbox[kind] != 0) header.failures = step.failure;
        }
        *reinterpret_cast<MessageHeader*>(step.message) = header;
        *reinterpret_cast<MessageHeader*>(step.message + stream_message_words) = header;
    }
    block.wait();
    // The next launch may have the same tag, if it was captured.
    for (std::uint32_t e = block.thread(); e < step.entries; e += block.threads()) step.mailbox[entry_offset(0, e)] = 0;
}

/// All threads of every block call it.
template <class Block>
SUMAC_HOST_DEVICE void pack_records(const Block& block, const PackStep& step) {
    if (block.place() == 0) open_message(block, step);

    // What goes in the message is the first block's alone, since that one has cleared it.
    const auto each = [&](bool in_message, std::size_t per_record, const auto& visit) {
        if (in_message && block.place() != 0) return;
        const std::size_t stride = block.threads() * (in_message ? 1 : block.places());
        for (std::size_t i = (block.place() * block.threads()) + block.thread(); i < step.total * per_record;
             i += stride)
            visit(i, step.record(static_cast<std::int64_t>(i / per_record)), i % per_record);
    };
    each(step.sums_in_message, step.shape.sums * limb_count,
         [&](std::size_t i, const std::byte* record, std::size_t k) {
             const auto* const limbs = reinterpret_cast<const Limb*>(record);
             step.sums[i] = record == nullptr ? 0 : carried(limbs + (k - (k % limb_count)), k % limb_count);
         });
    each(step.rests_in_message, step.shape.rest_bytes, [&](std::size_t i, const std::byte* record, std::size_t k) {
        step.rests[i] = record == nullptr ? std::byte{} : record[step.shape.rest_offset() + k];
    });
}

}  // namespace sumac::detail
