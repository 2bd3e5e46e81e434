// CVODE's backward differences, with Newton's method and GMRES, on one of Sumac's vectors.
#pragma once

#include <cstdint>
#include <functional>

#include <sumac/sundials.hpp>

namespace reaction_diffusion {

/// Writes the rate of change of its first argument to its second. Both are in the back end's memory.
using RightSide = std::function<void(const double*, double*)>;

struct Goal {
    double time;
    double tolerance;  ///< Of each step, both relative and absolute.
    std::int64_t most_steps;
};

struct Effort {
    std::int64_t steps;
    std::int64_t newton_iterations;
    std::int64_t gmres_iterations;
};

/// Takes `state` from time 0 to the goal's, and calls `report(time)` after each step.
/// Throws what `right_side` or the vector threw, or else what CVODE has to say.
Effort integrate(N_Vector state, const RightSide& right_side, Goal goal, const std::function<void(double)>& report);

}  // namespace reaction_diffusion
