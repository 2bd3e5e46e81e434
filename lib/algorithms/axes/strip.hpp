// Brings the numbers of a strip into a row of doubles or 64-bit integers, whatever their type and strides.
#pragma once

#include <cstdint>

#include <sumac/detail/cpu/instructions.hpp>

#include "algorithms/axes/plan_cpu.hpp"

namespace sumac::detail {

/// Copies the first `lanes` of the strip that starts at `offset`. It is compiled for `double` and `std::uint64_t`.
template <class Value>
void stage_strip(Instructions instructions, const Source& source, const LaneMap& map, std::uint64_t offset, int lanes,
                 Value* row);

}  // namespace sumac::detail
