// Packs a fusion into its plan.
#pragma once

#include <cstdint>

#include "algorithms/fuse/fusion.hpp"
#include "algorithms/fuse/plan.hpp"

namespace sumac::detail {

/// Plans all that follows from the types, and returns the layout of the results. Ranks find the same.
FusionLayout plan_work(const Fusion& fusion, Fusion::Results results, Plan& plan);

/// Checks the rest, and plans where the vectors and coefficients are, for the next launch.
void plan_memory(const Fusion& fusion, Plan& plan);

}  // namespace sumac::detail
