// Finds the mailbox to which a running launch writes, and stores tagged words in it.
//
// A captured launch has the same arguments in every replay, so it reads its mailbox and tag from device memory.
#pragma once

#include <cstdint>

#include <cuda/atomic>

#include <sumac/completion.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

using MappedWord = cuda::atomic_ref<Word, cuda::thread_scope_system>;

/// The mailboxes that the replays of a launch use in turn, so that the host can read one while the next is written.
inline constexpr std::int64_t kept_replays = 4;

SUMAC_HOST_DEVICE constexpr std::uint32_t replay_tag(Word replay) {
    constexpr std::uint32_t never_zero = 1U << 31U;
    return static_cast<std::uint32_t>(replay) | never_zero;
}

struct MailboxWriter {
    Word* words;  // null if nobody listens
    std::uint32_t tag;
    Completion completion;

    SUMAC_HOST_DEVICE void post(Word& word, std::uint32_t content, cuda::memory_order order) const {
        if (completion == Completion::atomic) {
            MappedWord{word}.store(tagged(tag, content), order);
        } else {
            word = tagged(tag, content);
        }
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

/// The host's wish for the results of a captured launch, in device memory. It is all zero if there is none, and the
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

/// Comes ahead of tagged words, which release nothing, in a thread that has acquired what the blocks wrote.
SUMAC_HOST_DEVICE inline void release_writes(const LaunchParams& params) {
    if (!params.fences || (params.captured && static_cast<const Subscription*>(params.mailbox)->replays == nullptr))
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
