// A column of a table whose terms come from sections. A GPU's thread locates each element, and the CPU stages blocks.
//
// A `Term` is called with a `SectionElement`, of doubles if the sections are real and otherwise of `Parts`. It says
// which of those it can get, in `takes_reals` and `takes_complex`, and whether it `reads_places`. One that is
// just the product of x and y names that as its `Plain`, which the CPU can sum faster.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <sumac/detail/cpu/table_engine.hpp>

#ifdef __CUDACC__
#include <sumac/detail/cuda/table_engine.cuh>
#endif

#include "algorithms/elements.hpp"
#include "algorithms/strided/sections.hpp"

namespace sumac::detail {

/// `x` and `y` are 0 if the mask leaves it out, and `y` also if there is none.
template <class T>
struct SectionElement {
    T x;
    T y;
    bool counts;
    std::uint64_t place;
};

/// A base for terms, with the usual answers.
struct SectionTerm {
    static constexpr bool takes_reals = true;
    static constexpr bool takes_complex = true;
    static constexpr bool reads_places = false;
};

/// `Place` delivers its result.
template <class Term, class Place>
struct SectionColumn : Place {
    const Sections& sections;
    Offsets origin;
    Term term;

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_real() const {
        return !Term::takes_complex || (Term::takes_reals && !sections.x_is_complex && !sections.y_is_complex);
    }

    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        const Offsets at = origin + sections.locate(i);
        const bool counts = sections.counts(at);
        // The load does not wait for the mask's.
        const auto part = [counts](const Source& source, std::uint64_t offset, bool exists) {
            const double number = exists ? source.float_at(offset) : 0;
            return counts ? number : 0;
        };
        const double x = part(sections.x, at.x, true);
        const double y = part(sections.y, at.y, sections.y.data != nullptr);
        if constexpr (Term::takes_complex) {
            if constexpr (Term::takes_reals) {
                if (is_real()) return term(SectionElement<double>{x, y, counts, at.result});
            }
            return term(
                SectionElement<Parts<double>>{{x, part(sections.x, at.x + sections.x.bytes, sections.x_is_complex)},
                                              {y, part(sections.y, at.y + sections.y.bytes, sections.y_is_complex)},
                                              counts,
                                              at.result});
        } else {
            return term(SectionElement<double>{x, y, counts, at.result});
        }
    }
};

/// The elements of one block, part by part.
class StagedElements {
public:
    StagedElements(const Sections& sections, const Offsets& origin, std::int64_t begin, int size, bool with_places) {
        const IndexBlock block{sections.index, sections.digits, origin, begin, size};
        mask_ = block.stage_mask(sections.mask, mask_row_);
        const auto stage = [&](int k, const Source& source, std::uint64_t Offsets::* member, bool exists) {
            parts_[k] =
                exists ? block.stage_where(mask_, source, member, rows_[k], k % 2 == 0 ? 0 : source.bytes) : zeros;
        };
        stage(0, sections.x, &Offsets::x, true);
        stage(1, sections.x, &Offsets::x, sections.x_is_complex);
        stage(2, sections.y, &Offsets::y, sections.y.data != nullptr);
        stage(3, sections.y, &Offsets::y, sections.y_is_complex);
        if (with_places) block.stage_results(places_);
    }

    [[nodiscard]] const double* x() const { return parts_[0]; }
    [[nodiscard]] const double* y() const { return parts_[2]; }

    /// A functor of the indices within the block.
    template <class T, class Term>
    [[nodiscard]] auto terms(const Term& term) const {
        return [term, parts = parts_, mask = mask_ != nullptr ? mask_ : ones.data(), places = places_](std::int64_t i) {
            const std::uint64_t place = Term::reads_places ? places[i] : 0;
            if constexpr (Real<T>) {
                return term(SectionElement<T>{parts[0][i], parts[2][i], mask[i] != 0, place});
            } else {
                return term(
                    SectionElement<T>{{parts[0][i], parts[1][i]}, {parts[2][i], parts[3][i]}, mask[i] != 0, place});
            }
        };
    }

private:
    static constexpr double zeros[IndexBlock::most] = {};
    static constexpr auto ones = [] {
        std::array<std::uint64_t, IndexBlock::most> all{};
        all.fill(1);
        return all;
    }();

    const std::uint64_t* mask_;
    std::array<const double*, 4> parts_{};
    alignas(64) double rows_[4][IndexBlock::most];
    alignas(64) std::uint64_t mask_row_[IndexBlock::most];
    alignas(64) std::uint64_t places_[IndexBlock::most];
};

/// The CPU's table engine finds this overload, and gives it a block at a time.
template <class Op, class Term, class Place>
RestValue<Op> reduce_chunk(const Op& op, const SectionColumn<Term, Place>& column, std::int64_t begin, std::int64_t end,
                           ExactLanes* sums) {
    static_assert(table_pass <= IndexBlock::most);
    const auto size = static_cast<int>(end - begin);
    const StagedElements staged{column.sections, column.origin, begin, size, Term::reads_places};
    if constexpr (requires { typename Term::Plain; }) {
        return reduce_chunk(op, elementwise(typename Term::Plain{}, staged.x(), staged.y()), 0, size, sums);
    } else if constexpr (Term::takes_complex) {
        if constexpr (Term::takes_reals) {
            if (column.is_real()) return reduce_chunk(op, staged.terms<double>(column.term), 0, size, sums);
        }
        return reduce_chunk(op, staged.terms<Parts<double>>(column.term), 0, size, sums);
    } else {
        return reduce_chunk(op, staged.terms<double>(column.term), 0, size, sums);
    }
}

}  // namespace sumac::detail
