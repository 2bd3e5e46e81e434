// The layout of a result in mapped memory, with the block's side that writes it and the host's side that reads it.
//
// A mailbox starts with a word for each kind of fault. Then comes an entry for each reduction, in one of two forms:
//   tagged   a word for every 4 bytes of the result. Each word proves its own freshness, and needs no fence.
//   flagged  a flag word, then the result's bytes. The flag is released after them.
// A result that stays on the device has a flagged entry with no bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include <cuda/atomic>

#include <sumac/detail/ops/record.hpp>
#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/detail/runtime/mailbox_writer.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

inline constexpr std::size_t largest_tagged_result = 256;

SUMAC_HOST_DEVICE constexpr bool fits_tagged_words(std::size_t bytes) {
    return bytes > 0 && bytes <= largest_tagged_result;
}

SUMAC_HOST_DEVICE constexpr std::size_t entry_words(std::size_t bytes) {
    return fits_tagged_words(bytes) ? (bytes + 3) / 4 : 1 + ((bytes + 7) / 8);
}

/// Where entry `index` starts, which is also the length of a mailbox with that many entries.
SUMAC_HOST_DEVICE constexpr std::size_t entry_offset(std::size_t bytes, std::size_t index) {
    return fault_words + (index * entry_words(bytes));
}

/// Releases the flag of entry `index`, in a mailbox whose results have `bytes` bytes.
SUMAC_HOST_DEVICE inline void release_flag(const MailboxWriter& mailbox, std::size_t bytes, std::uint32_t index) {
    if (mailbox.words != nullptr)
        mailbox.post(mailbox.words[entry_offset(bytes, index)], 0, cuda::memory_order_release);
}

/// Writes entry `index` of the mailbox. One thread calls it.
template <class Result>
SUMAC_HOST_DEVICE void mail(const MailboxWriter& mailbox, std::uint32_t index, const Result& result) {
    if (mailbox.words == nullptr) return;
    constexpr std::size_t bytes = sizeof(Result);
    Word* const entry = mailbox.words + entry_offset(bytes, index);
    if constexpr (fits_tagged_words(bytes)) {
        std::uint32_t pieces[entry_words(bytes)] = {};
        std::memcpy(pieces, &result, bytes);
        if constexpr (entry_words(bytes) % 2 == 0) {
            for (std::size_t i = 0; i < entry_words(bytes); i += 2) mailbox.post_pair(entry + i, pieces + i);
        } else {
            for (std::size_t i = 0; i < entry_words(bytes); ++i)
                mailbox.post(entry[i], pieces[i], cuda::memory_order_relaxed);
        }
    } else {
        // Whole words, because each store is a bus transaction of its own.
        Word pieces[entry_words(bytes) - 1] = {};
        std::memcpy(pieces, &result, bytes);
        for (std::size_t i = 1; i < entry_words(bytes); ++i) entry[i] = pieces[i - 1];
        release_flag(mailbox, bytes, index);
    }
}

/// Stores element `index` of an array that is aligned only as a word is.
template <class T>
SUMAC_HOST_DEVICE void store_element(void* array, std::int64_t index, const T& value) {
    if constexpr (alignof(T) <= alignof(Word)) {
        static_cast<T*>(array)[index] = value;
    } else {
        Word words[sizeof(T) / sizeof(Word)];
        std::memcpy(words, &value, sizeof(T));
        Word* place = static_cast<Word*>(array) + (index * (sizeof(T) / sizeof(Word)));
        for (const Word word : words) *place++ = word;
    }
}

/// Completes record `index` of an array whose first is aligned as a word is, or as its rest if it has no limbs.
template <class Op>
SUMAC_HOST_DEVICE void store_rest(void* records, const RestValue<Op>& value, std::size_t index = 0) {
    constexpr RecordShape shape = record_of<Op>();
    if constexpr (shape.rest_bytes != 0) {
        store_element(static_cast<std::byte*>(records) + (index * shape.bytes()) + shape.rest_offset(), 0, value);
    }
}

/// Delivers the result of reduction `index`. One thread calls it.
template <class Result>
SUMAC_HOST_DEVICE void publish(const LaunchParams& params, std::uint32_t index, const Result& result) {
    release_writes(params);
    const MailboxWriter mailbox = mailbox_of(params);
    if (params.destination != nullptr) [[unlikely]] {
        static_cast<Result*>(params.destination)[index] = result;
        release_flag(mailbox, 0, index);
        return;
    }
    mail(mailbox, index, result);
}

/// Reports an overflow in place of result `index`, and completes its entry, since the host waits for that.
template <class Result>
SUMAC_HOST_DEVICE void publish_overflow(const LaunchParams& params, std::uint32_t index) {
    report(params, Fault::overflow, 0);
    const MailboxWriter mailbox = mailbox_of(params);
    const std::size_t bytes = params.destination != nullptr ? 0 : sizeof(Result);
    if (mailbox.words == nullptr || !fits_tagged_words(bytes)) {
        release_flag(mailbox, bytes, index);
        return;
    }
    SUMAC_ROLLED
    for (std::size_t i = 0; i < entry_words(bytes); ++i) {
        mailbox.post(mailbox.words[entry_offset(bytes, index) + i], 0, cuda::memory_order_relaxed);
    }
}

/// `publish` for a wide result in memory, with the whole block sharing out its words. All its threads call it.
template <class Block, class Result>
SUMAC_HOST_DEVICE void publish_together(const Block& block, const LaunchParams& params, std::uint32_t index,
                                        const Result& result) {
    static_assert(!fits_tagged_words(sizeof(Result)) && alignof(Result) % sizeof(Word) == 0);
    constexpr std::size_t words = sizeof(Result) / sizeof(Word);
    const MailboxWriter mailbox = mailbox_of(params);
    const bool stays = params.destination != nullptr;
    if (stays || mailbox.words != nullptr) {
        Word* const payload = stays ? static_cast<Word*>(params.destination) + (index * words)
                                    : mailbox.words + entry_offset(sizeof(Result), index) + 1;
        for (std::size_t i = block.thread(); i < words; i += block.threads()) {
            payload[i] = reinterpret_cast<const Word*>(&result)[i];
        }
    }
    // The barrier puts every thread's words under the leader's release.
    block.wait();
    if (block.thread() == 0) release_flag(mailbox, stays ? 0 : sizeof(Result), index);
}

/// A fault as the host has read it.
struct FaultReport {
    Fault fault;
    std::uint32_t figure;
};

/// The host's view of one launch's mailbox.
class MailboxReader {
public:
    MailboxReader() = default;
    MailboxReader(Word* words, std::uint32_t tag, std::size_t count, std::size_t result_bytes, bool flagged = false)
        : words_{words},
          tag_{tag},
          tagged_{!flagged && fits_tagged_words(result_bytes)},
          count_{count},
          result_bytes_{result_bytes} {}

    /// Wipes the words that the launch will write: an old payload, or a tag of 2^32 launches ago, could match its tag.
    void wipe() const;

    /// Copies the results that have come to `results`, and says whether all have. It resumes where it stopped.
    bool collect(std::byte* results);

    /// The most telling fault that a block has reported, or else the first result that `collect` has not found.
    [[nodiscard]] std::optional<FaultReport> fault() const;

private:
    [[nodiscard]] std::optional<std::uint32_t> read(std::size_t offset) const;
    bool collect_entry(std::size_t offset, std::byte* result) const;
    void prefetch() const;

    Word* words_ = nullptr;
    std::uint32_t tag_ = 0;
    bool tagged_ = false;
    std::size_t count_ = 0;
    std::size_t result_bytes_ = 0;
    std::size_t collected_ = 0;
};

}  // namespace sumac::detail
