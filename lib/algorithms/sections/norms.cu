// The norms and extremes of sections.
#include <cmath>
#include <cstdint>
#include <optional>

#include <sumac/detail/ops/epilogue.hpp>

#include "algorithms/blas/norm_terms.hpp"
#include "algorithms/sections/column.hpp"
#include "algorithms/sections/entries.hpp"
#include "algorithms/vectors.hpp"
#include "base/section.hpp"

namespace sumac::detail {

struct SquareOfPart : SectionTerm {
    static constexpr bool takes_complex = false;

    SUMAC_HOST_DEVICE ScaledSquare operator()(const SectionElement<double>& each) const {
        return ScaledSquares{}(each.x);
    }
};

using ExactNorm = WithEpilogue<ScaledSums<Sum<double, Accuracy::exact>>, Root>;

/// On the CPU, a block with no tiny or huge part is a plain sum of squares, which goes to the middle scale.
RestValue<ExactNorm> reduce_chunk(const ExactNorm& op, const SectionColumn<SquareOfPart, TableColumn>& column,
                                  std::int64_t begin, std::int64_t end, ExactLanes* sums) {
    const auto size = static_cast<int>(end - begin);
    const StagedElements staged{column.sections, column.origin, begin, size, false};
    const double* const x = staged.x();
    std::uint64_t others = 0;
    for (int i = 0; i < size; ++i) {
        const std::uint64_t bits = MagnitudeBits{}(x[i]);
        const std::uint64_t tiny = MagnitudeBits{}(SquareRange::tiny);
        others |= bits - tiny > MagnitudeBits{}(SquareRange::huge)-tiny ? bits : 0;
    }
    if (others != 0) return reduce_chunk(op, elementwise(ScaledSquares{}, x), 0, size, sums);
    return reduce_chunk(Sum<double, Accuracy::exact>{}, elementwise(Multiplied{}, x, x), 0, size, sums + 1);
}

struct MagnitudeOfElement : SectionTerm {
    template <class T>
    SUMAC_HOST_DEVICE double operator()(const SectionElement<T>& each) const {
        return magnitude(each.x);
    }
};

struct MagnitudeOfDifference : SectionTerm {
    template <class T>
    SUMAC_HOST_DEVICE std::uint64_t operator()(const SectionElement<T>& each) const {
        return MagnitudeBits{}(each.x, each.y);
    }
};

/// The least element is the negative of the greatest negative. This is both the term and the epilogue.
struct Directed : SectionTerm {
    static constexpr bool takes_complex = false;
    static constexpr bool touches_no_memory = true;

    double sign;

    SUMAC_HOST_DEVICE double operator()(const SectionElement<double>& each) const {
        return each.counts ? sign * each.x : -HUGE_VAL;
    }

    SUMAC_HOST_DEVICE double operator()(double greatest) const { return one_nan(sign * greatest); }
};

/// A key that grows as an element gets more extreme, and its place. This too is also the epilogue.
struct Located : SectionTerm {
    static constexpr bool reads_places = true;
    static constexpr bool touches_no_memory = true;

    using Op = ArgMax<std::uint64_t>;

    Ranking ranking;

    template <class T>
    SUMAC_HOST_DEVICE Indexed<std::uint64_t> operator()(const SectionElement<T>& each) const {
        return {each.counts ? key(each.x) : 0, each.counts ? static_cast<std::int64_t>(each.place) : Op::nowhere};
    }

    SUMAC_HOST_DEVICE std::int64_t operator()(const Indexed<std::uint64_t>& found) const { return found.index; }

private:
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t key(double x) const {
        const double signed_x = ranking == Ranking::least ? -x : x;
        const std::int64_t rank = Max<double>::rank<true>(ranking == Ranking::magnitude ? ::fabs(x) : signed_x);
        return static_cast<std::uint64_t>(rank) ^ (std::uint64_t{1} << 63U);
    }

    SUMAC_HOST_DEVICE static std::uint64_t key(Parts<double> z) { return MagnitudeKey<std::complex<double>>::of(z); }
};

template <class Term>
struct LoneColumn {
    Sections sections;
    Term term;
    std::uint64_t first_place;

    [[nodiscard]] SUMAC_HOST_DEVICE SectionColumn<Term, TableColumn> column(std::int64_t /*group*/, int /*k*/) const {
        return {{sections.index.count}, sections, {.result = first_place}, term};
    }
};

template <class Op, class Term>
FutureHandle reduce_sections(const Call& call, const SectionViews& views, const Op& op, const Term& term,
                             std::int64_t first_place = 0) {
    // Ranks that number their places differently must find that they disagree.
    std::uint64_t numbering = 0;
    for (std::size_t k = 0; views.places != nullptr && k < views.places->rank; ++k)
        numbering = (numbering * 0x9e37'79b9'7f4a'7c15) + views.places->byte_axes[k].stride;
    const auto start = [&](const Delivery& delivery) {
        for (const ArrayView* const array : {&views.x, views.y}) {
            if (array != nullptr)
                require_type(call.name, array->origin, Term::takes_complex ? storable_types : storable_real_types);
        }
        const LoneColumn<Term> table{{call.name, views}, term, static_cast<std::uint64_t>(first_place)};
        require_readable(call, views, delivery);
        const TableShape shape{.width = 1, .n = table.sections.index.count, .side_by_side = 1};
        return with_backend(
            call, [&](auto& context) { return reduce_table(context, call.name, shape, op, table, delivery); });
    };
    return run_reduction(call, op, start, InOrder{.row = static_cast<std::int64_t>(numbering)});
}

FutureHandle entry::section_norm(const Call& call, const SectionViews& views) {
    std::optional<ArrayView> mask;
    if (views.mask != nullptr) mask = *views.mask;
    const ArrayView parts = parts_of(views.x, mask ? &*mask : nullptr);
    return with_accuracy(call.accuracy, [&](auto accuracy) {
        const WithEpilogue op{ThreeScales{}(Sum<double, decltype(accuracy)::value>{}), Root{}};
        return reduce_sections(call, {parts, nullptr, mask ? &*mask : nullptr}, op, SquareOfPart{});
    });
}

FutureHandle entry::section_norm1(const Call& call, const SectionViews& views) {
    return with_accuracy(call.accuracy, [&](auto accuracy) {
        return reduce_sections(call, views, Sum<double, decltype(accuracy)::value>{}, MagnitudeOfElement{});
    });
}

FutureHandle entry::section_extreme(const Call& call, Ranking ranking, const SectionViews& views) {
    if (ranking == Ranking::magnitude)
        return reduce_sections(call, views, WithEpilogue{Max<std::uint64_t>{}, FromBits{}}, MagnitudeOfDifference{});
    const Directed directed{{}, ranking == Ranking::least ? -1.0 : 1.0};
    return reduce_sections(call, views, WithEpilogue{Max<double>{}, directed}, directed);
}

FutureHandle entry::section_location(const Call& call, Ranking ranking, const SectionViews& views, std::int64_t first) {
    const GlobalScope scope{call};
    if (ranking != Ranking::magnitude) require_type(call.name, views.x.origin, storable_real_types);
    const Located located{{}, ranking};
    return reduce_sections(call, views, WithEpilogue{Located::Op{}, located}, located, first);
}

}  // namespace sumac::detail
