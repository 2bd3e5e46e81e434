// How a kernel learns whether all ranks have brought their part of a global call.
//
// With collectives on the stream it reads the sum of the ranks' headers. With collectives on the host it asks the
// reducer's thread through a word of mapped memory, the doorbell, and waits for the answer in the same word.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda/atomic>

#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/mailbox.hpp>
#include <sumac/detail/runtime/message_header.hpp>
#include <sumac/host_device.hpp>

#ifndef __CUDA_ARCH__
#include <thread>
#endif

namespace sumac::detail {

/// The first collective on a stream has this many words, and the payload starts at an address that suits any value.
/// There is room for four exact sums and a little more. This rank's own header follows it, and is not exchanged.
inline constexpr std::size_t stream_payload_word = 32;
inline constexpr std::size_t stream_message_words = (2 * stream_payload_word) + (std::size_t{4} * limb_count);

/// Mapped memory that says that the ranks are out of step or out of reach. Nothing clears it.
struct Alarm {
    Word lost = 0;
    MessageHeader own;  // these two are there if a kernel set it
    MessageHeader total;
};

/// Set in the doorbell once it holds a `Verdict`. A request is a host address, which lacks it.
inline constexpr Word answered = Word{1} << 63U;

/// With neither `doorbell` nor `message`, the host has already seen the ranks agree. One thread of a block calls each
/// member but `restore`.
struct Agreement {
    Word* doorbell = nullptr;
    Word request = 0;  // 0 if an earlier kernel has rung

    Word* message = nullptr;
    Alarm* alarm = nullptr;
    Word* faults = nullptr;         // device memory, where this rank's own kernel reports
    Word* progress = nullptr;       // mapped memory that gets `stamp`, for the watchdog; null if more is to come
    const Word* replays = nullptr;  // of the graph, if the call was captured
    std::uint32_t stamp = 0;
    std::uint32_t ranks = 0;
    std::uint32_t restored_words = 0;  // of the message, if the next call of this kind will use it as it is

    [[nodiscard]] SUMAC_HOST_DEVICE Verdict ring() const {
        const MappedWord bell{*doorbell};
        // Release lets the host read the mailboxes of all earlier kernels; acquire lets this one read the records.
        if (request != 0) bell.store(request, cuda::memory_order_release);
        Word answer = 0;
        while ((answer = bell.load(cuda::memory_order_acquire)) < answered) {
#ifndef __CUDA_ARCH__
            std::this_thread::yield();
#endif
        }
        return {answer - answered};
    }

    /// Zero if all is well. The load of the alarm crosses the bus, so a kernel does other work before it uses this.
    struct Signs {
        Word header = 0;
        Word lost = 0;
    };

    [[nodiscard]] SUMAC_HOST_DEVICE Signs look() const {
        if (message == nullptr) return {};
        // An aborted collective leaves garbage, and the host sets this before it aborts.
        const Word lost = MappedWord{alarm->lost}.load(cuda::memory_order_relaxed);
        if (progress != nullptr) {
            const auto replay = static_cast<std::uint32_t>(replays == nullptr ? 0 : *replays);
            MappedWord{*progress}.store(tagged(replay, stamp), cuda::memory_order_relaxed);
        }
        return {total().failures | (total().checksum - (own().checksum * ranks)), lost};
    }

    /// Why `signs` are not zero. Only the `first` block of a kernel acts on that, and the others speak of the alarm
    /// alone.
    [[nodiscard]] SUMAC_HOST_DEVICE Verdict explain(Signs signs, bool first) const {
        Verdict verdict = signs.lost != 0 ? Verdict::of(NoTotal::ranks_lost) : Verdict{};
        if (!first) return verdict;
        if (signs.lost == 0) verdict = total().verdict(ranks);
        if (signs.lost == 0 && verdict.is_lost()) {
            alarm->own = own();
            alarm->total = total();
            MappedWord{alarm->lost}.store(1, cuda::memory_order_release);
        }
        // This rank's own fault says more than what follows from it.
        SUMAC_ROLLED
        for (int kind = faults == nullptr ? 0 : fault_words; kind-- > 0;) {
            if (faults[kind] != 0) verdict = Verdict::of(static_cast<Fault>(kind), faults[kind]);
            faults[kind] = 0;
        }
        return verdict;
    }

    /// Leaves the message as the call found it. A barrier lies between its last use and this.
    template <class Block>
    SUMAC_HOST_DEVICE void restore(const Block& block) const {
        SUMAC_ROLLED
        for (std::uint32_t i = block.thread(); i < restored_words; i += block.threads())
            message[i] = i < header_words ? message[stream_message_words + i] : 0;
    }

private:
    [[nodiscard]] SUMAC_HOST_DEVICE const MessageHeader& total() const {
        return *reinterpret_cast<const MessageHeader*>(message);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE const MessageHeader& own() const {
        return *reinterpret_cast<const MessageHeader*>(message + stream_message_words);
    }
};

/// The whole of a kernel of one block that takes part in the agreement, and finishes nothing.
template <class Block>
SUMAC_HOST_DEVICE void agree(const Block& block, const Agreement& agreement) {
    if (block.thread() == 0) {
        if (agreement.doorbell != nullptr) static_cast<void>(agreement.ring());
        const Agreement::Signs signs = agreement.look();
        if (signs.header != 0 || signs.lost != 0) static_cast<void>(agreement.explain(signs, true));
    }
    block.wait();
    agreement.restore(block);
}

}  // namespace sumac::detail
