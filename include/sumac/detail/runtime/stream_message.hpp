// The first collective of a call on a stream, which the ranks add word by word, and how a kernel signs its part.
//
// A rank that aborts a collective goes on sending whatever its buffers hold, such as an earlier call's data, and its
// neighbours cannot tell. So the first word is a signature: a weighted sum of the payload, plus a multiple of the
// message's number. It is linear, so the sum of the ranks' signatures must be the signature of their sum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <sumac/detail/ops/limbs.hpp>
#include <sumac/detail/runtime/atomics.hpp>
#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/message_header.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// In device memory, with the payload after it. Between calls it is zero, but for the signature of the next number.
struct alignas(256) StreamMessage {
    Word signature = signature_of_number(1);
    MessageHeader header;

    /// Room for four exact sums and a little more, or for 32 bytes from each of up to 2048 ranks.
    static constexpr std::size_t payload_words(std::size_t ranks) {
        constexpr std::size_t least = (std::size_t{4} * limb_count) + 32;
        return 4 * ranks > least && ranks <= 2048 ? 4 * ranks : least;
    }

    static constexpr std::size_t words(std::size_t ranks) {
        return (sizeof(StreamMessage) / sizeof(Word)) + payload_words(ranks);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Word* payload() { return reinterpret_cast<Word*>(this + 1); }

    SUMAC_HOST_DEVICE static constexpr Word signature_of_number(Word number) { return number * 0xd6e8'feb8'6659'fd93; }

    /// What payload word `index` adds. One that no two ranks add to counts by its `halves`, since doubles may differ in
    /// their high bits alone, which a product would lose.
    SUMAC_HOST_DEVICE static Word signature_of(std::size_t index, Word word, bool halves) {
        Word weight = (index + 1) * 0x9e37'79b9'7f4a'7c15;
        weight = (weight ^ (weight >> 31U)) * 0xbf58'476d'1ce4'e5b9;
        return ((weight | 1U) * word) + (halves ? (weight >> 7U) * (word >> 32U) : 0);
    }

    SUMAC_HOST_DEVICE void sign(Word amount) {
        if (amount != 0) add_to(reinterpret_cast<std::int64_t&>(signature), static_cast<std::int64_t>(amount));
    }
};

/// What the `mailbox` of a scalar launch points to if that writes its record straight into the message.
struct DirectLaunch {
    CapturedLaunch launch;  // whose log marks the message's header
    StreamMessage* message = nullptr;
    bool halves = false;
    MessageHeader header;
    Word faults[fault_words] = {};
    Word replay = 1;

    /// One thread calls it. The count of failures is left to `report`.
    SUMAC_HOST_DEVICE void write_header() const {
        const MessageHeader own = header;
        MessageHeader& to = message->header;
        to.counts = own.counts;
        to.checksum = own.checksum;
        for (int i = 0; i < MessageHeader::fingerprint_words; ++i) to.fingerprint[i] = own.fingerprint[i];
    }

    /// For a `value` that has been stored at `address` in the payload.
    template <class T>
    SUMAC_HOST_DEVICE void sign(const void* address, const T& value) const {
        using Piece = std::conditional_t<sizeof(T) % sizeof(Word) == 0, Word, std::uint8_t>;
        const std::size_t first =
            static_cast<const std::byte*>(address) - reinterpret_cast<const std::byte*>(message->payload());
        Word amount = 0;
        for (std::size_t at = 0; at < sizeof(T); at += sizeof(Piece)) {
            Piece piece = 0;
            std::memcpy(&piece, reinterpret_cast<const std::byte*>(&value) + at, sizeof(piece));
            const Word word = Word{piece} << (sizeof(Piece) == 1 ? (first + at) % sizeof(Word) * 8 : 0);
            amount += StreamMessage::signature_of((first + at) / sizeof(Word), word, halves);
        }
        message->sign(amount);
    }
};

/// The most bytes that a kernel with no exact sums signs by itself.
inline constexpr std::size_t largest_direct_value = 64;

}  // namespace sumac::detail
