// A record: a reduction's total before it is rounded or finished, in the form that ranks merge.
//
// A record is the limbs of each exact sum, and then the rest's value. No initial term is in it.
#pragma once

#include <cstddef>

#include <cuda/cmath>

#include <sumac/detail/ops/limbs.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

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
