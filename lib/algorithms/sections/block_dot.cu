// The block dots of sections, each pair as a column of its own.
#include <cstdint>

#include "algorithms/block/dot.hpp"
#include "algorithms/sections/column.hpp"
#include "algorithms/sections/entries.hpp"
#include "algorithms/vectors.hpp"
#include "base/grid.hpp"
#include "base/section.hpp"

namespace sumac::detail {

/// One part of conj(x) y.
template <int PartsInEach>
struct PartOfDot : SectionTerm {
    static constexpr bool takes_reals = false;

    int part;

    SUMAC_HOST_DEVICE RealProduct<double> operator()(const SectionElement<Parts<double>>& each) const {
        return {each.x, {part == 0 ? each.y.real : each.y.imag, part == 0 ? each.y.imag : -each.y.real}};
    }
};

template <>
struct PartOfDot<1> : SectionTerm {
    static constexpr bool takes_complex = false;

    using Plain = Multiplied;

    int part;

    SUMAC_HOST_DEVICE auto operator()(const SectionElement<double>& each) const { return Plain{}(each.x, each.y); }
};

template <int PartsInEach>
struct SectionDots {
    DotPairs pairs;
    Sections sections;  // the first of the xs, and of the ys
    Offsets between;    // from one vector to the next

    struct Place : DotPlace<PartsInEach> {
        std::int64_t n;
    };

    [[nodiscard]] SUMAC_HOST_DEVICE SectionColumn<PartOfDot<PartsInEach>, Place> column(std::int64_t /*group*/,
                                                                                        int k) const {
        const auto [i, j] = pairs.pair(k / PartsInEach);
        const int part = k % PartsInEach;
        return {{{pairs, i, j, part}, sections.index.count}, sections, {between.x * i, between.y * j}, {{}, part}};
    }
};

FutureHandle entry::section_block_dot(const Call& call, const ArrayView& xs, const ArrayView* ys,
                                      const ArrayView* mask) {
    const GlobalScope scope{call};
    const ArrayView& right = ys != nullptr ? *ys : xs;
    for (const ArrayView* const list : {&xs, &right}) {
        require_rank(call.name, *list, 1, Sections::most_axes);
        require_within(call.name, "the number of vectors", list->extent(0), 0, longest_list);
    }
    const DotPairs pairs{static_cast<int>(xs.extent(0)), static_cast<int>(right.extent(0)), ys == nullptr};
    require_within(call.name, "the number of pairs", pairs.all(), 0, most_pairs);
    const int parts = require_type(call.name, xs.origin, storable_types).parts;
    require_type(call.name, right.origin, parts == 1 ? storable_real_types : storable_complex_types);

    return with_accuracy(call.accuracy, [&](auto accuracy) {
        const Sum<double, decltype(accuracy)::value> op;
        const auto start = [&](const Delivery& delivery) {
            const ArrayView first_y = slice_of(right, 0);
            const Sections sections{call.name, {slice_of(xs, 0), &first_y, mask}};
            require_readable(call, {xs, ys, mask}, delivery);
            if (pairs.all() == 0) return call.context.queue().nothing(call.name);
            const Offsets between{static_cast<std::uint64_t>(xs.byte_axes[0].stride),
                                  static_cast<std::uint64_t>(right.byte_axes[0].stride)};
            const TableShape shape{.width = pairs.count() * parts,
                                   .n = sections.index.count,
                                   .side_by_side = 4,
                                   .results = pairs.all() * parts};
            return with_backend(call, [&](auto& context) {
                const auto reduce = [&](const auto& table) {
                    return reduce_table(context, call.name, shape, op, table, delivery);
                };
                return parts == 1 ? reduce(SectionDots<1>{pairs, sections, between})
                                  : reduce(SectionDots<2>{pairs, sections, between});
            });
        };
        return run_reduction(call, op, start, DotLayout{pairs, parts});
    });
}

}  // namespace sumac::detail
