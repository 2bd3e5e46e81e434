// A checked call to `keyed_sums`, as each back end runs it.
#pragma once

#include <cmath>
#include <cstdint>

#include <sumac/detail/base/divisor.hpp>

#include "algorithms/dispatch.hpp"
#include "algorithms/indices.hpp"
#include "algorithms/many/cells.hpp"
#include "algorithms/many/run.hpp"

namespace sumac::detail {

using KeyedSum = Sum<double, Accuracy::exact>;

/// A complex value is `parts` reals side by side, and each of those has a sum of its own.
template <Real T>
struct Keyed {
    const T* values;
    std::int64_t n;
    int parts;
    IndexReader keys;
    std::int64_t count;
    std::int64_t first;  // it takes only so many `sums`, from this one on
    std::int64_t sums;

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_valid(std::int64_t key) const { return key >= 0 && key < count; }

    /// The sum that takes real number `real`, whose key is `key`. It is `sums` or more if that is not among them.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t sum_of(std::int64_t key, std::int64_t real) const {
        return (static_cast<std::uint64_t>(key) << (parts - 1)) + (real & (parts - 1)) - first;
    }
};

/// Each is compiled for `float` and `double`.
template <Real T>
FutureHandle sum_by_key(CpuContext& context, const char* call, const Keyed<T>& keyed, const Delivery& delivery);
template <Real T>
FutureHandle sum_by_key(CudaContext& context, const char* call, const Keyed<T>& keyed, const Delivery& delivery);

}  // namespace sumac::detail
