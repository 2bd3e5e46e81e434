// The 64-bit words that the ranks allreduce for one call.
//
// Two come first: the number of ranks on which the call failed, and the sum of their numbers. Then come all the exact
// sums, and then all the rests. An exact sum is its two counts of infinities, and its balanced digits in pairs. Those
// have 36 bits, so 2^26 ranks can add them with no carry.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <sumac/communicator.hpp>
#include <sumac/detail/runtime/erased_op.hpp>

namespace sumac::detail {

class Message {
public:
    /// Makes room for a call. Throws `InvalidArgument` if it is too long.
    void prepare(const ErasedOp& erased);

    /// Fills it from this rank's records.
    void pack(std::span<const std::byte> records);

    /// Fills it for a `rank` that has failed.
    void pack_failure(int rank);

    /// It refers to this object.
    [[nodiscard]] Allreduce allreduce();

    /// After the allreduce, writes the results, or throws `RankError`. `sums` is room for one record's.
    void unpack(std::byte* results, ExactSum* sums) const;

private:
    [[nodiscard]] std::size_t sum_word(std::size_t record, std::size_t sum = 0) const;
    [[nodiscard]] std::size_t rest_byte(std::size_t record) const;
    void join(const std::byte* from, std::byte* into) const;

    ErasedOp op_{};
    std::vector<std::byte> closure_;
    std::vector<std::uint64_t> words_;
};

}  // namespace sumac::detail
