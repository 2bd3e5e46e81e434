// Calls a functor for one round, which is an index in each vector lane, in a form that the compiler can vectorise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <sumac/detail/cpu/exact_lanes.hpp>
#include <sumac/detail/ops/elementwise.hpp>

namespace sumac::detail {

/// Whether `run_round` has an overload for `Functor`.
template <class Functor>
inline constexpr bool has_own_rounds = is_elementwise<Functor>;

/// Calls `take(lane, functor(begin + lane))` for each lane.
template <class Functor, class Take>
void run_round(const Functor& functor, std::int64_t begin, const Take& take) {
    for (int lane = 0; lane < lane_count; ++lane) take(lane, functor(begin + lane));
}

template <class Term, class T, std::size_t Inputs, std::size_t Outputs, class Take>
void run_round(const Elementwise<Term, T, Inputs, Outputs>& functor, std::int64_t begin, const Take& take) {
    // Prefetches the inputs. Long arithmetic would otherwise leave too few loads in flight.
    constexpr std::size_t distance = 2048;
    constexpr std::size_t cache_line = 64;
    for (std::size_t k = 0; k < Inputs; ++k) {
        // As an integer, because the address may lie past the array.
        const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(functor.input(k) + begin) + distance;
        for (std::size_t offset = 0; offset < lane_count * sizeof(T); offset += cache_line) {
            __builtin_prefetch(reinterpret_cast<const void*>(ahead + offset));  // NOLINT(performance-no-int-to-ptr)
        }
    }
    // An output may be an input, so a loop that stored straight to it would not be vectorised.
    T written[Outputs + 1][lane_count];
    for (int lane = 0; lane < lane_count; ++lane) take(lane, functor.in_lane(begin + lane, written, lane));
    for (std::size_t k = 0; k != Outputs; ++k) std::memcpy(functor.output(k) + begin, written[k], sizeof(written[k]));
}

}  // namespace sumac::detail
