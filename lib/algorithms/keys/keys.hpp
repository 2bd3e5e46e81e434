// A checked call to `keyed_sums`, as each back end runs it.
#pragma once

#include <cstdint>

#include "algorithms/dispatch.hpp"
#include "algorithms/indices.hpp"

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
};

FutureHandle sum_by_key(CudaContext& context, const char* call, const Keyed<float>& keyed, const Delivery& delivery);
FutureHandle sum_by_key(CudaContext& context, const char* call, const Keyed<double>& keyed, const Delivery& delivery);

}  // namespace sumac::detail
