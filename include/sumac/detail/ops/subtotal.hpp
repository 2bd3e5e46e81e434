// Some terms of a reduction, joined but not yet rounded.
#pragma once

#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/error.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac {

/// A value of one thread's own, which starts empty. An `Accumulator` takes one with no loss of accuracy.
/// Each exact sum in it is 1 KiB.
template <Operation Op>
class Subtotal {
public:
    SUMAC_HOST_DEVICE explicit Subtotal(const Op& op = {}) : op_{op}, value_{op.identity()} {}

    template <class Term>
    SUMAC_HOST_DEVICE void add(const Term& term) {
        detail::add_term(op_, value_, term);
    }

    SUMAC_HOST_DEVICE void add(const Subtotal& terms) { value_ = op_.join(value_, terms.value_); }

    /// The result of a reduction of these terms alone. If a signed total does not fit, it throws `OverflowError` on the
    /// host, and traps on the GPU.
    [[nodiscard]] SUMAC_HOST_DEVICE ResultOf<Op> result() const {
        static_assert(detail::require_no_epilogue<Op>());
        if (detail::overflows(op_, value_)) {
#ifdef __CUDA_ARCH__
            __trap();
#else
            throw OverflowError{"Subtotal", detail::overflow_cause};
#endif
        }
        return detail::finish(op_, value_);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE const Op& op() const { return op_; }
    [[nodiscard]] SUMAC_HOST_DEVICE const ValueOf<Op>& value() const { return value_; }
    [[nodiscard]] SUMAC_HOST_DEVICE ValueOf<Op>& value() { return value_; }

private:
    Op op_;
    ValueOf<Op> value_;
};

}  // namespace sumac

SUMAC_END_STRICT_CALLS
