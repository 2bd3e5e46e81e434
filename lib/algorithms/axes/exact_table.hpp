// A nest of loops as a table with a superaccumulator for each result. It serves the sums that a bracket leaves
// undecided, and those that other ranks need whole.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/table.hpp>

#include "algorithms/axes/terms.hpp"
#include "algorithms/stored_reals.hpp"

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

    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        const Summands& of = table->summands;
        const Offsets at = start + table->summed.locate(table->digits.list, i);
        const bool counts = of.mask.data == nullptr || bits_at(of.mask, at.mask) != 0;
        const auto x = [&](std::uint64_t offset) { return counts ? real_at(of.x, at.x + offset) : 0; };
        const auto y = [&](std::uint64_t offset) { return counts ? real_at(of.y, at.y + offset) : 0; };
        const bool is_imaginary = of.conjugates_x && index % 2 != 0;
        const double own = is_imaginary && !of.negates_x_imag ? -x(0) : x(0);
        if constexpr (Kind == Terms::values) {
            return Tuple{own, std::uint64_t{counts}};
        } else if constexpr (Kind == Terms::products) {
            return Tuple{Product{own, y(0)}, std::uint64_t{counts}};
        } else {
            const std::uint64_t way = is_imaginary ? UINT64_MAX : 1;  // to the other part
            const Parts<double> right{y(is_imaginary ? way * of.y.bytes : 0), y(is_imaginary ? 0 : of.y.bytes)};
            const double other = x(way * of.x.bytes);
            return Tuple{RealProduct<double>{{own, of.negates_x_imag && !is_imaginary ? -other : other}, right},
                         std::uint64_t{counts}};
        }
    }

    template <class Writer>
    SUMAC_HOST_DEVICE void deliver(const Writer& writer, std::int64_t /*place*/, std::uint64_t bits) const {
        if (wanted) table->summands.format.write(writer, index, {bits});
    }

private:
    SUMAC_HOST_DEVICE static double real_at(const Source& source, std::uint64_t offset) {
        if (Kind == Terms::products && source.holds_integers()) return source.rounded_integer(bits_at(source, offset));
        const double real = float_at(source, offset);
        return Kind == Terms::values || source.scaling == 0 ? real : real * source.scale();
    }

    SUMAC_HOST_DEVICE static double float_at(const Source& source, std::uint64_t offset) {
#ifndef __CUDA_ARCH__
        if (source.storage == Storage::swapped) {
            double real = 0;
            const std::uint64_t bits = bits_at(source, offset);
            with_stored<double>(source.type, [&]<class T>(T) { real = value_of(from_low_bits<T>(bits)); });
            return real;
        }
#endif
        return load_real(source.at<std::byte>(offset), source.type);
    }

    SUMAC_HOST_DEVICE static std::uint64_t bits_at(const Source& source, std::uint64_t offset) {
        const auto* const place = source.at<std::byte>(offset);
        return with_unsigned(source.bytes, [&]<class Bits>(Bits) -> std::uint64_t {
#ifndef __CUDA_ARCH__
            if (source.storage == Storage::swapped) return load_swapped<Bits>(place);
#endif
            return load_bits<Bits>(place);
        });
    }
};

}  // namespace sumac::detail
