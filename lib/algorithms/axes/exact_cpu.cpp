// Stages the terms of each result a block at a time, so that its superaccumulator takes them as it would a vector.
#include "algorithms/axes/exact_cpu.hpp"

#include <algorithm>
#include <functional>

#include <sumac/detail/cpu/table_engine.hpp>

#include "algorithms/axes/exact_table.hpp"
#include "algorithms/elements.hpp"

namespace sumac::detail {

/// The table engine finds this overload.
template <Terms Kind>
RestValue<CountedExactSum> reduce_chunk(const CountedExactSum& op, const ExactColumn<Kind>& column, std::int64_t begin,
                                        std::int64_t end, ExactLanes* sum) {
    static_assert(table_pass <= IndexBlock::most);
    const Summands& of = column.table->summands;
    const auto size = static_cast<int>(end - begin);
    const IndexBlock block{column.table->summed, column.table->digits.list, column.start, begin, size};
    alignas(64) std::uint64_t mask_row[IndexBlock::most];
    alignas(64) double x_row[IndexBlock::most];
    const std::uint64_t* const mask = block.stage_mask(of.mask, mask_row);
    RestValue<CountedExactSum> counted = Split<CountedExactSum>::rest(op).identity();
    const std::int64_t terms = get<1>(counted) = size - (mask == nullptr ? 0 : std::count(mask, mask + size, 0U));
    for (int product = 0; terms != 0 && product < (Kind == Terms::complex_products ? 2 : 1); ++product) {
        const auto factors = column.factors(product != 0);
        const double* x = block.stage_where(mask, of.x, &Offsets::x, x_row, factors.x);
        if (factors.negates) x = std::transform(x, x + size, x_row, std::negate{}) - size;
        const Sum<double, Accuracy::exact> exact;
        if constexpr (Kind == Terms::values) {
            reduce_chunk(exact, elementwise(Itself{}, x), 0, size, sum);
        } else {
            alignas(64) double y_row[IndexBlock::most];
            const double* const y = block.stage_where(mask, of.y, &Offsets::y, y_row, factors.y);
            reduce_chunk(exact, elementwise(Multiplied{}, x, y), 0, size, sum);
        }
    }
    return counted;
}

namespace {

/// The results in `listed`, or all of them if it is null.
template <Terms Kind>
struct ListedResults {
    const ExactTable& table;
    const std::int64_t* listed;

    [[nodiscard]] ExactColumn<Kind> column(std::int64_t group, int within) const {
        const std::int64_t k = group + within;
        return {{table.terms}, &table, listed != nullptr ? listed[k] : k, true};
    }
};

}  // namespace

void sum_exactly(CpuContext& context, const LoopNest& nest, const std::int64_t* listed, std::int64_t count,
                 const HostWriter& writer) {
    const ExactTable table{nest};
    // The engine takes the columns of a group in turns, which helps only if they share cache lines.
    const std::int64_t groups = has_long_rows(nest) ? count : 1;
    const TableShape shape{.groups = groups, .width = count / groups, .n = nest.terms, .side_by_side = 1};
    const CountedExactSum op{{}, {nest.summands.format}};
    with_terms(nest.summands.terms, [&](auto kind) {
        const ListedResults<decltype(kind)::value> results{table, listed};
        TableWork{context, shape, op, results, writer}.run();
    });
}

}  // namespace sumac::detail
