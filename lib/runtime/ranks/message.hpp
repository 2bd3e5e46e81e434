// The 64-bit words that the ranks allreduce on the host for one call.
//
// The first collective has the same length and fold for every call, so ranks that disagree still match. It holds the
// header, and the payload if that fits. Otherwise the payload is a second collective, once the ranks have agreed.
//
// A payload is all the exact sums, and then all the rests. An exact sum is its two counts of infinities, and its
// balanced digits: three to a word in the first collective, whose join carries, and two in the second, where 2^26 ranks
// can add them with no carry.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <sumac/communicator.hpp>
#include <sumac/detail/runtime/erased_op.hpp>
#include <sumac/detail/runtime/message_header.hpp>

namespace sumac::detail {

/// Throws `InvalidArgument` if the records of `op` are too many to exchange.
void require_exchangeable(const ErasedOp& op);

class Message {
public:
    static constexpr std::size_t first_words = 192;

    /// Makes room for a call.
    void prepare(const ErasedOp& op, const MessageHeader& own);

    /// The same for a header with no payload.
    void prepare(const MessageHeader& own);

    /// Fills it from this rank's records.
    void pack(std::span<const std::byte> records);

    /// Fills it for a `rank` that has failed.
    void pack_failure(int rank);

    [[nodiscard]] bool is_wide() const { return is_wide_; }

    /// These two refer to this object.
    [[nodiscard]] Allreduce first();
    [[nodiscard]] Allreduce second();

    [[nodiscard]] const MessageHeader& own() const { return own_; }

    /// After the first collective.
    [[nodiscard]] MessageHeader total() const;

    /// After the last, writes the results. `sums` is room for one record's.
    void finish(std::byte* results, ExactSum* sums) const;

    /// Or leaves all the exact sums and then all the rests, for a kernel to finish.
    void unpack(std::byte* merged) const;

private:
    [[nodiscard]] int digits_in_word() const { return is_wide_ ? 2 : 3; }
    [[nodiscard]] const Word* payload() const { return is_wide_ ? wide_.data() : first_.data() + header_words; }
    [[nodiscard]] std::size_t sum_word(std::size_t record, std::size_t sum = 0) const;
    [[nodiscard]] std::size_t rest_byte(std::size_t record) const;
    void start_first();
    void join_first(const std::byte* from, std::byte* into) const;
    void join_payloads(const std::byte* from, std::byte* into) const;

    ErasedOp op_{};
    MessageHeader own_;
    std::vector<std::byte> closure_;
    bool is_wide_ = false;
    std::array<Word, first_words> first_{};
    std::vector<Word> wide_;
};

}  // namespace sumac::detail
