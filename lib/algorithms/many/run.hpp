// Runs a call with any number of sums, on one rank or over several.
#pragma once

#include <algorithm>
#include <cstdint>

#include <sumac/detail/base/function_ref.hpp>
#include <sumac/detail/runtime/call.hpp>

#include "algorithms/many/totals.hpp"

namespace sumac::detail {

/// A complex sum counts as its two parts, which lie side by side.
struct ManySums {
    std::int64_t sums;
    int parts = 1;
    ResultFormat format{};
    bool has_integers = false;
    bool has_counts = false;  // in its records; without them, the results are sums in double
    std::uint64_t shape = 0;  // a hash of whatever else the ranks must agree on
    InputError input_error{};

    [[nodiscard]] Totals totals(Accuracy accuracy, const Delivery& delivery) const {
        if (has_integers) return Totals::integers;
        if (accuracy == Accuracy::double_precision) return Totals::plain;
        // Other ranks need the whole sum, and not just its rounding.
        return accuracy == Accuracy::exact && delivery.records ? Totals::superaccumulators : Totals::brackets;
    }

    /// The bytes of each result or record.
    [[nodiscard]] std::size_t bytes_each(Accuracy accuracy, const Delivery& delivery) const;
};

/// Consecutive sums, which the ranks exchange together.
struct Piece {
    std::int64_t first;
    std::int64_t sums;
    std::int64_t skipped = 0;  // those at its start to which this rank adds nothing
};

/// The `cut` of a call whose sums can be cut anywhere.
inline Piece next_piece(const ManySums& many, std::int64_t first, std::int64_t most) {
    return {first, std::min(many.sums - first, most)};
}

struct PieceWork {
    /// The checks that may fail on one rank alone.
    FunctionRef<void(const Delivery&)> check;

    /// The piece of at most `most` sums that starts at `first`. All ranks must cut alike.
    FunctionRef<Piece(std::int64_t first, std::int64_t most)> cut;

    /// Queues this rank's kernels for a piece.
    FunctionRef<FutureHandle(const Piece&, const Delivery&)> start;
};

/// One rank has a single piece. Several exchange one piece after another, so that their records take bounded memory.
FutureHandle run_many_sums(const Call& call, const ManySums& many, const PieceWork& work);

}  // namespace sumac::detail
