// Measures each cluster of a labeled lattice, with calls that are compiled into the library.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <type_traits>
#include <vector>

#include <cuda/std/array>

#include <sumac/call_options.hpp>
#include <sumac/grid.hpp>
#include <sumac/label.hpp>

namespace sumac {

/// Coordinates are indices into the lattice, in the order of its extents, even where a cluster crosses a periodic edge.
/// A label that no site has gets a size of 0, a box of zeros and a centroid of NaN.
template <std::size_t Rank>
struct ClusterShape {
    std::int64_t size;
    cuda::std::array<std::int32_t, Rank> begin;  ///< The least coordinates.
    cuda::std::array<std::int32_t, Rank> end;    ///< One past the greatest.
    cuda::std::array<double, Rank> centroid;     ///< The mean coordinates.

    friend bool operator==(const ClusterShape&, const ClusterShape&) = default;
};

/// A contiguous range on the host that gives each lattice's count of clusters: `Census` or `std::int64_t`.
template <class R>
concept ClusterCounts = Range<R> && (std::same_as<ElementOf<R>, Census> || std::same_as<ElementOf<R>, std::int64_t>);

namespace detail {

/// Labels, and how many each lattice has.
struct Labeled {
    const ArrayView& labels;
    bool is_batch;
    VectorView counts;  // each element starts with its count
};

namespace entry {
FutureHandle cluster_shapes(const Call& call, const Labeled& labeled);
FutureHandle cluster_sums(const Call& call, const Labeled& labeled, const ArrayView& field);
}  // namespace entry

template <std::size_t Rank, class... Options>
auto call_cluster_shapes(AnyReducer& reducer, const char* name, const Labeled& labeled, Options... options) {
    static_assert(!(is_accuracy<Options> || ...), "sumac: the shapes of clusters take no floating-point accuracy");
    return call_for_many<ClusterShape<Rank>>(reducer.any_local(), name, Decode<std::vector<ClusterShape<Rank>>>{},
                                             options...)(entry::cluster_shapes, labeled);
}

template <class G, class... Options>
auto call_cluster_sums(AnyReducer& reducer, const char* name, const Labeled& labeled, const G& field,
                       Options... options) {
    using T = typename G::value_type;
    static_assert(Scalar<T> || Integer<T>, "sumac: a field is real, complex or integer");
    return call_for_many<Wide<T>>(reducer.any_local(), name, Decode<std::vector<Wide<T>>>{}, options...)(
        entry::cluster_sums, labeled, view_of("field", field));
}

}  // namespace detail

/// Element k of the `Future<std::vector<ClusterShape<Rank>>>` describes the sites whose label is k + 1.
/// Every label lies from 0 to `count`. If not, the call or its future throws `InvalidArgument`.
template <Backend B, SiteGrid Labels, CallOption... Options>
auto cluster_shapes(Reducer<B>& reducer, const Labels& labels, std::int64_t count, Options... options) {
    return detail::call_cluster_shapes<Labels::rank()>(
        reducer, "cluster_shapes", {detail::label_view(labels), false, detail::view_of("count", &count, 1)},
        options...);
}

/// The same for the sum of `field`, which has the extents of `labels`, as a `Future<std::vector<Wide<T>>>`.
/// It is exact in every accuracy, and so has the same bits on every run and back end. Integers add as in `sum`.
template <Backend B, SiteGrid Labels, SiteGrid Field, CallOption... Options>
auto cluster_sums(Reducer<B>& reducer, const Labels& labels, std::int64_t count, const Field& field,
                  Options... options) {
    return detail::call_cluster_sums(reducer, "cluster_sums",
                                     {detail::label_view(labels), false, detail::view_of("count", &count, 1)}, field,
                                     options...);
}

/// The same two for a batch. The results of one lattice follow those of the one before.
template <Backend B, SiteGrid<1> Labels, ClusterCounts Counts, CallOption... Options>
auto cluster_shapes_batch(Reducer<B>& reducer, const Labels& labels, const Counts& counts, Options... options) {
    return detail::call_cluster_shapes<Labels::rank() - 1>(
        reducer, "cluster_shapes_batch", {detail::label_view(labels), true, detail::view_of("counts", counts)},
        options...);
}

template <Backend B, SiteGrid<1> Labels, ClusterCounts Counts, SiteGrid<1> Field, CallOption... Options>
auto cluster_sums_batch(Reducer<B>& reducer, const Labels& labels, const Counts& counts, const Field& field,
                        Options... options) {
    return detail::call_cluster_sums(reducer, "cluster_sums_batch",
                                     {detail::label_view(labels), true, detail::view_of("counts", counts)}, field,
                                     options...);
}

}  // namespace sumac
