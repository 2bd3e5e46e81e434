// An operation whose result goes through one more function before it is delivered.
#pragma once

#include <sumac/accumulate/operation.hpp>
#include <sumac/accumulate/split.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// `op`, with `conclude(result)` as its result. It is the whole operation of a call, never part of another.
template <Operation Op, class Conclude>
struct Concluded : Op {
    Conclude conclude;

    [[nodiscard]] SUMAC_HOST_DEVICE auto finish(const ValueOf<Op>& value) const {
        return conclude(detail::finish<Op>(*this, value));
    }
};

template <class Op, class Conclude>
Concluded<Op, Conclude> concluded(const Op& op, const Conclude& conclude) {
    return {op, conclude};
}

template <HasExactSums Op, class Conclude>
struct Split<Concluded<Op, Conclude>> : Split<Op> {};

template <class Op, class Conclude>
struct Conclusion<Concluded<Op, Conclude>> {
    using Stage = ResultOf<Op>;

    SUMAC_HOST_DEVICE static auto of(const Concluded<Op, Conclude>& op, const Stage& stage) {
        return op.conclude(stage);
    }
};

}  // namespace sumac::detail
