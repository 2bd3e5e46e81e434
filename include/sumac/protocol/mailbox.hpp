// The layout of a result in mapped memory, with the block's side that writes it and the host's side that reads it.
//
// A mailbox starts with a word for each kind of fault. Then comes an entry for each reduction, in one of two forms:
//   tagged   a word for every 4 bytes of the result. Each word proves its own freshness, so there is no fence.
//   flagged  a flag word, then the result's bytes. The flag is released after them.
// A result that stays on the device has a flagged entry with no bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include <cuda/atomic>

#include <sumac/completion.hpp>
#include <sumac/host_device.hpp>
#include <sumac/protocol/route.hpp>

namespace sumac::detail {

/// The ways in which a block can see that its kernel breaks the contract. Each is reported with one figure.
enum class Fault : std::uint8_t {
    wrong_grid,           // the blocks in the grid
    index_past_count,     // the index
    foreign_index,        // the index
    missing_threads,      // the threads that came
    foreign_partial,      // the index
    short_shared_memory,  // the dynamic bytes that the kernel has
    stale_accumulator,    // none
    bad_input,            // the place of a key or offset that is out of range; the caller's fault, not the kernel's
};

/// A whole cache line, so that a scalar result does not straddle two.
inline constexpr std::size_t fault_words = 8;
inline constexpr std::size_t largest_tagged_result = 256;

SUMAC_HOST_DEVICE constexpr bool travels_tagged(std::size_t bytes) {
    return bytes > 0 && bytes <= largest_tagged_result;
}

SUMAC_HOST_DEVICE constexpr std::size_t entry_words(std::size_t bytes) {
    return travels_tagged(bytes) ? (bytes + 3) / 4 : 1 + ((bytes + 7) / 8);
}

/// Where entry `index` starts, which is also the length of a mailbox with that many entries.
SUMAC_HOST_DEVICE constexpr std::size_t entry_offset(std::size_t bytes, std::size_t index) {
    return fault_words + (index * entry_words(bytes));
}

SUMAC_HOST_DEVICE constexpr Word tagged(std::uint32_t tag, std::uint32_t content) {
    return (Word{tag} << 32U) | content;
}

using MappedWord = cuda::atomic_ref<Word, cuda::thread_scope_system>;

SUMAC_HOST_DEVICE inline void post(const Route& route, Word& word, std::uint32_t content, cuda::memory_order order) {
    if (route.completion == Completion::atomic) {
        MappedWord{word}.store(tagged(route.tag, content), order);
    } else {
        word = tagged(route.tag, content);
    }
}

/// Two relaxed posts, to 16 aligned bytes. Each word is still atomic alone, but they cross the bus together.
SUMAC_HOST_DEVICE inline void post_pair(const Route& route, Word* words, const std::uint32_t* contents) {
#ifdef __CUDA_ARCH__
    const Word first = tagged(route.tag, contents[0]);
    const Word second = tagged(route.tag, contents[1]);
    if (route.completion == Completion::atomic) {
        asm volatile("st.relaxed.sys.v2.b64 [%0], {%1, %2};" ::"l"(words), "l"(first), "l"(second) : "memory");
    } else {
        *reinterpret_cast<ulonglong2*>(words) = {first, second};
    }
#else
    for (int i = 0; i < 2; ++i) post(route, words[i], contents[i], cuda::memory_order_relaxed);
#endif
}

SUMAC_HOST_DEVICE inline void report(const Route& route, Fault fault, std::uint32_t figure) {
    MappedWord{route.mailbox[static_cast<int>(fault)]}.store(tagged(route.tag, figure), cuda::memory_order_relaxed);
    // Lands the report ahead of any result that this block goes on to complete.
    cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_system);
}

/// Writes entry `index` of the mailbox. One thread calls it.
template <class Result>
SUMAC_HOST_DEVICE void mail(const Route& route, std::uint32_t index, const Result& result) {
    constexpr std::size_t bytes = sizeof(Result);
    Word* const entry = route.mailbox + entry_offset(bytes, index);
    if constexpr (travels_tagged(bytes)) {
        std::uint32_t pieces[entry_words(bytes)] = {};
        std::memcpy(pieces, &result, bytes);
        if constexpr (entry_words(bytes) % 2 == 0) {
            for (std::size_t i = 0; i < entry_words(bytes); i += 2) post_pair(route, entry + i, pieces + i);
        } else {
            for (std::size_t i = 0; i < entry_words(bytes); ++i)
                post(route, entry[i], pieces[i], cuda::memory_order_relaxed);
        }
    } else {
        // Whole words, because each store is a bus transaction of its own.
        Word pieces[entry_words(bytes) - 1] = {};
        std::memcpy(pieces, &result, bytes);
        for (std::size_t i = 1; i < entry_words(bytes); ++i) entry[i] = pieces[i - 1];
        post(route, entry[0], 0, cuda::memory_order_release);
    }
}

/// Delivers the result of reduction `index`. One thread calls it.
template <class Result>
SUMAC_HOST_DEVICE void publish(const Route& route, std::uint32_t index, const Result& result) {
    if (route.destination != nullptr) [[unlikely]] {
        static_cast<Result*>(route.destination)[index] = result;
        post(route, route.mailbox[entry_offset(0, index)], 0, cuda::memory_order_release);
        return;
    }
    mail(route, index, result);
}

/// `publish` for a wide result in memory, with the whole block sharing out its words. It is a barrier.
template <class Block, class Result>
SUMAC_HOST_DEVICE void publish_together(const Block& block, const Route& route, std::uint32_t index,
                                        const Result& result) {
    static_assert(!travels_tagged(sizeof(Result)) && alignof(Result) % sizeof(Word) == 0);
    constexpr std::size_t words = sizeof(Result) / sizeof(Word);
    const bool stays = route.destination != nullptr;
    Word* const entry = route.mailbox + (stays ? entry_offset(0, index) : entry_offset(sizeof(Result), index));
    Word* const payload = stays ? static_cast<Word*>(route.destination) + (index * words) : entry + 1;
    for (std::size_t i = block.thread(); i < words; i += block.threads()) {
        payload[i] = reinterpret_cast<const Word*>(&result)[i];
    }
    // The barrier puts every thread's words under the leader's release.
    block.wait();
    if (block.thread() == 0) post(route, entry[0], 0, cuda::memory_order_release);
}

/// The host's view of one launch's mailbox.
class Inbox {
public:
    Inbox() = default;

    /// Wipes the words that the launch will write: an old payload, or a tag of 2^32 launches ago, could match `tag`.
    Inbox(Word* words, std::uint32_t tag, std::size_t count, std::size_t result_bytes);

    /// Copies the results that have come to `results`, and says whether all have. It resumes where it stopped.
    bool collect(std::byte* results);

    /// The figure that a block reported with `fault`, if one did.
    [[nodiscard]] std::optional<std::uint32_t> reported(Fault fault) const;

    /// The index of the first result that `collect` has not found.
    [[nodiscard]] std::size_t first_missing() const { return collected_; }

private:
    [[nodiscard]] std::optional<std::uint32_t> read(std::size_t offset) const;
    bool collect_entry(std::size_t offset, std::byte* result) const;
    void prefetch() const;

    Word* words_ = nullptr;
    std::uint32_t tag_ = 0;
    std::size_t count_ = 0;
    std::size_t result_bytes_ = 0;
    std::size_t collected_ = 0;
};

}  // namespace sumac::detail
