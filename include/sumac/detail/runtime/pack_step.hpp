// Lays this rank's records out for collectives on the stream, with a header that says whether its kernel has failed.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/agreement.hpp>
#include <sumac/detail/runtime/result_writer.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The arguments of the kernel. All the memory but `aborted` is the device's.
struct PackStep {
    static constexpr unsigned threads = 256;

    StreamMessage* message;
    StreamState* state;
    Word* aborted;  // the `Alarm`'s, for the message that confirms a wide call; otherwise null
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

    // These two are as in `Agreement`. Records that go in the message take a launch of one block.
    std::uint32_t used_words;
    std::uint32_t added_words;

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

/// The first block's part: the header.
template <class Block>
SUMAC_HOST_DEVICE void write_header(const Block& block, const PackStep& step) {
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
        step.message->header = step.state->own = header;
        // This spoils the signature, since what this rank has sent since it aborted may be garbage.
        if (step.aborted != nullptr) step.message->sign(MappedWord{*step.aborted}.load(cuda::memory_order_relaxed));
    }
    block.wait();
    // The next launch may have the same tag, if it was captured.
    for (std::uint32_t e = block.thread(); e < step.entries; e += block.threads()) step.mailbox[entry_offset(0, e)] = 0;
}

/// All threads of every block call it.
template <class Block>
SUMAC_HOST_DEVICE void pack_records(const Block& block, const PackStep& step) {
    if (block.place() == 0) write_header(block, step);

    const auto each = [&](std::size_t per_record, const auto& visit) {
        for (std::size_t i = (block.place() * block.threads()) + block.thread(); i < step.total * per_record;
             i += block.threads() * block.places())
            visit(i, step.record(static_cast<std::int64_t>(i / per_record)), i % per_record);
    };
    each(step.shape.sums * limb_count, [&](std::size_t i, const std::byte* record, std::size_t k) {
        const auto* const limbs = reinterpret_cast<const Limb*>(record);
        step.sums[i] = record == nullptr ? 0 : carried(limbs + (k - (k % limb_count)), k % limb_count);
    });
    each(step.shape.rest_bytes, [&](std::size_t i, const std::byte* record, std::size_t k) {
        step.rests[i] = record == nullptr ? std::byte{} : record[step.shape.rest_offset() + k];
    });

    block.wait();
    Word signature = 0;
    for (std::uint32_t i = block.thread(); i < step.used_words; i += block.threads())
        signature += StreamMessage::signature_of(i, load_word(step.message->payload(), i), i >= step.added_words);
    step.message->sign(signature);
}

}  // namespace sumac::detail
