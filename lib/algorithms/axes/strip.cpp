// The loops that gather and widen a strip, for each stored type.
#include "algorithms/axes/strip.hpp"

#include <algorithm>
#include <span>

#include "algorithms/stored_reals.hpp"

namespace sumac::detail {
namespace {

/// `load(start, i)` gives number `i` of the run at `start`.
template <class Value, class Load>
void gather(Instructions instructions, const std::byte* first, const LaneMap& map, int lanes, Value* __restrict row,
            const Load& load) {
    const auto start_of = [first, starts = map.starts](int run) {
        return first + static_cast<std::int64_t>(starts[run]);
    };
    const int run = map.run;
    if (run == 1) {
#pragma GCC unroll 4
        for (int lane = 0; lane < lanes; ++lane) row[lane] = load(start_of(lane), 0);
    } else if (run == 2 && lanes % 2 == 0) {
#pragma GCC unroll 2
        for (int lane = 0; lane < lanes; lane += 2) {
            const Value pair[] = {load(start_of(lane / 2), 0), load(start_of(lane / 2), 1)};
            std::ranges::copy(pair, row + lane);
        }
    } else {
        run_with(instructions, [=] {
            for (int lane = 0, k = 0; lane < lanes; lane += run, ++k) {
                const std::byte* const start = start_of(k);
                const int count = std::min(run, lanes - lane);
                Value* __restrict const to = row + lane;
                for (int i = 0; i < count; ++i) to[i] = load(start, i);
            }
        });
    }
}

}  // namespace

template <class Value>
void stage_strip(Instructions instructions, const Source& source, const LaneMap& map, std::uint64_t offset, int lanes,
                 Value* row) {
    const auto gather_by = [&](const auto& load) {
        gather(instructions, source.at<std::byte>(offset), map, lanes, row, load);
    };
    const auto gather_as = [&]<class T>(T, const auto& convert) {
        if (source.storage == Storage::swapped) {
            gather_by([=](const std::byte* start, int i) { return convert(load_swapped<T>(start + (i * sizeof(T)))); });
        } else {
            gather_by([=](const std::byte* start, int i) { return convert(load_bits<T>(start + (i * sizeof(T)))); });
        }
    };
    if constexpr (Integer<Value>) {
        if (source.storage == Storage::boolean)
            return gather_by([](const std::byte* start, int i) { return Value{start[i] != std::byte{0}}; });
    } else if (source.holds_integers()) {
        const auto rounded = [source](std::uint64_t bits) { return source.rounded_integer(bits); };
        return with_unsigned(source.bytes, [&](auto bits) { gather_as(bits, rounded); });
    }
    with_stored<Value>(source.type,
                       [&]<class T>(T type) { gather_as(type, [](T stored) { return value_of(stored); }); });
    if constexpr (!Integer<Value>) {
        if (source.scaling == 0) return;
        for (double& number : std::span{row, row + lanes}) number *= source.scale();
    }
}

template void stage_strip(Instructions, const Source&, const LaneMap&, std::uint64_t, int, double*);
template void stage_strip(Instructions, const Source&, const LaneMap&, std::uint64_t, int, std::uint64_t*);

}  // namespace sumac::detail
