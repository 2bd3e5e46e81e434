// Estimates what an exact block dot costs either way, and divides it among launches and blocks.
#include "algorithms/block/sliced_plan.hpp"

#include <algorithm>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/cuda/waves.hpp>

#include "base/types.hpp"

namespace sumac::detail {
namespace {

constexpr int side = PanelLayout::side;

/// Times are in the clocks of one multiprocessor of an H100. A tile and a product are for one run of the indices.
struct Costs {
    int parts;
    double stage;    // of a block, apart from its tiles
    double tile;     // 16 by 8 real dots on the tensor cores
    double product;  // one real dot in a table

    Costs(Type type, Accuracy accuracy) : parts{part_type(type) == type ? 1 : 2} {
        const bool is_double = double_types.contains(type);
        stage = is_double ? 3300 : 2900;
        tile = is_double ? 550 : 250;
        product = (accuracy == Accuracy::exact ? 82 : 45) * (is_double ? 1 : 0.7);
    }

    [[nodiscard]] double of(const PanelLayout& panel) const { return (stage / panel.depth) + (panel.tiles * tile); }
};

/// The tensor cores take two more launches. They must promise five times what those cost, so that a call which falls
/// back loses little.
constexpr double least_gain = 5 * 16'000;

constexpr double round_cost = 3'000;  // of atomics by a warp, for misfits or in a flush

SlicedPlan oriented(const DotPiece& piece, const DotPairs& pairs, int parts) {
    const bool rows_are_ys = piece.ys > piece.xs && !pairs.hermitian;
    const int rows = rows_are_ys ? piece.ys : piece.xs;
    return {piece, parts, rows_are_ys, rows * parts, (piece.xs + piece.ys - rows) * parts, 0, 0};
}

template <class Visit>
void for_each_panel(const SlicedPlan& plan, const DotPairs& pairs, const Visit& visit) {
    for (int top = 0; top < plan.rows; top += side) {
        for (int left = 0; left < plan.columns; left += side) {
            if (!plan.is_mirrored(pairs, top, left)) visit(plan.panel(top, left));
        }
    }
}

}  // namespace

bool is_worth_slicing(const DotProblem& problem, Type type, Accuracy accuracy, int multiprocessors) {
    const Costs costs{type, accuracy};
    double sliced = 0;
    for_each_panel(oriented({0, problem.xs, 0, problem.ys}, problem, costs.parts), problem,
                   [&](PanelLayout panel) { sliced += costs.of(panel); });
    const double table = static_cast<double>(problem.count()) * costs.parts * costs.parts * costs.product;
    const double runs_each = static_cast<double>(problem.n) / run_terms / multiprocessors;
    return (table - sliced) * runs_each > least_gain;
}

DotPiece first_piece(const DotPairs& pairs, int parts) {
    const int most_dots = (1 << 14) / parts;  // in 16 MiB
    const auto fitted = [&](int count, int others) {
        return count * others <= most_dots ? count : most_dots / others / side * side;
    };
    const int ys = fitted(pairs.ys, std::min(pairs.xs, 4 * side));
    return {0, fitted(pairs.xs, ys), 0, ys};
}

SlicedPlan plan_piece(const DotProblem& problem, const DotPiece& piece, Type type, Accuracy accuracy,
                      int multiprocessors) {
    const Costs costs{type, accuracy};
    SlicedPlan plan = oriented(piece, problem, costs.parts);
    std::int64_t panels = 0;
    bool are_alike = true;
    for_each_panel(plan, problem, [&](PanelLayout panel) {
        ++panels;
        are_alike = are_alike && panel.tiles == plan.panel(0, 0).tiles;
    });

    // Blocks that take different times need several waves to even out, but each block ends in a flush.
    const std::int64_t runs = pieces_of(problem.n, run_terms);
    const std::int64_t waves = are_alike ? 1 : std::clamp<std::int64_t>(runs * panels / multiprocessors / 16, 1, 8);
    const std::int64_t stages = pieces_of(runs, plan.panel(0, 0).depth);
    const std::int64_t ranges = blocks_for_each(panels, waves * multiprocessors, stages);
    plan.range = pieces_of(stages, ranges) * plan.panel(0, 0).depth * run_terms;

    // The fallback takes every piece again, so a thin piece has the budget of the call's fullest panel.
    const PanelLayout fullest = oriented({0, problem.xs, 0, problem.ys}, problem, costs.parts).panel(0, 0);
    const double gain = std::max((costs.product * fullest.rows * fullest.columns) - costs.of(fullest), 0.0) *
                        static_cast<double>(plan.range) / run_terms;
    // A limb must stay below 2^62, and gets up to 2^36 from each round of each warp, twice if the dots are complex.
    // A warp may take twice its budget.
    const double most_rounds = 0x1p23 / static_cast<double>(ranges * PanelLayout::warps);
    plan.budget = static_cast<float>(std::min(0.6 * gain / round_cost, most_rounds));
    return plan;
}

}  // namespace sumac::detail
