// How a kernel learns whether all ranks have brought their part of a global call.
//
// With collectives on the stream it checks the sum of the ranks' messages. With collectives on the host it asks the
// reducer's thread, and waits for the answer.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda/atomic>

#include <sumac/detail/runtime/doorbell.hpp>
#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/mailbox.hpp>
#include <sumac/detail/runtime/stream_message.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// Mapped memory that says that the ranks are out of step or out of reach. Nothing clears it.
struct Alarm {
    Word aborted = 0;  // set by the host before it aborts the collectives
    Word lost = 0;     // set by a kernel, after the next two
    MessageHeader own;
    MessageHeader total;
};

/// What the kernels of successive calls on a stream tell each other, in device memory.
struct StreamState {
    Word number = 1;  // of the next message
    Word lost = 0;
    Doorbell last;      // which never rings, and holds the last verdict
    MessageHeader own;  // that was last packed
};

/// With neither `doorbell` nor `message`, the host has already seen the ranks agree.
struct Agreement {
    Doorbell* doorbell = nullptr;
    Word request = 0;  // 0 if an earlier kernel has rung
    bool has_short_record = false;

    StreamMessage* message = nullptr;
    StreamState* state = nullptr;
    const MessageHeader* own = nullptr;
    Alarm* alarm = nullptr;
    Word* faults = nullptr;         // device memory, where this rank's own kernel reports
    Word* progress = nullptr;       // mapped memory that gets `stamp`, for the watchdog; null if more is to come
    const Word* replays = nullptr;  // of the graph, if the call was captured
    std::uint32_t stamp = 0;
    std::uint32_t ranks = 0;
    std::uint32_t used_words = 0;   // of the payload
    std::uint32_t added_words = 0;  // the first of those, to which every rank adds

    /// All threads of a block call it, and thread 0 gets the verdict. Only a lone block may ring, or read a message.
    template <class Block>
    [[nodiscard]] SUMAC_HOST_DEVICE Verdict reach(const Block& block, Word& short_record) const {
        if (message != nullptr) return check_message(block);
        if (doorbell == nullptr || block.thread() != 0) return {};
        if (request != 0) doorbell->ring(request);
        return doorbell->wait(short_record);
    }

    /// Clears the message for the next call. A barrier lies between its last use and this.
    template <class Block>
    SUMAC_HOST_DEVICE void clear_message(const Block& block) const {
        if (message == nullptr) return;
        auto* const header = reinterpret_cast<Word*>(&message->header);
        SUMAC_ROLLED
        for (std::uint32_t i = block.thread(); i < header_words + used_words; i += block.threads())
            (i < header_words ? header[i] : message->payload()[i - header_words]) = 0;
    }

private:
    struct AddWords {
        SUMAC_HOST_DEVICE static Word identity() { return 0; }
        SUMAC_HOST_DEVICE static Word join(Word a, Word b) { return a + b; }
    };

    template <class Block>
    [[nodiscard]] SUMAC_HOST_DEVICE Verdict check_message(const Block& block) const {
        // Thread 0's loads come first, so that they are in flight together with the payload's.
        Word number = 0;
        Word expected = 0;
        Word trouble = 0;
        if (block.thread() == 0) {
            const Word replay = replays == nullptr ? 0 : *replays;
            number = state->number;
            expected = message->signature - (ranks * StreamMessage::signature_of_number(number));
            trouble = state->lost | message->header.failures | (message->header.checksum - (ranks * own->checksum));
            if (progress != nullptr)
                MappedWord{*progress}.store(tagged(static_cast<std::uint32_t>(replay), stamp),
                                            cuda::memory_order_relaxed);
        }
        Word signature = 0;
        SUMAC_ROLLED
        for (std::uint32_t i = block.threads() - 1 - block.thread(); i < used_words; i += block.threads())
            signature += StreamMessage::signature_of(i, message->payload()[i], i >= added_words);
        block.reduce(AddWords{}, signature, block.threads());
        if (block.thread() != 0) return {};
        state->number = number + 1;
        message->signature = StreamMessage::signature_of_number(number + 1);
        if (trouble == 0 && signature == expected) [[likely]]
            return {};
        return explain();
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Verdict explain() const {
        Verdict verdict = message->header.verdict(ranks);
        // With a sound header, it is the signature that is wrong.
        if (state->lost != 0 || !verdict.failed()) verdict = Verdict::of(NoTotal::ranks_lost);
        if (verdict.is_lost() && state->lost == 0) {
            state->lost = 1;
            alarm->own = *own;
            alarm->total = message->header;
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
};

/// The whole of a kernel of one block that reaches the verdict for later ones, and finishes nothing.
template <class Block>
SUMAC_HOST_DEVICE void agree(const Block& block, const Agreement& agreement) {
    Word unused = 0;
    const Verdict verdict = agreement.reach(block, unused);
    if (block.thread() == 0 && agreement.state != nullptr) agreement.state->last.answer(verdict);
    block.wait();
    agreement.clear_message(block);
}

}  // namespace sumac::detail
