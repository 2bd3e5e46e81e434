// Packs records into a message, joins two messages, and turns one into results.
#include "runtime/ranks/message.hpp"

#include <algorithm>
#include <cstring>

#include <cuda/cmath>

#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/error.hpp>

#include "base/default_modes.hpp"
#include "base/text.hpp"

namespace sumac::detail {
namespace {

constexpr int infinity_words = 2;
constexpr std::size_t most_bytes = std::size_t{1} << 30U;

constexpr std::size_t words_in_sum(int digits_in_word) {
    return infinity_words + cuda::ceil_div(limb_count - first_limb, digits_in_word);
}

static_assert(header_words + (4 * words_in_sum(3)) <= Message::first_words, "cg_four_sums takes one collective");

std::size_t payload_bytes(const ErasedOp& op, int digits_in_word) {
    return op.records * ((op.record.sums * words_in_sum(digits_in_word) * sizeof(Word)) + op.record.rest_bytes);
}

/// `words` start as zero.
template <int Digits>
void pack_sum(const std::byte* limbs, Word* words) {
    const auto limb = [&](int k) { return from_bytes<Limb>(limbs + (k * sizeof(Limb))); };
    balance(limb, [&](int k, Limb digit) {
        const int place = k - first_limb;
        if (place < 0) {
            words[k] = digit;
        } else if (digit != 0) {
            words[infinity_words + (place / Digits)] += static_cast<Word>(digit) << (place % Digits * digit_bits);
        }
    });
}

void unpack_sum(const Word* words, int digits_in_word, ExactSum& sum) {
    sum = {};
    for (std::size_t i = 0; i < words_in_sum(digits_in_word); ++i) {
        const std::size_t k = i < infinity_words ? i : first_limb + (digits_in_word * (i - infinity_words));
        limbs_of(sum)[k] = static_cast<Limb>(words[i]);
    }
}

/// Leaves each word of a sum with three digits, so that it can be added again.
void carry_sum(std::byte* sum) {
    constexpr int bits = 3 * digit_bits;
    Limb carry = 0;
    for (std::size_t i = infinity_words; i < words_in_sum(3); ++i) {
        const Limb whole = from_bytes<Limb>(sum + (i * sizeof(Limb))) + carry;
        carry = i + 1 == words_in_sum(3) ? 0 : (whole + (Limb{1} << (bits - 1))) >> bits;
        const Limb kept = whole - (carry << bits);
        std::memcpy(sum + (i * sizeof(Limb)), &kept, sizeof(kept));
    }
}

}  // namespace

void require_exchangeable(const ErasedOp& op) {
    if (const std::size_t bytes = payload_bytes(op, 2); bytes > most_bytes)
        throw InvalidArgument{op.call, text("the ranks would exchange ", bytes, " bytes; the limit is 2^30")};
}

std::size_t Message::sum_word(std::size_t record, std::size_t sum) const {
    return ((record * op_.record.sums) + sum) * words_in_sum(digits_in_word());
}

std::size_t Message::rest_byte(std::size_t record) const {
    return (sum_word(op_.records) * sizeof(Word)) + (record * op_.record.rest_bytes);
}

void Message::prepare(const ErasedOp& op, const MessageHeader& own) {
    op_ = op;
    own_ = own;
    closure_.assign(op.closure.begin(), op.closure.end());
    is_wide_ = payload_bytes(op, 3) > (first_words - header_words) * sizeof(Word);
    wide_.resize(is_wide_ ? cuda::ceil_div(payload_bytes(op, 2), sizeof(Word)) : 0);
}

void Message::prepare(const MessageHeader& own) {
    prepare({}, own);
}

void Message::start_first() {
    first_.fill(0);
    std::memcpy(first_.data(), &own_, sizeof(own_));
}

void Message::pack(std::span<const std::byte> records) {
    start_first();
    std::ranges::fill(wide_, 0);
    const RecordShape shape = op_.record;
    Word* const words = const_cast<Word*>(payload());
    for (std::int64_t index = op_.first; !records.empty(); ++index) {
        for (std::size_t s = 0; s < shape.sums; ++s)
            (is_wide_ ? pack_sum<2> : pack_sum<3>)(&records[s * sizeof(ExactSum)], words + sum_word(index, s));
        std::memcpy(reinterpret_cast<std::byte*>(words) + rest_byte(index), records.data() + shape.rest_offset(),
                    shape.rest_bytes);
        records = records.subspan(shape.bytes());
    }
}

void Message::pack_failure(int rank) {
    start_first();
    first_[offsetof(MessageHeader, failures) / sizeof(Word)] = MessageHeader::failure_of(rank);
}

void Message::join_first(const std::byte* from, std::byte* into) const {
    add_words(from, into, header_words);
    // A rank may be asked to join the messages of others. Unless all are of its own call, no payload will be read.
    const auto header = from_bytes<MessageHeader>(into);
    if (is_wide_ || header.failures != 0 || header.checksum != header.count(MessageHeader::described) * own_.checksum)
        return;
    join_payloads(from + sizeof(header), into + sizeof(header));
}

void Message::join_payloads(const std::byte* from, std::byte* into) const {
    const std::size_t sum_words = sum_word(op_.records);
    add_words(from, into, sum_words);
    for (std::size_t at = 0; at < sum_words && !is_wide_; at += words_in_sum(3)) carry_sum(into + (at * sizeof(Word)));
    if (op_.record.rest_bytes == 0) return;
    const DefaultModes modes;
    for (std::int64_t index = 0; index < op_.records; ++index)
        op_.join(closure_.data(), from + rest_byte(index), into + rest_byte(index));
}

Allreduce Message::first() {
    return {first_, Fold::join,
            [](const void* message, const std::byte* from, std::byte* into) noexcept {
                static_cast<const Message*>(message)->join_first(from, into);
            },
            this};
}

Allreduce Message::second() {
    return {wide_, op_.fold,
            [](const void* message, const std::byte* from, std::byte* into) noexcept {
                static_cast<const Message*>(message)->join_payloads(from, into);
            },
            this};
}

MessageHeader Message::total() const {
    return from_bytes<MessageHeader>(reinterpret_cast<const std::byte*>(first_.data()));
}

void Message::finish(std::byte* results, ExactSum* sums) const {
    const auto* const bytes = reinterpret_cast<const std::byte*>(payload());
    for (std::int64_t index = 0; index < op_.records; ++index) {
        for (std::size_t s = 0; s < op_.record.sums; ++s)
            unpack_sum(payload() + sum_word(index, s), digits_in_word(), sums[s]);
        op_.finish(closure_.data(), {op_.call, nullptr, results}, index, bytes + rest_byte(index), sums);
    }
}

void Message::unpack(std::byte* merged) const {
    const std::size_t count = op_.records * op_.record.sums;
    auto* const sums = reinterpret_cast<ExactSum*>(merged);
    for (std::size_t s = 0; s < count; ++s) unpack_sum(payload() + sum_word(0, s), digits_in_word(), sums[s]);
    std::copy_n(reinterpret_cast<const std::byte*>(payload()) + rest_byte(0), op_.records * op_.record.rest_bytes,
                merged + (count * sizeof(ExactSum)));
}

}  // namespace sumac::detail
