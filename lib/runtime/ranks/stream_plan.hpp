// Which collectives on a stream carry the records of a call. It depends on nothing that may differ between ranks.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda/cmath>

#include <sumac/detail/runtime/agreement.hpp>
#include <sumac/detail/runtime/erased_op.hpp>

namespace sumac::detail {

struct StreamPlan {
    /// Integers are added by the transport. Its sums of doubles follow its ring, and so differ from element to element,
    /// so a kernel joins those and all other values in the order of the ranks.
    enum class Rests : std::uint8_t {
        added,
        gathered,    // each rank gets those of all. In the first message, it does so by adding zeros to the others'.
        transposed,  // each rank joins a piece, and gathers the other pieces
    };

    static constexpr std::size_t message_bytes = (stream_message_words - stream_payload_word) * sizeof(Word);
    static constexpr std::size_t most_gathered_bytes = std::size_t{256} << 10U;

    std::size_t sum_bytes;
    std::size_t own_rest_bytes;
    Rests rests = Rests::added;
    std::size_t piece_records = 0;  // if they are transposed
    std::size_t rest_bytes;         // of all the memory that the rests are packed into
    bool sums_in_message;
    bool rests_in_message;

    StreamPlan(const ErasedOp& op, std::size_t ranks)
        : sum_bytes{op.records * op.record.sums * sizeof(ExactSum)},
          own_rest_bytes{op.records * op.record.rest_bytes},
          rest_bytes{own_rest_bytes},
          sums_in_message{sum_bytes <= message_bytes} {
        if (op.fold != Fold::add_integers && own_rest_bytes * ranks <= most_gathered_bytes) {
            rests = Rests::gathered;
            rest_bytes *= ranks;
        } else if (op.fold != Fold::add_integers) {
            rests = Rests::transposed;
            piece_records = cuda::ceil_div(static_cast<std::size_t>(op.records), ranks);
            rest_bytes = piece_records * op.record.rest_bytes * ranks;
        }
        rests_in_message = rest_bytes <= message_bytes - message_sum_bytes();
    }

    [[nodiscard]] std::size_t message_sum_bytes() const { return sums_in_message ? sum_bytes : 0; }
    [[nodiscard]] bool is_one_collective() const { return sums_in_message && rests_in_message; }
};

}  // namespace sumac::detail
