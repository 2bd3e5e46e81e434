// The totals of a call with many sums, each with its count of terms, and the operations that join and finish them.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/combine.hpp>
#include <sumac/detail/ops/epilogue.hpp>
#include <sumac/detail/ops/sum.hpp>

#include "algorithms/many/format.hpp"

namespace sumac::detail {

using PlainSum = RunningSum<Accuracy::double_precision>;
using PairSum = RunningSum<Accuracy::double_double>;

template <class Total>
struct Counted {
    Total total{};
    std::int64_t count = 0;
};

/// Its result is the bits of an `Outcome`.
template <class Total>
struct CountedSum {
    ResultFormat format;

    SUMAC_HOST_DEVICE static Counted<Total> identity() { return {}; }

    SUMAC_HOST_DEVICE static Counted<Total> join(Counted<Total> a, const Counted<Total>& b) {
        a.total.merge(b.total);
        a.count += b.count;
        return a;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool overflows(const Counted<Total>& sum) const {
        return std::same_as<Total, SignedTotal> && format.finish(sum.total, sum.count).state == Outcome::overflow;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t finish(const Counted<Total>& sum) const {
        return format.finish(sum.total, sum.count).bits;
    }
};

struct FinishExactSum {
    static constexpr bool touches_no_memory = true;

    ResultFormat format;

    SUMAC_HOST_DEVICE std::uint64_t operator()(const Tuple<ExactSum, std::uint64_t>& sum) const {
        return format.finish(get<0>(sum), static_cast<std::int64_t>(get<1>(sum))).bits;
    }
};

/// The same with a superaccumulator. A term is a `Tuple` with 1 or 0 for the count.
using CountedExactSum = WithEpilogue<All<UnroundedSum<double, Accuracy::exact>, Sum<std::uint64_t>>, FinishExactSum>;

/// The records that ranks exchange, outside `exact`.
SUMAC_HOST_DEVICE inline Counted<PairSum> record_from(const Counted<PlainSum>& sum) {
    return {{sum.total.total}, sum.count};
}

SUMAC_HOST_DEVICE inline Counted<PairSum> record_from(const Counted<Bracket>& sum) {
    const Estimate estimate = sum.total.estimate();
    return {{estimate.head, estimate.tail}, sum.count};
}

SUMAC_HOST_DEVICE inline Counted<SignedTotal> record_from(const Counted<SignedTotal>& sum) {
    return sum;
}

/// Gives `writer` the result or record of sum number `index`. Returns false, and gives nothing, if it is undecided.
template <class Writer, class Total>
SUMAC_HOST_DEVICE bool deliver_sum(const Writer& writer, const ResultFormat& format, std::int64_t index,
                                   const Counted<Total>& sum) {
    if (writer.takes_records()) [[unlikely]] {
        writer.write_record(index, record_from(sum));
        return true;
    }
    const Outcome outcome = format.finish(sum.total, sum.count);
    if (outcome.state != Outcome::undecided) format.write(writer, index, outcome);
    return outcome.state != Outcome::undecided;
}

/// The same for a call whose records have no counts, and whose results share a mailbox entry. It writes an undecided
/// result too, for a later pass to overwrite.
template <class Writer, class Total>
SUMAC_HOST_DEVICE bool deliver_double(const Writer& writer, std::int64_t index, const Total& total) {
    if (writer.takes_records()) [[unlikely]] {
        const PairSum pair = record_from(Counted<Total>{total}).total;
        std::same_as<Total, PlainSum> ? writer.write_record(index, pair.total) : writer.write_record(index, pair);
        return true;
    }
    const Outcome outcome = ResultFormat{}.finish(total, 0);
    writer.targets(index, sizeof(double)).store(0, outcome.bits);
    return outcome.state == Outcome::decided;
}

/// A `Total` as an operation on doubles.
template <class Total>
struct TotalOf {
    SUMAC_HOST_DEVICE static Total identity() { return {}; }
    SUMAC_HOST_DEVICE static void add(Total& total, double x) { total.add(x); }

    SUMAC_HOST_DEVICE static Total join(Total a, const Total& b) {
        a.merge(b);
        return a;
    }
};

/// What a call adds its terms to first.
enum class Totals : std::uint8_t { plain, brackets, integers, superaccumulators };

}  // namespace sumac::detail
