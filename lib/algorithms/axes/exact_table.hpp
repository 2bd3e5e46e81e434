// A nest of loops as a table with a superaccumulator for each result. It serves the sums that a bracket leaves
// undecided, and those that other ranks need whole.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/table.hpp>

#include "algorithms/axes/terms.hpp"

namespace sumac::detail {

struct ExactTable {
    Summands summands;
    Offsets origin;
    std::int64_t terms;
    FlatIndex kept;  // its index is the result's
    FlatIndex summed;
    Digits digits;

    explicit ExactTable(const LoopNest& nest) : summands{nest.summands}, origin{nest.origin}, terms{nest.terms} {
        Loops results = nest.those(false).in_order_of_results();
        for (Loop& loop : results) {
            if (static_cast<std::int64_t>(loop.stride.result) < 0) turn_round(loop, origin);
        }
        kept = digits.add(results);
        summed = digits.add(nest.those(true));
    }
};

/// The terms of result `index`. It is delivered only if it is `wanted`.
template <Terms Kind>
struct ExactColumn : TableColumn {
    const ExactTable* table;
    std::int64_t index;
    bool wanted;
    Offsets start = table->origin + table->kept.locate(table->digits.list, index);

    /// Where the factors of a term's first or second product lie in their elements. A value is a first factor alone.
    struct Factors {
        std::uint64_t x;
        std::uint64_t y;
        bool negates;
    };

    [[nodiscard]] SUMAC_HOST_DEVICE Factors factors(bool second) const {
        const Summands& of = table->summands;
        const bool is_imaginary = of.conjugates_x && index % 2 != 0;
        const std::uint64_t way = is_imaginary ? UINT64_MAX : 1;  // to the other part
        const bool crosses = Kind == Terms::complex_products && second != is_imaginary;
        return {second ? way * of.x.bytes : 0, crosses ? way * of.y.bytes : 0,
                second ? of.negates_x_imag && !is_imaginary : is_imaginary && !of.negates_x_imag};
    }

    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        const Summands& of = table->summands;
        const Offsets at = start + table->summed.locate(table->digits.list, i);
        const bool counts = of.mask.data == nullptr || of.mask.bits_at(at.mask) != 0;
        const auto x = [&](bool second) {
            const double number = counts ? real_at(of.x, at.x + factors(second).x) : 0;
            return factors(second).negates ? -number : number;
        };
        const auto y = [&](bool second) { return counts ? real_at(of.y, at.y + factors(second).y) : 0; };
        if constexpr (Kind == Terms::values) {
            return Tuple{x(false), std::uint64_t{counts}};
        } else if constexpr (Kind == Terms::products) {
            return Tuple{Product{x(false), y(false)}, std::uint64_t{counts}};
        } else {
            return Tuple{RealProduct<double>{{x(false), x(true)}, {y(false), y(true)}}, std::uint64_t{counts}};
        }
    }

    template <class Writer>
    SUMAC_HOST_DEVICE void deliver(const Writer& writer, std::int64_t /*place*/, std::uint64_t bits) const {
        if (wanted) table->summands.format.write(writer, index, {bits});
    }

private:
    SUMAC_HOST_DEVICE static double real_at(const Source& source, std::uint64_t offset) {
        if (Kind == Terms::products && source.holds_integers()) return source.rounded_integer(source.bits_at(offset));
        const double real = source.float_at(offset);
        return Kind == Terms::values || source.scaling == 0 ? real : real * source.scale();
    }
};

}  // namespace sumac::detail
