// The first collective of a call on a stream, which the ranks add word by word, and how a kernel signs its part.
//
// A rank that aborts a collective goes on sending whatever its buffers hold, such as an earlier call's data, and its
// neighbours cannot tell. So the first word is a signature: a weighted sum of the payload, plus a multiple of the
// message's number. It is linear, so the sum of the ranks' signatures must be the signature of their sum.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/ops/limbs.hpp>
#include <sumac/detail/runtime/atomics.hpp>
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

}  // namespace sumac::detail
