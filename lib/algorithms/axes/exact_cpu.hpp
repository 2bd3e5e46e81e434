// The CPU's sums over axes in superaccumulators.
#pragma once

#include <cstdint>

#include <sumac/detail/cpu/context.hpp>

#include "algorithms/axes/loops.hpp"

namespace sumac::detail {

/// A superaccumulator takes a row in fewer steps than brackets do, once the terms pay for its start and its rounding.
inline bool has_long_rows(const LoopNest& nest) {
    return nest.terms >= 8192 && nest.loops.begin()->is_summed && nest.loops.begin()->extent >= 32;
}

/// Gives `writer` the `count` results in `listed`, or all of them if that is null.
void sum_exactly(CpuContext& context, const LoopNest& nest, const std::int64_t* listed, std::int64_t count,
                 const HostWriter& writer);

}  // namespace sumac::detail
