// A launch's mailbox, which is the mapped host memory where its results arrive, and the GPU's side that writes it.
//
// A mailbox starts with a word for each kind of fault. Then comes an entry for each reduction, in one of two forms:
//   tagged   a word for every 4 bytes of the result. Each word proves its own freshness, and needs no fence.
//   flagged  a flag word, then the result's bytes. The flag is released after them.
// A result that stays on the device has a flagged entry with no bytes.
//
// A captured launch has the same arguments in every replay, so it reads its mailbox and tag from device memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <cuda/atomic>
#include <cuda/cmath>

#include <sumac/completion.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// A whole cache line, so that a scalar result does not straddle two.
inline constexpr std::size_t fault_words = 8;

inline constexpr std::size_t largest_tagged_result = 256;

/// Up to this many bytes in all, a wide launch gives each result an entry, since tagged words arrive before a flag
/// does.
inline constexpr std::size_t most_unshared_bytes = 2 * largest_tagged_result;

SUMAC_HOST_DEVICE constexpr bool fits_tagged_words(std::size_t bytes) {
    return bytes > 0 && bytes <= largest_tagged_result;
}

SUMAC_HOST_DEVICE constexpr std::size_t entry_words(std::size_t bytes) {
    return fits_tagged_words(bytes) ? cuda::ceil_div(bytes, sizeof(std::uint32_t))
                                    : 1 + cuda::ceil_div(bytes, sizeof(Word));
}

/// Where entry `index` starts, which is also the length of a mailbox with that many entries.
SUMAC_HOST_DEVICE constexpr std::size_t entry_offset(std::size_t bytes, std::size_t index) {
    return fault_words + (index * entry_words(bytes));
}

using MappedWord = cuda::atomic_ref<Word, cuda::thread_scope_system>;

/// The mailboxes that the replays of a launch use in turn, so that the host can read one while the next is written.
inline constexpr std::int64_t kept_replays = 4;

SUMAC_HOST_DEVICE constexpr std::uint32_t replay_tag(Word replay) {
    constexpr std::uint32_t never_zero = 1U << 31U;
    return static_cast<std::uint32_t>(replay) | never_zero;
}

struct MailboxWriter {
    Word* words;  // null in a replay with no subscription
    std::uint32_t tag;
    Completion completion;

    SUMAC_HOST_DEVICE void post(Word& word, std::uint32_t content, cuda::memory_order order) const {
        if (completion == Completion::atomic) {
            MappedWord{word}.store(tagged(tag, content), order);
        } else {
            word = tagged(tag, content);
        }
    }

    /// Releases the flag of entry `index`, in a mailbox whose results have `bytes` bytes.
    SUMAC_HOST_DEVICE void release_flag(std::size_t bytes, std::size_t index) const {
        if (words != nullptr) post(words[entry_offset(bytes, index)], 0, cuda::memory_order_release);
    }

    /// Writes entry `index`. One thread calls it.
    template <class Result>
    SUMAC_HOST_DEVICE void write(std::size_t index, const Result& result) const {
        if (words == nullptr) return;
        constexpr std::size_t bytes = sizeof(Result);
        Word* const entry = words + entry_offset(bytes, index);
        if constexpr (fits_tagged_words(bytes)) {
            std::uint32_t pieces[entry_words(bytes)] = {};
            std::memcpy(pieces, &result, bytes);
            if constexpr (entry_words(bytes) % 2 == 0) {
                for (std::size_t i = 0; i < entry_words(bytes); i += 2) post_pair(entry + i, pieces + i);
            } else {
                for (std::size_t i = 0; i < entry_words(bytes); ++i)
                    post(entry[i], pieces[i], cuda::memory_order_relaxed);
            }
        } else {
            // Whole words, because each store is a bus transaction of its own.
            Word pieces[entry_words(bytes) - 1] = {};
            std::memcpy(pieces, &result, bytes);
            for (std::size_t i = 1; i < entry_words(bytes); ++i) entry[i] = pieces[i - 1];
            release_flag(bytes, index);
        }
    }

    /// Completes entry `index` with no result in it.
    SUMAC_HOST_DEVICE void write_blank(std::size_t bytes, std::size_t index) const {
        if (words == nullptr) return;
        if (!fits_tagged_words(bytes)) release_flag(bytes, index);
        SUMAC_ROLLED
        for (std::size_t i = 0; fits_tagged_words(bytes) && i < entry_words(bytes); ++i)
            post(words[entry_offset(bytes, index) + i], 0, cuda::memory_order_relaxed);
    }

    /// Two relaxed posts, to 16 aligned bytes. Each word is still atomic alone, but they cross the bus together.
    SUMAC_HOST_DEVICE void post_pair(Word* pair, const std::uint32_t* contents) const {
#ifdef __CUDA_ARCH__
        const Word first = tagged(tag, contents[0]);
        const Word second = tagged(tag, contents[1]);
        if (completion == Completion::atomic) {
            asm volatile("st.relaxed.sys.v2.b64 [%0], {%1, %2};" ::"l"(pair), "l"(first), "l"(second) : "memory");
        } else {
            *reinterpret_cast<ulonglong2*>(pair) = {first, second};
        }
#else
        for (int i = 0; i < 2; ++i) post(pair[i], contents[i], cuda::memory_order_relaxed);
#endif
    }
};

/// The host's request for the results of a captured launch, in device memory. It is all zero if there is none, and the
/// launch then sends nothing across the bus.
struct Subscription {
    const Word* replays;  // device memory, the replays that have begun
    Word* mailboxes;      // mapped memory, `kept_replays` of them
    std::uint64_t words;  // from one to the next

    [[nodiscard]] SUMAC_HOST_DEVICE MailboxWriter of(Word replay) const {
        return {mailboxes + (replay % kept_replays * words), replay_tag(replay), Completion::atomic};
    }
};

SUMAC_HOST_DEVICE inline MailboxWriter mailbox_of(const LaunchParams& params) {
    if (!params.captured) [[likely]]
        return {static_cast<Word*>(params.mailbox), params.tag, params.completion};
    const Subscription subscription = *static_cast<const Subscription*>(params.mailbox);
    return subscription.replays == nullptr ? MailboxWriter{} : subscription.of(*subscription.replays);
}

/// Precedes tagged words, whose stores are relaxed, in a thread that has acquired what the blocks wrote.
SUMAC_HOST_DEVICE inline void release_writes(const LaunchParams& params) {
    if (params.to_host != ToHost::after_fence ||
        (params.captured && static_cast<const Subscription*>(params.mailbox)->replays == nullptr))
        return;
    cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_system);
}

/// The first step of every replay. `announced` is the host's copy of `replays`.
SUMAC_HOST_DEVICE inline void begin_replay(Word& replays, Word& announced) {
    // A host that sees this sees all that the last replay wrote.
    MappedWord{announced}.store(++replays, cuda::memory_order_release);
    // A host that sees anything that this replay writes will then also see that it has begun.
    cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_system);
}

}  // namespace sumac::detail
