// Sorts and merges a call's axes, so that a shape costs what its memory does.
#include "algorithms/axes/loops.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace sumac::detail {
namespace {

/// The lists are short, and `std::stable_sort` would allocate.
template <class Key>
void sort_by(Loop* first, Loop* last, const Key& key) {
    for (Loop* next = first; next != last; ++next)
        std::rotate(std::ranges::upper_bound(first, next, key(*next), {}, key), next, next + 1);
}

}  // namespace

void Loops::add(const Loop& loop) {
    if (size_ != 0) {
        Loop& last = loops_[size_ - 1];
        if (last.is_summed == loop.is_summed && last.stride * last.extent == loop.stride) {
            last.extent *= loop.extent;
            return;
        }
    }
    append(loop);
}

std::int64_t Loops::indices() const {
    std::int64_t product = 1;
    for (const Loop& loop : *this) product *= loop.extent;
    return product;
}

Loops Loops::in_order_of_results() const {
    Loops sorted;
    sorted.size_ = size_;
    std::ranges::copy(*this, sorted.begin());
    sort_by(sorted.begin(), sorted.end(), [](const Loop& loop) { return size_of(loop.stride.result); });
    return sorted;
}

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
    sort_by(sorted.begin() + int{has_parts}, sorted.end(), [&](const Loop& loop) {
        return std::pair{static_cast<std::uint64_t>(pitch(loop)) - 1, size_of(loop.stride.x)};
    });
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
    sort_by(sorted.begin(), sorted.end(), [&](const Loop& loop) { return pitch(loop); });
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

FlatIndex::FlatIndex(const Loops& loops, Digit* digits, int first_digit)
    : count{loops.indices()}, first{first_digit}, end{first_digit + std::max(loops.size(), 1)} {
    digits[first] = {loops.size() == 0 ? Offsets{} : loops.begin()->stride, {}, 0};
    for (int k = 1; k < loops.size(); ++k) {
        const Loop& inner = loops.begin()[k - 1];
        digits[first + k] = {loops.begin()[k].stride + (inner.stride * -inner.extent), Divisor{inner.extent},
                             static_cast<std::uint64_t>(inner.extent)};
    }
}

}  // namespace sumac::detail
