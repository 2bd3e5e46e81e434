// Packs records into a message, joins two messages, and turns one into results.
#include "runtime/message.hpp"

#include <bit>
#include <cstring>

#include <cuda/cmath>

#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/error.hpp>

#include "base/default_modes.hpp"
#include "base/text.hpp"

namespace sumac::detail {
namespace {

using Word = std::uint64_t;

constexpr std::size_t status_words = 2;
constexpr int infinity_words = 2;
constexpr int words_in_sum = infinity_words + cuda::ceil_div(limb_count - first_limb, 2);
constexpr std::size_t most_bytes = std::size_t{1} << 30U;

/// `words` start as zero.
void pack_sum(const std::byte* limbs, Word* words) {
    const auto limb = [&](int k) { return from_bytes<Limb>(limbs + (k * sizeof(Limb))); };
    balance(limb, [&](int k, Limb digit) {
        const int place = k - first_limb;
        if (place < 0) {
            words[k] = digit;
        } else {
            words[infinity_words + (place / 2)] += static_cast<Word>(digit) << (place % 2 * digit_bits);
        }
    });
}

void unpack_sum(const Word* words, ExactSum& sum) {
    sum = {};
    for (int i = 0; i < words_in_sum; ++i) {
        limbs_of(sum)[i < infinity_words ? i : first_limb + (2 * (i - infinity_words))] = static_cast<Limb>(words[i]);
    }
}

}  // namespace

std::size_t Message::sum_word(std::size_t record, std::size_t sum) const {
    return status_words + (((record * op_.record.sums) + sum) * words_in_sum);
}

std::size_t Message::rest_byte(std::size_t record) const {
    return (sum_word(op_.records) * sizeof(Word)) + (record * op_.record.rest_bytes);
}

void Message::prepare(const ErasedOp& erased) {
    op_ = erased;
    const std::size_t bytes = rest_byte(erased.records);
    if (bytes > most_bytes) {
        throw InvalidArgument{erased.call, text("the ranks would exchange ", bytes, " bytes; the limit is 2^30")};
    }
    closure_.assign(erased.closure.begin(), erased.closure.end());
    words_.assign(cuda::ceil_div(bytes, sizeof(Word)), 0);
}

void Message::pack(std::span<const std::byte> records) {
    const RecordShape shape = op_.record;
    auto* const bytes = reinterpret_cast<std::byte*>(words_.data());
    for (std::int64_t index = 0; index < op_.records; ++index) {
        if (index < op_.first || records.empty()) {
            op_.identity(closure_.data(), bytes + rest_byte(index));
            continue;
        }
        for (std::size_t s = 0; s < shape.sums; ++s) {
            pack_sum(&records[s * sizeof(ExactSum)], &words_[sum_word(index, s)]);
        }
        std::memcpy(bytes + rest_byte(index), records.data() + shape.rest_offset(), shape.rest_bytes);
        records = records.subspan(shape.bytes());
    }
}

void Message::pack_failure(int rank) {
    const auto word = [&](int number) {
        return op_.fold == Fold::add_doubles ? std::bit_cast<Word>(static_cast<double>(number))
                                             : static_cast<Word>(number);
    };
    words_[0] = word(1);
    words_[1] = word(rank);
}

void Message::join(const std::byte* from, std::byte* into) const {
    const DefaultModes modes;
    for (std::size_t at = 0; at < rest_byte(0); at += sizeof(Word)) {
        const Word sum = from_bytes<Word>(from + at) + from_bytes<Word>(into + at);
        std::memcpy(into + at, &sum, sizeof(sum));
    }
    // After a rank has failed, the rests may be no values of the operation.
    if (from_bytes<Word>(into) != 0) return;
    for (std::int64_t index = 0; index < op_.records; ++index) {
        op_.join(closure_.data(), from + rest_byte(index), into + rest_byte(index));
    }
}

Allreduce Message::allreduce() {
    return {words_, op_.fold,
            [](const void* message, const std::byte* from, std::byte* into) noexcept {
                static_cast<const Message*>(message)->join(from, into);
            },
            this};
}

void Message::unpack(std::byte* results, ExactSum* sums) const {
    const auto number = [&](Word word) {
        return op_.fold == Fold::add_doubles ? static_cast<Word>(std::bit_cast<double>(word)) : word;
    };
    if (const Word failures = number(words_[0]); failures != 0) {
        throw RankError{op_.call, failures == 1 ? text("the call failed on rank ", number(words_[1]))
                                                : text("the call failed on ", failures, " other ranks")};
    }
    const auto* const bytes = reinterpret_cast<const std::byte*>(words_.data());
    for (std::int64_t index = 0; index < op_.records; ++index) {
        for (std::size_t s = 0; s < op_.record.sums; ++s) unpack_sum(&words_[sum_word(index, s)], sums[s]);
        op_.finish(closure_.data(), {op_.call, nullptr, results}, index, bytes + rest_byte(index), sums);
    }
}

}  // namespace sumac::detail
