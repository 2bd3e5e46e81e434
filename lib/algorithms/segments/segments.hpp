// A checked call to `segmented_sums`, as each back end runs it.
//
// A complex value is `parts` reals side by side, and each of those has a sum of its own.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/table.hpp>

#include "algorithms/dispatch.hpp"
#include "algorithms/indices.hpp"

namespace sumac::detail {

template <Real T>
struct Segments {
    const T* values;
    std::int64_t n;
    int parts;
    IndexReader offsets;
    std::int64_t count;

    struct Column : TableColumn {
        const T* first;
        int parts;

        SUMAC_HOST_DEVICE T operator()(std::int64_t i) const { return first[i * parts]; }
    };

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_valid_offset(std::int64_t place) const {
        const std::int64_t offset = offsets[place];
        return offset >= 0 && offset <= n && (place == 0 || offsets[place - 1] <= offset);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Column between(std::int64_t begin, std::int64_t end, int part) const {
        // An empty array may have a null pointer, which takes no offset.
        return {{end - begin}, values + (n == 0 ? 0 : (begin * parts) + part), parts};
    }

    [[nodiscard]] Column column(std::int64_t segment, int part) const {
        return between(offsets[segment], offsets[segment + 1], part);
    }
};

FutureHandle sum_segments(CudaContext& context, const Call& call, const Segments<float>& segments,
                          const Delivery& delivery);
FutureHandle sum_segments(CudaContext& context, const Call& call, const Segments<double>& segments,
                          const Delivery& delivery);

}  // namespace sumac::detail
