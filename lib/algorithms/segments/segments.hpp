// Sums by segment and by key, once they are checked, and the ways in which each back end runs them.
//
// A complex value is `parts` reals side by side, and each of those has a sum of its own.
#pragma once

#include <cstdint>

#include <sumac/call_options.hpp>
#include <sumac/detail/ops/table.hpp>

#include "algorithms/indices.hpp"

namespace sumac::detail {

template <Real T>
struct Segments {
    static constexpr const char* call = "segmented_sums";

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

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_sound(std::int64_t place) const {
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

using KeyedSum = Sum<double, Accuracy::exact>;

template <Real T>
struct Keyed {
    static constexpr const char* call = "keyed_sums";
    static constexpr std::int64_t most_sums = std::int64_t{1} << 20;

    const T* values;
    std::int64_t n;
    int parts;
    IndexReader keys;
    std::int64_t count;
};

/// Their destinations are arrays of doubles.
template <Real T>
FutureHandle sum_segments(CpuContext& context, const Segments<T>& segments, Accuracy accuracy,
                          const Destination& destination);

template <Real T>
FutureHandle sum_segments(CudaContext& context, const Segments<T>& segments, Accuracy accuracy,
                          const Destination& destination);

template <Real T>
FutureHandle sum_by_key(CpuContext& context, const Keyed<T>& keyed, const Destination& destination);

template <Real T>
FutureHandle sum_by_key(CudaContext& context, const Keyed<T>& keyed, const Destination& destination);

}  // namespace sumac::detail
