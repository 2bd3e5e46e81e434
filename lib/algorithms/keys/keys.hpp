// A checked call to `keyed_sums`, as each back end runs it.
#pragma once

#include <cmath>
#include <cstdint>

#include <sumac/detail/base/divisor.hpp>

#include "algorithms/dispatch.hpp"
#include "algorithms/indices.hpp"
#include "algorithms/many/cells.hpp"
#include "algorithms/many/run.hpp"
#include "algorithms/strided/sections.hpp"

namespace sumac::detail {

using KeyedSum = Sum<double, Accuracy::exact>;

/// Values and keys that each lie in a row.
template <Real T>
struct KeyedVectors {
    using Value = T;

    static constexpr auto describe = bad_key;

    const T* values;
    IndexReader keys;

    /// A complex value is two reals side by side, and this is number `real` of them all.
    [[nodiscard]] SUMAC_HOST_DEVICE T value(std::int64_t real) const { return values[real]; }
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t key(std::int64_t i) const { return keys[i]; }
};

/// The same in sections, with keys that count from 1. What the mask leaves out is a 0 with the first key.
struct KeyedSections {
    using Value = double;

    Sections sections;

    static std::string describe(std::uint32_t place, std::int64_t count) {
        return text(place == UINT32_MAX ? "a key" : text("key number ", place + 1, ", in array element order,"),
                    " is out of range; each must be from 1 to ", count);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE double value(std::int64_t real) const {
        const unsigned shift = sections.x_is_complex ? 1 : 0;
        const Offsets at = sections.locate(real >> shift);
        const double number = sections.x.float_at(at.x + ((real & shift) * sections.x.bytes));
        return sections.counts(at) ? number : 0;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t key(std::int64_t i) const {
        const Offsets at = sections.locate(i);
        const std::uint64_t from_1 = sections.y.integer_at(at.y);
        return sections.counts(at) ? static_cast<std::int64_t>(from_1 - 1) : 0;
    }
};

template <class Terms>
concept InSections = std::same_as<Terms, KeyedSections>;

/// Each of a value's `parts` has a sum of its own.
template <class Terms>
struct Keyed : Terms {
    std::int64_t n;
    int parts;
    std::int64_t count;
    std::int64_t first;  // it takes only so many `sums`, from this one on
    std::int64_t sums;

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_valid(std::int64_t key) const { return key >= 0 && key < count; }

    /// The sum that takes real number `real`, whose key is `key`. It is `sums` or more if that is not among them.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t sum_of(std::int64_t key, std::int64_t real) const {
        return (static_cast<std::uint64_t>(key) << (parts - 1)) + (real & (parts - 1)) - first;
    }
};

/// Each is compiled for the vectors of `float` and `double`, and for sections.
template <class Terms>
FutureHandle sum_by_key(CpuContext& context, const char* call, const Keyed<Terms>& keyed, const Delivery& delivery);
template <class Terms>
FutureHandle sum_by_key(CudaContext& context, const char* call, const Keyed<Terms>& keyed, const Delivery& delivery);

}  // namespace sumac::detail
