// Labels the clusters of a lattice, or of a batch of lattices, with calls that are compiled into the library.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include <cuda/std/array>

#include <sumac/call_options.hpp>
#include <sumac/grid.hpp>
#include <sumac/per_axis.hpp>

namespace sumac {

/// Which neighbours belong to one cluster.
enum class Join : std::uint8_t {
    nonzero,     ///< Those that are both non-zero. Zero is background.
    same_value,  ///< Those that hold the same non-zero value. Zero is background.
    bonds,       ///< Bit k alone joins a site to the next along `extent(k)`. No site is background.
};

enum class Connectivity : std::uint8_t {
    faces,  ///< 4, 6 or 8 neighbours, in 2, 3 or 4 dimensions.
    full,   ///< 8, 26 or 80.
};

/// Any choice of neighbours, as the cells of a box of side 3 round a site, row after row. It must be symmetric through
/// its centre, whose own value is ignored.
template <std::size_t Rank>
struct Structure {
    std::array<bool, std::array{1, 3, 9, 27, 81}[Rank]> cells;

    /// The neighbours that differ along at most so many axes. In three dimensions, 1, 2 and 3 give 6, 18 and 26.
    /// Throws `InvalidArgument` unless `axes` is from 0 to `Rank`.
    static constexpr Structure within(int axes) {
        if (axes < 0 || axes > int{Rank}) detail::require_within("Structure", "the number of axes", axes, 0, Rank);
        Structure chosen{};
        for (std::size_t cell = 0; cell < chosen.cells.size(); ++cell) {
            int moves = 0;
            for (std::size_t k = 0, rest = cell; k < Rank; ++k, rest /= 3) moves += rest % 3 == 1 ? 0 : 1;
            chosen.cells[cell] = moves <= axes;
        }
        return chosen;
    }

    friend bool operator==(const Structure&, const Structure&) = default;
};

/// Either way, background is 0, labels rise in the order of each cluster's first site, and each lattice of a batch
/// starts afresh. They are the same on every run and back end.
enum class Numbering : std::uint8_t {
    consecutive,  ///< From 1 to the count.
    sparse,       ///< Positive, with gaps, and below 2^31. This is faster, but no use to `cluster_shapes`.
};

/// `Rank` counts the axes of one lattice, and so not that of a batch.
template <std::size_t Rank>
struct LabelOptions {
    Join join = Join::nonzero;
    Connectivity connectivity = Connectivity::faces;  ///< Bonds have only faces.
    PerAxis<bool, Rank> periodic{};
    Numbering numbering = Numbering::consecutive;
    bool sizes = false;                          ///< Whether to find `largest` and `sum_size_squared`.
    bool percolation = false;                    ///< Whether to find `spans` and `wraps`.
    std::optional<Structure<Rank>> structure{};  ///< In place of `connectivity`.
};

/// It is no `bool`, so that what was not asked for cannot pass for a no.
enum class Answer : std::int8_t { not_asked = -1, no = 0, yes = 1 };

/// What `label` finds in one lattice. A number that was not asked for is -1.
struct Census {
    std::int64_t count;             ///< Of the clusters.
    std::int64_t set_sites;         ///< Those that are not background.
    std::int64_t largest;           ///< The sites of the largest cluster.
    std::int64_t sum_size_squared;  ///< Over all clusters.
    /// For each open axis, whether one cluster has sites at both of its ends.
    cuda::std::array<Answer, 4> spans;
    /// For each periodic axis, whether some cluster has a closed path with a net winding along it.
    cuda::std::array<Answer, 4> wraps;

    friend bool operator==(const Census&, const Census&) = default;
};

/// An `mdspan` of `Outer` axes for a batch and then 1 to 4 for a lattice, with any strides. It is fastest if its last
/// axis is contiguous. It has fewer than 2^31 sites in all, in at most 2^30 rows and 2^24 lattices.
template <class G, std::size_t Outer = 0>
concept SiteGrid = Grid<G> && G::rank() >= Outer + 1 && G::rank() <= Outer + 4;

namespace detail {

template <class Labels>
ArrayView label_view(const Labels& labels) {
    static_assert(Integer<typename Labels::value_type> && sizeof(typename Labels::value_type) == 4,
                  "sumac: labels are integers of 32 bits");
    return view_of("labels", labels);
}

/// The arguments of `label` or `label_batch`.
struct Labeling {
    const ArrayView& sites;
    const ArrayView& labels;
    bool is_batch;
    LabelOptions<4> how;
    const void* structure;        // null, or a byte for each cell
    bool reverses_bonds = false;  // so that bit 0 belongs to the last axis, which is Fortran's first

    /// The rank of one lattice.
    [[nodiscard]] std::size_t rank() const { return sites.rank - (is_batch ? 1 : 0); }
};

namespace entry {
FutureHandle label(const Call& call, const Labeling& labeling);
}  // namespace entry

template <class Result, Backend B, class Sites, class Labels, std::size_t Rank, class... Options>
auto call_label(Reducer<B>& reducer, const char* call, const Sites& sites, const Labels& labels,
                const LabelOptions<Rank>& how, Options... options) {
    using Site = typename Sites::value_type;
    static_assert(Integer<Site> || (std::is_enum_v<Site> && sizeof(Site) <= 8),
                  "sumac: the sites are integers, enums or bool");
    static_assert(Labels::rank() == Sites::rank(), "sumac: the labels have the shape of the sites");
    static_assert(!std::is_const_v<typename Labels::element_type>, "sumac: the labels must be writable");
    static_assert(!(is_accuracy<Options> || ...), "sumac: labeling takes no floating-point accuracy");
    if (std::same_as<Site, bool> && how.join == Join::bonds)
        throw InvalidArgument{call, "bonds need a bit for each axis, and a bool has only one"};
    LabelOptions<4> padded{how.join, how.connectivity, {}, how.numbering, how.sizes, how.percolation};
    std::ranges::copy(how.periodic.along, padded.periodic.along.begin());
    return call_for_many<Census>(reducer.local(), call, Decode<Result>{}, options...)(
        entry::label, Labeling{view_of("sites", sites), label_view(labels), Sites::rank() != Rank, padded,
                               how.structure ? how.structure->cells.data() : nullptr});
}

}  // namespace detail

/// Writes the label of each site's cluster to `labels`: 32-bit integers, with the extents of `sites` and apart from it.
/// The labels are complete once the `Future<Census>` is ready, and for later work on the reducer's stream.
/// The only option is an `Into<Census>`.
template <Backend B, SiteGrid Sites, SiteGrid Labels, CallOption... Options>
auto label(Reducer<B>& reducer, const Sites& sites, const Labels& labels, const LabelOptions<Sites::rank()>& how = {},
           Options... options) {
    return detail::call_label<Census>(reducer, "label", sites, labels, how, options...);
}

/// The same for each of the lattices along the first axis, with a `Future<std::vector<Census>>`.
template <Backend B, SiteGrid<1> Sites, SiteGrid<1> Labels, CallOption... Options>
auto label_batch(Reducer<B>& reducer, const Sites& sites, const Labels& labels,
                 const LabelOptions<Sites::rank() - 1>& how = {}, Options... options) {
    return detail::call_label<std::vector<Census>>(reducer, "label_batch", sites, labels, how, options...);
}

/// The same two with the default `LabelOptions`.
template <Backend B, SiteGrid Sites, SiteGrid Labels, bool AlsoToHost>
auto label(Reducer<B>& reducer, const Sites& sites, const Labels& labels, Into<Census, AlsoToHost> into) {
    return label(reducer, sites, labels, {}, into);
}

template <Backend B, SiteGrid<1> Sites, SiteGrid<1> Labels, bool AlsoToHost>
auto label_batch(Reducer<B>& reducer, const Sites& sites, const Labels& labels, Into<Census, AlsoToHost> into) {
    return label_batch(reducer, sites, labels, {}, into);
}

}  // namespace sumac
