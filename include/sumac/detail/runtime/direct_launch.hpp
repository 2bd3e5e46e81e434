// How one of Sumac's own scalar kernels hands its record to the exchange, with no other kernel in between.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <sumac/detail/runtime/doorbell.hpp>
#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/stream_message.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The most bytes of such a record, unless it is all exact sums.
inline constexpr std::size_t largest_direct_value = 64;

SUMAC_HOST_DEVICE constexpr bool can_be_direct(RecordShape record) {
    return record.rest_bytes <= (record.sums == 0 ? largest_direct_value : 0);
}

/// What the launch's `mailbox` points to, in device memory. The kernel either rings, or writes into a message.
struct DirectLaunch {
    CapturedLaunch launch;
    Word replay = 1;
    Doorbell* doorbell = nullptr;
    Word request = 0;
    StreamMessage* message = nullptr;
    bool halves = false;
    MessageHeader header{};
    Word faults[fault_words] = {};

    /// For a `value` that goes at `offset` in the record, which starts at `destination`.
    template <class T>
    SUMAC_HOST_DEVICE void hand_over(const void* destination, std::size_t offset, const T& value) const {
        if (doorbell != nullptr) {
            if (offset == 0) doorbell->ring(request);
            return;
        }
        if (offset == 0) write_header();
        const std::size_t first = static_cast<const std::byte*>(destination) + offset -
                                  reinterpret_cast<const std::byte*>(message->payload());
        using Piece = std::conditional_t<sizeof(T) % sizeof(Word) == 0, Word, std::uint8_t>;
        Word amount = 0;
        for (std::size_t at = 0; at < sizeof(T); at += sizeof(Piece)) {
            Piece piece = 0;
            std::memcpy(&piece, reinterpret_cast<const std::byte*>(&value) + at, sizeof(piece));
            const Word word = Word{piece} << (sizeof(Piece) == 1 ? (first + at) % sizeof(Word) * 8 : 0);
            amount += StreamMessage::signature_of((first + at) / sizeof(Word), word, halves);
        }
        message->sign(amount);
    }

private:
    /// The count of failures is left to `report`.
    SUMAC_HOST_DEVICE void write_header() const {
        const MessageHeader own = header;
        MessageHeader& to = message->header;
        to.counts = own.counts;
        to.checksum = own.checksum;
        for (int i = 0; i < MessageHeader::fingerprint_words; ++i) to.fingerprint[i] = own.fingerprint[i];
    }
};

}  // namespace sumac::detail
