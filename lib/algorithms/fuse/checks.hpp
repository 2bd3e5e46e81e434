// The checks of a fusion, which all come before anything is written.
#pragma once

#include <cstdint>

#include "algorithms/fuse/fusion.hpp"
#include "algorithms/fuse/plan.hpp"

namespace sumac::detail {

/// The members of the fusion's batches, or 1 if it has none. Throws `InvalidArgument` if they differ.
std::int64_t require_members(const Fusion& fusion);

/// Throws `InvalidArgument` unless the vectors have one size, the coefficients fit them, the back end can reach both,
/// and nothing that is written overlaps anything else. Returns a bit for each input that has a target's memory.
std::uint32_t require_runnable(const Fusion& fusion, const Plan& plan);

}  // namespace sumac::detail
