// The sum of an integer field over each cluster, modulo 2^64.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sumac/protocol/atomics.hpp>

#include "clusters/walk.hpp"

namespace sumac::detail {

struct GatherIntegers {
    LabelWalk walk;
    Pitches field;
    std::size_t bytes;
    bool is_signed;
    std::uint64_t* totals;

    SUMAC_HOST_DEVICE void operator()(std::uint32_t begin, std::uint32_t end) const {
        const auto flush = [&](std::uint32_t cluster, std::uint64_t total) {
            DeviceAtomic<std::uint64_t>{totals[cluster]}.fetch_add(total, cuda::memory_order_relaxed);
        };
        Holder<std::uint64_t, decltype(flush)> held{flush};
        walk(begin, end, [&](std::uint32_t cluster, const Place& place) {
            held.update(cluster, [&](std::uint64_t& total) { total += value(place); });
        });
        held.finish();
    }

private:
    template <class T>
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t widened(const Place& place) const {
        const T stored = field.row<T>(place)[place[0]];
        return is_signed ? static_cast<std::uint64_t>(static_cast<std::make_signed_t<T>>(stored)) : stored;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t value(const Place& place) const {
        if (bytes == 1) return widened<std::uint8_t>(place);
        if (bytes == 2) return widened<std::uint16_t>(place);
        return bytes == 4 ? widened<std::uint32_t>(place) : widened<std::uint64_t>(place);
    }
};

struct FinishInteger {
    const std::uint64_t* totals;

    SUMAC_HOST_DEVICE std::uint64_t operator()(std::int64_t cluster) const { return totals[cluster]; }
};

}  // namespace sumac::detail
