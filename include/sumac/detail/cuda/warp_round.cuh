// Rounds limbs to the nearest double with a whole warp, each lane taking one group.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/limbs.hpp>
#include <sumac/detail/ops/rounding.hpp>

namespace sumac::detail {

/// The previous lane's `value`, or 0 in lane 0.
__device__ inline Limb from_below(Limb value, unsigned lane) {
    const Limb received = __shfl_up_sync(~0U, value, 1);
    return lane == 0 ? 0 : received;
}

/// `round_limbs`, by all 32 lanes. One of them stores the result.
template <class Read>
__device__ void round_by_warp(const Read& limb, unsigned lane, double& result) {
    static_assert(group_count == 32);
    const auto index = static_cast<int>(lane);
    Limb limbs[group_limbs];
    for (int k = 0; k < group_limbs; ++k) limbs[k] = limb((index * group_limbs) + k);
    const Group group{limbs, index};
    const Int128 digit = group.kept + from_below(group.carry, lane);
    const Int128 next = (Int128{from_below(static_cast<Limb>(digit >> 64), lane)} << 64) |
                        static_cast<std::uint64_t>(from_below(static_cast<Limb>(digit), lane));
    const unsigned negative = __ballot_sync(~0U, digit < 0);
    const unsigned positive = __ballot_sync(~0U, digit > 0);
    const bool plus = limbs[plus_infinity_limb] != 0;
    const bool minus = limbs[minus_infinity_limb] != 0;
    if (__any_sync(~0U, lane == 0 && (plus || minus))) [[unlikely]] {
        if (lane == 0) result = infinite_sum(plus, minus);
    } else if ((negative | positive | 1U) >> lane == 1) {
        // Of two masks with no bit in common, the larger has the highest bit.
        const unsigned below_next = ((1U << lane) - 1) >> 1U;
        const int tail = int{(positive & below_next) > (negative & below_next)} -
                         int{(positive & below_next) < (negative & below_next)};
        result = Leading{index, digit, next, tail}.rounded();
    }
}

}  // namespace sumac::detail
