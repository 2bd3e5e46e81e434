// Sorts and merges a call's axes, so that a shape costs what its memory does.
#include "algorithms/axes/loops.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace sumac::detail {

LoopNest::LoopNest(const Summands& what, Offsets start, std::span<const Loop> axes) : summands{what}, origin{start} {
    std::int64_t x_bytes = summands.x.bytes;
    std::int64_t y_bytes = summands.y.bytes;
    for (const Loop& axis : axes) terms = axis.extent == 0 ? 0 : terms;
    for (const Loop& axis : axes) {
        if (axis.is_summed && terms == 0) continue;
        (axis.is_summed ? terms : results) *= axis.extent;
        x_bytes *= axis.stride.x != 0 ? axis.extent : 1;
        y_bytes *= axis.stride.y != 0 ? axis.extent : 1;
    }
    follows_y_ = y_bytes > x_bytes;
    follows_both_ = 8 * std::min(x_bytes, y_bytes) >= std::max(x_bytes, y_bytes);

    Loops sorted;
    for (const Loop& axis : std::views::reverse(axes)) {
        if (!axis.is_summed || terms != 0) sorted.add(axis);
    }
    for (Loop& loop : sorted) {
        // The parts of a complex number never turn round, since their stride is positive or 0.
        if (static_cast<std::int64_t>(follows_y_ ? loop.stride.y : loop.stride.x) < 0) turn_round(loop, origin);
    }
    // The parts stay innermost. An axis that no input moves along goes outermost.
    const bool has_parts = summands.conjugates_x;
    const auto key = [&](const Loop& loop) {
        return std::pair{static_cast<std::uint64_t>(pitch(loop)) - 1, size_of(loop.stride.x)};
    };
    sorted.sort_by(key, int{has_parts});
    for (const Loop& loop : sorted) loops.add(loop);
}

LoopNest LoopNest::without_parts() const {
    LoopNest whole = *this;
    whole.results /= 2;
    whole.loops = Loops{};
    whole.loops.add({loops.begin()->extent / 2, loops.begin()->stride * 2, false});
    for (const Loop& loop : std::span{loops.begin() + 1, loops.end()}) whole.loops.add(loop);
    return whole;
}

Loops LoopNest::in_order_of_inputs(const Loops& some) const {
    Loops sorted = some;
    sorted.sort_by([&](const Loop& loop) { return pitch(loop); });
    return sorted;
}

Loops LoopNest::those(bool summed) const {
    Loops chosen;
    for (const Loop& loop : loops) {
        if (loop.is_summed == summed) chosen.add(loop);
    }
    return chosen;
}

LoopNest::Reach LoopNest::reach(std::uint64_t Offsets::* input) const {
    Reach total;
    for (const Loop& loop : loops) {
        const std::uint64_t bytes = static_cast<std::uint64_t>(size_of(loop.stride.*input)) * (loop.extent - 1);
        total.behind += static_cast<std::int64_t>(loop.stride.*input) < 0 ? bytes : 0;
        total.bytes += bytes;
    }
    return total;
}

std::int64_t LoopNest::pitch(const Loop& loop) const {
    const auto [first, second] =
        follows_y_ ? std::pair{loop.stride.y, loop.stride.x} : std::pair{loop.stride.x, loop.stride.y};
    if (first == 0) return size_of(second);
    return follows_both_ && second != 0 ? std::min(size_of(first), size_of(second)) : size_of(first);
}

}  // namespace sumac::detail
