// Chooses the lanes, batches and tiles of a sum over axes from its strides.
#include "algorithms/axes/plan_cuda.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include <sumac/detail/cuda/waves.hpp>

namespace sumac::detail {
namespace {

constexpr std::int64_t warp = 32;

std::int64_t up_to_power(std::int64_t n) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
}

/// The size of each of the fewest equal parts of `count` that have at most `most`.
std::int64_t even_part(std::int64_t count, std::int64_t most) {
    return pieces_of(count, pieces_of(count, most));
}

/// The lanes for `batches` that lie side by side. Eight load whole sectors. More must each have several batches, to pay
/// for the shuffles that join them.
std::int64_t lanes_for(std::int64_t batches, bool amortises) {
    if (batches <= 8 || !amortises) return up_to_power(std::min(batches, warp));
    return std::clamp<std::int64_t>(up_to_power(batches + 1) / 8, 8, warp);
}

/// Whether a sector holds elements of an input that a warp along the fastest loops does not reach. That is so if x and
/// y lie in different orders.
bool is_crossed(const LoopNest& nest) {
    constexpr std::int64_t sector = 32;
    std::int64_t span = 1;
    for (const Loop& loop : nest.loops) {
        if (span >= warp && nest.pitch(loop) != 0 && nest.pitch(loop) < sector)
            return nest.summands.terms != Terms::values;
        span *= loop.extent;
    }
    return false;
}

/// The lanes that share a result, if whole loops take `steps` and the next has `room` for more. They go to the fastest
/// loops, of which none may take them all if another shares its sectors.
std::int64_t choose_lanes(const LoopNest& nest, int steps, std::int64_t room, bool crossed, std::int64_t resident) {
    std::int64_t results_ahead = 1;
    std::int64_t near_batches = 1;
    std::int64_t span = 1;
    std::int64_t terms = 1;
    for (const Loop& loop : nest.loops) {
        terms *= loop.is_summed ? loop.extent : 1;
        if (span >= warp || (loop.is_summed && terms <= steps)) continue;
        std::int64_t extent = pieces_of(loop.extent, loop.is_summed && near_batches == 1 ? room : 1);
        if (crossed) extent = std::min<std::int64_t>(extent, loop.is_summed && near_batches == 1 ? 4 : 8);
        near_batches *= loop.is_summed ? extent : 1;
        results_ahead *= near_batches == 1 ? extent : 1;
        span *= extent;
    }
    const bool amortises = !crossed && nest.results * 8 >= resident * TileShape::threads;
    const std::int64_t spare = warp / up_to_power(std::min(nest.results, warp));
    return std::max(std::min(lanes_for(near_batches, amortises), warp / up_to_power(std::min(results_ahead, warp))),
                    spare);
}

}  // namespace

void TilePlan::add_steps(std::int64_t count, const Offsets& stride) {
    for (int step = shape.steps; step < shape.steps * count; ++step) steps[step] = steps[step - shape.steps] + stride;
    shape.steps *= static_cast<int>(count);
}

Loops TilePlan::take_steps(const LoopNest& nest, int steps_in_batch) {
    Loops outer;
    for (const Loop& loop : nest.those(true)) {
        if (outer.size() == 0 && loop.extent * shape.steps <= steps_in_batch) {
            add_steps(loop.extent, loop.stride);
        } else {
            outer.add(loop);
        }
    }
    return outer;
}

void TilePlan::choose_batches(const LoopNest& nest, int steps_in_batch, std::int64_t resident) {
    const Loops outer = take_steps(nest, steps_in_batch);
    const std::int64_t room = steps_in_batch / shape.steps;
    const bool crossed = is_crossed(nest);
    const std::int64_t lanes = choose_lanes(nest, shape.steps, room, crossed, resident);

    Loops& rest = list(Role::batches);
    Loop far{1, {}, true};
    if (outer.size() != 0 && room != 1) {
        // Each step along this loop passes over its lanes, so that their batches are one piece of memory.
        const Loop& loop = *outer.begin();
        const std::int64_t side = std::min({lanes, up_to_power(pieces_of(loop.extent, room)), crossed ? 4 : warp});
        const std::int64_t count = even_part(pieces_of(loop.extent, side), room);
        Offsets stride = loop.stride;
        stride.result = 1;
        add_steps(count, stride * side);
        rest.add({side, stride, true});
        far = {pieces_of(loop.extent, side * count), stride * (side * count), true};
        cut_extent = loop.extent;
    }
    if (!crossed) rest.add(far);
    for (const Loop& loop : std::span{outer.begin(), outer.end()}.subspan(cut_extent != 1 ? 1 : 0)) rest.add(loop);
    if (crossed) rest.add(far);
    shape.lane_bits = std::countr_zero(static_cast<std::uint64_t>(std::min(lanes, up_to_power(rest.indices()))));
    batches = nest.terms == 0 ? 0 : rest.indices();
}

void TilePlan::choose_order(const LoopNest& nest) {
    // Scattered stores matter only beside short sums.
    constexpr std::int64_t long_sum = 64;
    constexpr std::int64_t written_run = 16;
    const auto is_fast = [&](const Loop& loop) { return size_of(loop.stride.result) < written_run; };
    const Loops all = nest.those(false);
    const Loops by_result = all.in_order_of_results();
    const Loop* const slow = std::ranges::find_if_not(by_result, is_fast);
    const auto is_same = [](const Loop& a, const Loop& b) { return a.stride == b.stride; };
    const bool writes_in_order = nest.terms >= long_sum || std::equal(by_result.begin(), slow, all.begin(), is_same);
    // Otherwise a patch is for two inputs, whose fastest loops are both kept.
    const bool reads_across =
        is_crossed(nest) && all.size() > 1 && all.begin()->extent > 16 && nest.pitch(all.begin()[1]) < 32;
    for (const Loop& loop :
         writes_in_order ? std::span{all.begin(), reads_across ? 1U : 0U} : std::span{by_result.begin(), slow})
        list(Role::across).add(loop);
    const std::int64_t across = loops(Role::across).indices();
    for (const Loop& loop : all) {
        if (writes_in_order ? !reads_across || &loop != all.begin() : !is_fast(loop)) list(Role::kept).add(loop);
    }
    places = loops(Role::kept).indices();
    if (across == 1) return;

    const std::int64_t down = even_part(across, reads_across ? 16 : warp);
    const std::int64_t along = even_part(places, 64);
    Loops& patches = list(Role::patches);
    patches.add({down, {.y = 1}, false});
    patches.add({along, {.x = 1}, false});
    // Neighbouring patches complete each other's sectors of results, while those are in the L2 cache.
    patches.add({pieces_of(across, down), {.y = static_cast<std::uint64_t>(down)}, false});
    patches.add({pieces_of(places, along), {.x = static_cast<std::uint64_t>(along)}, false});
    places = patches.indices();
}

TilePlan::TilePlan(const LoopNest& nest, int steps_in_batch, std::int64_t resident) {
    choose_batches(nest, steps_in_batch, resident);
    choose_order(nest);
    for (int step = shape.steps; step < TileShape::most_steps; ++step) steps[step].result = UINT64_MAX;

    // Warps share a result until the GPU is full, and long sums until there are enough tiles to even the work out.
    const auto turns = [&] { return batches >> (shape.lane_bits + shape.row_bits); };
    for (;; ++shape.row_bits) {
        tiles = pieces_of(places, shape.width());
        if (warp << shape.row_bits == TileShape::threads) break;
        if (turns() < (tiles < resident ? 2 : 8) || tiles >= 8 * resident) return;
    }
    shape.shares = static_cast<unsigned>(blocks_for_each(tiles, resident, turns() / 2));
}

}  // namespace sumac::detail
