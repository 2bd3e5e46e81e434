// Reads results and faults from mapped memory.
#include "runtime/mailbox_reader.hpp"

#include <algorithm>

namespace sumac::detail {

void MailboxReader::wipe() const {
    const auto zero = [&](std::size_t offset) { MappedWord{words_[offset]}.store(0, cuda::memory_order_relaxed); };
    for (std::size_t offset = 0; offset < fault_words; ++offset) zero(offset);
    const std::size_t step = tagged_ ? 1 : entry_words(result_bytes_);
    for (std::size_t offset = fault_words; offset < entry_offset(result_bytes_, count_); offset += step) zero(offset);
}

std::optional<std::uint32_t> MailboxReader::read(std::size_t offset) const {
    // A flag orders its payload. A tagged word needs no order for itself, but the reads of the faults must follow it.
    const Word word = MappedWord{words_[offset]}.load(cuda::memory_order_acquire);
    if (word >> 32U != tag_) return std::nullopt;
    return static_cast<std::uint32_t>(word);
}

bool MailboxReader::collect_entry(std::size_t offset, std::byte* result) const {
    if (!tagged_) {
        if (!read(offset)) return false;
        std::copy_n(reinterpret_cast<const std::byte*>(words_ + offset + 1), result_bytes_, result);
        return true;
    }
    for (std::size_t done = 0; done < result_bytes_; done += sizeof(std::uint32_t)) {
        const auto piece = read(offset++);
        if (!piece) return false;
        // A copy of constant size needs no call.
        if (result_bytes_ - done >= sizeof(*piece)) {
            std::memcpy(result + done, &*piece, sizeof(*piece));
        } else {
            std::memcpy(result + done, &*piece, result_bytes_ - done);
        }
    }
    return true;
}

bool MailboxReader::collect(std::byte* results) {
    for (; collected_ < count_; ++collected_) {
        if (!collect_entry(entry_offset(result_bytes_, collected_), results + (collected_ * result_bytes_)))
            return false;
        if (collected_ == 0 && count_ > 1) prefetch();
    }
    return true;
}

void MailboxReader::prefetch() const {
    // The GPU's writes leave none of the lines in this processor's cache, and each miss would wait for the last.
    constexpr std::size_t line_words = 8;
    const std::size_t end = std::min(entry_offset(result_bytes_, count_), 32 * line_words);
    for (std::size_t offset = fault_words; offset < end; offset += line_words) __builtin_prefetch(words_ + offset);
}

std::optional<FaultReport> MailboxReader::fault() const {
    for (std::size_t kind = 0; kind < fault_words; ++kind) {
        if (const auto figure = read(kind)) return FaultReport{static_cast<Fault>(kind), *figure};
    }
    if (collected_ == count_) return std::nullopt;
    return FaultReport{Fault::missing_result, static_cast<std::uint32_t>(collected_)};
}

}  // namespace sumac::detail
