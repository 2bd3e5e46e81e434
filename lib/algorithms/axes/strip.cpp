// The loops that gather and widen a strip, for each stored type.
#include "algorithms/axes/strip.hpp"

#include <algorithm>
#include <span>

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
    widen_into(std::span{row, row + lanes}, source,
               [&](const auto& load) { gather(instructions, source.at<std::byte>(offset), map, lanes, row, load); });
}

template void stage_strip(Instructions, const Source&, const LaneMap&, std::uint64_t, int, double*);
template void stage_strip(Instructions, const Source&, const LaneMap&, std::uint64_t, int, std::uint64_t*);

}  // namespace sumac::detail
