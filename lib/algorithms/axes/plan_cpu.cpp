// Chooses the strips of a sum over axes from its strides.
#include "algorithms/axes/plan_cpu.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/types.hpp"

namespace sumac::detail {
namespace {

/// Lanes that share a result must be joined, which takes so many steps to pay for.
constexpr std::int64_t paying_steps = 8;

/// The lanes that it takes to pay for a step.
constexpr std::int64_t enough = 64;

struct StripShape {
    std::int64_t lanes;  // the most
    bool takes_sums;     // if not, it takes results alone, and skips the summed loops in between
};

StripShape choose_shape(const LoopNest& nest, bool has_short_row) {
    if (has_short_row) return {std::clamp<std::int64_t>(nest.results / enough, 16, enough), false};
    std::int64_t results = 1;
    std::int64_t terms = 1;
    std::int64_t inner_terms = 1;  // those of the loops within a kept one
    for (const Loop* loop = nest.loops.begin(); loop != nest.loops.end() && std::max(results, terms) < enough; ++loop) {
        (loop->is_summed ? terms : results) *= loop->extent;
        if (!loop->is_summed) inner_terms = terms;
    }
    if (terms != 1 && nest.terms >= std::max(2 * enough, paying_steps * inner_terms))
        return {inner_terms != 1 ? most_lanes
                                 : std::clamp<std::int64_t>(nest.terms / paying_steps * results, enough / 2, 256),
                true};
    // The cache lines of a strip must last until the steps that skip have used them. Short sums cannot be cut, so they
    // need enough tiles for the threads.
    const std::int64_t most = nest.terms < 1024 ? std::min(2048 / terms, nest.results / 32) : 2048 / terms;
    return {std::clamp<std::int64_t>(most, terms < 8 ? enough : enough / 2, most_lanes), false};
}

Loops without_short_row(const Loops& loops, bool has_one) {
    const Loop* const first = has_one ? std::ranges::find(loops, true, &Loop::is_summed) : nullptr;
    Loops others;
    for (const Loop& loop : loops) {
        if (&loop != first) others.append(loop);
    }
    return others;
}

/// One thread joins the chunks of a tile, which must take much less time than a chunk does.
std::int64_t choose_chunks(std::int64_t terms, int width, std::int64_t tiles, std::int64_t most) {
    constexpr std::int64_t enough_pieces = 256;
    const auto affordable =
        static_cast<std::int64_t>(std::sqrt(static_cast<double>(terms) * width / (width + 32.0)) / 2);
    return std::max<std::int64_t>(std::min({pieces_of(enough_pieces, tiles), affordable, most}), 1);
}

/// The indices of a loop that a strip takes, if it has `room` for so many. An even number keeps the parts of a complex
/// number together, and a multiple of 8 fills whole vectors.
std::int64_t length_within(std::int64_t extent, std::int64_t room) {
    if (extent <= room || room < 2) return std::min(extent, room);
    const std::int64_t unit = room >= 16 ? 8 : 2;
    return pieces_of(pieces_of(extent, pieces_of(extent, room / unit * unit)), unit) * unit;
}

}  // namespace

void LaneMap::fill(const Loops& lanes, std::uint64_t Offsets::* member, std::uint64_t size) {
    const Loop* loop = lanes.begin();
    run = 1;
    for (; loop != lanes.end() && loop->stride.*member == run * size; ++loop) run *= static_cast<int>(loop->extent);
    is_contiguous = loop == lanes.end();
    starts[0] = 0;
    for (std::int64_t done = 1; loop != lanes.end(); done *= loop++->extent) {
        const std::uint64_t stride = loop->stride.*member;
        for (std::int64_t i = 1; i < loop->extent; ++i) {
            for (std::int64_t k = 0; k < done; ++k) starts[(i * done) + k] = starts[k] + (i * stride);
        }
    }
}

void StripPlan::map_lanes(const Loops& lanes, const Summands& of) {
    Loops kept;
    Loops by_owner;
    for (const Loop& loop : lanes) {
        by_owner.append({loop.extent, {.result = loop.is_summed ? 0 : static_cast<std::uint64_t>(width)}, false});
        (loop.is_summed ? rows : width) *= static_cast<int>(loop.extent);
        if (loop.is_summed) continue;
        kept.add(loop);
        row *= static_cast<int>(loop.extent) * std::exchange(rows, 1);
    }
    if (row != width) {
        results.fill(by_owner, &Offsets::result, UINT64_MAX);
        std::copy_n(results.starts, row, owners);
    }
    results.fill(kept, &Offsets::result, 1);
    x.fill(lanes, &Offsets::x, of.x.bytes);
    if (of.terms != Terms::values) y.fill(lanes, &Offsets::y, of.y.bytes);
    if (of.mask.data != nullptr) mask.fill(lanes, &Offsets::mask, of.mask.bytes);
}

/// It is the fastest loop, or the one after the parts of a complex number.
void StripPlan::choose_short_row(const LoopNest& nest) {
    const Summands& of = nest.summands;
    const bool has_y = of.terms != Terms::values;
    const bool is_y_alike = !has_y || (of.y.type == of.x.type && (of.terms != Terms::products || !of.conjugates_x));
    if (nest.loops.size() == 0 || !real_types.contains(of.x.type) || !is_y_alike || of.mask.data != nullptr) return;
    if (!of.x.is_plain() || !of.y.is_plain() || of.negates_x_imag) return;
    const Loop& fastest = *nest.loops.begin();
    const int parts = nest.loops.size() > 1 && !fastest.is_summed && fastest.extent == 2 ? 2 : 1;
    const Loop& loop = nest.loops.begin()[parts - 1];
    if (!loop.is_summed || loop.extent < 8) return;
    const auto steps_by = [&](const Loop& one, std::uint64_t reals) {
        return one.stride.x == reals * of.x.bytes && (!has_y || one.stride.y == one.stride.x);
    };
    const bool is_dense = steps_by(loop, parts) && (parts == 1 || steps_by(fastest, 1));
    // Long rows, and the steps of a few short ones, cost less in strips.
    const bool is_short = loop.extent <= (is_dense ? 1024 : 128);
    if (!is_short || (nest.terms > 2 * enough && nest.results * loop.extent < 4 * enough)) return;
    short_row = loop;
    dense_parts = is_dense ? parts : 0;
    if (nest.loops.size() > parts && nest.loops.begin()[parts].is_summed) rows_together = most_rows_together;
}

StripPlan::StripPlan(const LoopNest& nest, bool is_plain) {
    // The shortest sums write as much as they read. Threads must not write to the same cache lines, so their strips
    // follow the results, and the next tile reads what this one has left in the cache.
    const bool follows_results = nest.terms <= 4;
    if (is_plain) choose_short_row(nest);
    const bool has_short_row = short_row.extent != 0;
    const StripShape most = choose_shape(nest, has_short_row);
    const Loops loops = without_short_row(nest.loops, has_short_row);
    Loops lanes;
    Loops outer[2];  // kept, and summed
    Offsets cut_stride;
    std::int64_t terms = 1;
    std::int64_t room = most.lanes;
    origin_ = nest.origin;
    for (Loop loop : follows_results ? loops.in_order_of_results() : loops) {
        if (follows_results && static_cast<std::int64_t>(loop.stride.result) < 0) turn_round(loop, origin_);
        const bool is_wanted = loop.is_summed ? most.takes_sums : terms == 1 || nest.terms >= paying_steps * terms;
        const std::int64_t length = is_wanted ? length_within(loop.extent, room) : 1;
        const Loop rest{pieces_of(loop.extent, length), loop.stride * length, loop.is_summed};
        if (const std::int64_t last = loop.extent % length; last != 0) {
            cuts_sums_ = loop.is_summed;
            cut_pieces_ = rest.extent;
            cut_stride = rest.stride;
            last_lanes_ = static_cast<int>(last * lanes.indices());
            last_width_ = static_cast<int>(last_lanes_ / terms);
        }
        lanes.add({length, loop.stride, loop.is_summed});
        outer[int{loop.is_summed}].append(rest);
        terms *= loop.is_summed ? length : 1;
        room = rest.extent == 1 || (loop.is_summed && !is_wanted) ? room / length : 1;
    }
    map_lanes(lanes, nest.summands);
    const Loops tiles = follows_results ? nest.in_order_of_inputs(outer[0]) : outer[0];
    // A summed loop that is cut is the fastest of the steps.
    for (const Loop* loop = tiles.begin(); !cuts_sums_ && last_lanes_ != 0 && loop->stride != cut_stride; ++loop)
        cut_period_ *= loop->extent;
    tiles_ = digits_.add(tiles);
    steps_ = digits_.add(outer[1]);
    if (nest.terms == 0) steps_.count = 0;
    chunks = choose_chunks(nest.terms, width, tiles_.count, has_short_row ? steps_.count : steps_.count / 4);
}

}  // namespace sumac::detail
