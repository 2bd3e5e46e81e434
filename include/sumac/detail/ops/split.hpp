// Splits an operation into its exact sums and the rest, which is all else that it reduces.
//
// An exact sum is too large for a thread's registers or a vector's lanes, so the engines keep those apart, in a list.
// They reach the list through a sink, which takes `add(double)`, `add_product(double, double)` and `add(ExactSum)` for
// one real sum, and whose `skip(n)` is the sink of the nth sum after its own.
#pragma once

#include <cstddef>
#include <type_traits>

#include <cuda/cmath>

#include <sumac/detail/ops/limbs.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac::detail {

/// What is left of an operation that is all exact sums. It is its own value, and each of its own members.
struct Nothing {
    SUMAC_HOST_DEVICE static Nothing identity() { return {}; }
    SUMAC_HOST_DEVICE static Nothing join(Nothing /*a*/, Nothing /*b*/) { return {}; }
    SUMAC_HOST_DEVICE Nothing& operator[](std::size_t /*i*/) { return *this; }
};

template <std::size_t Nth>
SUMAC_HOST_DEVICE Nothing& get(Nothing& nothing) {
    return nothing;
}

/// The sink of an operation that has no exact sums.
struct NoSums {};

/// An operation with no exact sums that the engines know of. Those that have some specialise this, beside themselves.
template <class Op>
struct Split {
    /// The real exact sums.
    static constexpr std::size_t sums = 0;

    /// The operation on everything else.
    using Rest = Op;
    SUMAC_HOST_DEVICE static Rest rest(const Op& op) { return op; }

    /// Shares `term` out between the rest's value and the sums from `sink` on.
    template <class Sink, class Term>
    SUMAC_HOST_DEVICE static void add(const Op& op, ValueOf<Op>& value, const Sink& /*sink*/, const Term& term) {
        detail::add_term(op, value, term);
    }

    /// The same for `whole`, which is a value of the operation and not a term.
    template <class Sink>
    SUMAC_HOST_DEVICE static void merge(const Op& op, ValueOf<Op>& value, const Sink& /*sink*/,
                                        const ValueOf<Op>& whole) {
        value = op.join(value, whole);
    }

    /// Adds the initial terms that `finish_rest` does not. One thread calls it for each result.
    template <class Sink>
    SUMAC_HOST_DEVICE static void add_initial(const Op& /*op*/, ValueOf<Op>& /*value*/, const Sink& /*sink*/) {}

    /// Fills in all of `result` but its exact sums.
    SUMAC_HOST_DEVICE static void finish_rest(const Op& op, ValueOf<Op>& value, ResultOf<Op>& result) {
        result = detail::finish(op, value);
    }

    /// Calls `fill` with the `double&` or `ExactSum&` of each sum in `result`, in the list's order.
    template <class Fill>
    SUMAC_HOST_DEVICE static void each_sum(ResultOf<Op>& /*result*/, Fill& /*fill*/) {}
};

/// As in `Array<decltype(op), 4>`.
template <class Op>
struct Split<const Op> : Split<Op> {};

/// The step from a stage, which is a result before its epilogue, to the result. Only `WithEpilogue` has one.
template <class Op>
struct EpilogueTraits {
    using Stage = ResultOf<Op>;
    using Inner = Op;  // whose result is the stage
    static constexpr bool has_epilogue = false;
    static constexpr bool touches_memory = false;

    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a wide stage must not be copied.
    SUMAC_HOST_DEVICE static const Stage& of(const Op& /*op*/, const Stage& stage, int /*index*/) { return stage; }
};

template <class Op>
struct EpilogueTraits<const Op> : EpilogueTraits<Op> {};

template <class... Ops>
consteval bool require_no_epilogue() {
    static_assert(!(EpilogueTraits<Ops>::has_epilogue || ...),
                  "sumac: WithEpilogue is the whole operation of a call, never part of another");
    return true;
}

template <class Op>
using StageOf = typename EpilogueTraits<Op>::Stage;

template <class Op>
concept HasExactSums = (Split<Op>::sums > 0);

template <class Op>
using RestOf = typename Split<Op>::Rest;

/// What a thread or a lane holds of `Op`.
template <class Op>
using RestValue = ValueOf<RestOf<Op>>;

template <class Op>
inline constexpr bool is_all_exact = std::is_same_v<RestOf<Op>, Nothing>;

/// A record is a total that has not been rounded, so that ranks can merge it: the limbs of each exact sum, and then the
/// rest's value. No initial term is in it.
struct RecordShape {
    std::size_t sums;
    std::size_t rest_bytes;

    [[nodiscard]] SUMAC_HOST_DEVICE constexpr std::size_t rest_offset() const {
        return sums * limb_count * sizeof(Limb);
    }

    /// With limbs, it is a whole number of them.
    [[nodiscard]] SUMAC_HOST_DEVICE constexpr std::size_t bytes() const {
        return sums == 0 ? rest_bytes : rest_offset() + (cuda::ceil_div(rest_bytes, sizeof(Limb)) * sizeof(Limb));
    }
};

template <class Op>
SUMAC_HOST_DEVICE constexpr RecordShape record_of() {
    return {Split<Op>::sums, is_all_exact<Op> ? 0 : sizeof(RestValue<Op>)};
}

}  // namespace sumac::detail

SUMAC_END_STRICT_CALLS
