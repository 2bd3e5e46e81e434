// Brackets whose three cells many threads add to, with atomics that return a cell as it was.
#pragma once

#include "algorithms/many/format.hpp"

namespace sumac::detail {

/// What the addition of `x` to `before` loses, by Knuth's form, which needs no branch. It is NaN after an overflow.
SUMAC_HOST_DEVICE inline double loss_of(double before, double x) {
    const double sum = before + x;
    const double part = sum - before;
    return (before - (sum - part)) + (x - part);
}

/// The terms go to a head, what that loses goes to a tail, and the
/// size of what that loses to a radius. They differ with the order of the terms, and the rounding that they decide
/// does not. A term that is not finite leaves it undecided.
SUMAC_HOST_DEVICE inline Outcome round_cells(double head, double tail, double radius) {
    const Outcome outcome = ResultFormat{}.finish(Estimate{head, tail, radius}, 0);
    return is_finite(head) ? outcome : Outcome{0, Outcome::undecided};
}

}  // namespace sumac::detail
