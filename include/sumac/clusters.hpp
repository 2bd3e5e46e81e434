// Measures each cluster of a labeled lattice, with calls that are compiled into the library.
#pragma once

#include <algorithm>
#include <array>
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

/// Coordinates are indices into the lattice, in the order of its extents.
/// A label that no site has gets a size of 0, a box of zeros and a centroid of NaN.
template <std::size_t Rank>
struct ClusterShape {
    std::int64_t size;
    cuda::std::array<std::int32_t, Rank> begin;  ///< The least coordinates.
    cuda::std::array<std::int32_t, Rank> end;    ///< One past the greatest.
    cuda::std::array<double, Rank> centroid;     ///< The mean coordinates.

    friend bool operator==(const ClusterShape&, const ClusterShape&) = default;
};

template <std::size_t Rank>
struct ShapeOptions {
    /// Along these axes a box is the shortest arc that holds every site, so its `end` may pass the extent, and a
    /// centroid is taken along that arc, modulo the extent. If the sites leave no gap, it is the whole axis, and the
    /// centroid NaN.
    PerAxis<bool, Rank> periodic{};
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
    std::array<bool, 4> periodic{};
    bool counts_sites_from_1 = false;  // in an error

    template <std::size_t Rank>
    [[nodiscard]] Labeled with(const ShapeOptions<Rank>& how) const {
        Labeled chosen = *this;
        std::ranges::copy(how.periodic.along, chosen.periodic.begin());
        return chosen;
    }
};

namespace entry {
FutureHandle cluster_shapes(const Call& call, const Labeled& labeled);
FutureHandle cluster_sums(const Call& call, const Labeled& labeled, const ArrayView& field);
FutureHandle cluster_centroids(const Call& call, const Labeled& labeled, const ArrayView& weights);
}  // namespace entry

template <std::size_t Rank, class... Options>
auto call_cluster_shapes(AnyReducer& reducer, const char* name, const Labeled& labeled, const ShapeOptions<Rank>& how,
                         Options... options) {
    static_assert(!(is_accuracy<Options> || ...), "sumac: the shapes of clusters take no floating-point accuracy");
    return call_for_many<ClusterShape<Rank>>(reducer.any_local(), name, Decode<std::vector<ClusterShape<Rank>>>{},
                                             options...)(entry::cluster_shapes, labeled.with(how));
}

template <class G, class... Options>
auto call_cluster_sums(AnyReducer& reducer, const char* name, const Labeled& labeled, const G& field,
                       Options... options) {
    using T = typename G::value_type;
    static_assert(Scalar<T> || Integer<T>, "sumac: a field is real, complex or integer");
    return call_for_many<Wide<T>>(reducer.any_local(), name, Decode<std::vector<Wide<T>>>{}, options...)(
        entry::cluster_sums, labeled, view_of("field", field));
}

template <std::size_t Rank, class G, class... Options>
auto call_cluster_centroids(AnyReducer& reducer, const char* name, const Labeled& labeled, const G& weights,
                            const ShapeOptions<Rank>& how, Options... options) {
    using T = typename G::value_type;
    using Centroid = cuda::std::array<double, Rank>;
    static_assert(Real<T> || Integer<T>, "sumac: weights are real or integer");
    return call_for_many<Centroid>(reducer.any_local(), name, Decode<std::vector<Centroid>>{}, options...)(
        entry::cluster_centroids, labeled.with(how), view_of("weights", weights));
}

}  // namespace detail

/// Element k of the `Future<std::vector<ClusterShape<Rank>>>` describes the sites whose label is k + 1.
/// Every label lies from 0 to `count`. If not, the call or its future throws `InvalidArgument`.
template <Backend B, SiteGrid Labels, CallOption... Options>
auto cluster_shapes(Reducer<B>& reducer, const Labels& labels, std::int64_t count,
                    const ShapeOptions<Labels::rank()>& how, Options... options) {
    return detail::call_cluster_shapes(reducer, "cluster_shapes",
                                       {detail::label_view(labels), false, detail::view_of("count", &count, 1)}, how,
                                       options...);
}

template <Backend B, SiteGrid Labels, CallOption... Options>
auto cluster_shapes(Reducer<B>& reducer, const Labels& labels, std::int64_t count, Options... options) {
    return cluster_shapes(reducer, labels, count, ShapeOptions<Labels::rank()>{}, options...);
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

/// The same for Σ w x / Σ w along each axis, as a `Future<std::vector<cuda::std::array<double, Rank>>>`. Both sums are
/// exact, and rounded once before the division. If either is not finite, the centroid is NaN.
template <Backend B, SiteGrid Labels, SiteGrid Weights, CallOption... Options>
auto cluster_centroids(Reducer<B>& reducer, const Labels& labels, std::int64_t count, const Weights& weights,
                       const ShapeOptions<Labels::rank()>& how, Options... options) {
    return detail::call_cluster_centroids(reducer, "cluster_centroids",
                                          {detail::label_view(labels), false, detail::view_of("count", &count, 1)},
                                          weights, how, options...);
}

template <Backend B, SiteGrid Labels, SiteGrid Weights, CallOption... Options>
auto cluster_centroids(Reducer<B>& reducer, const Labels& labels, std::int64_t count, const Weights& weights,
                       Options... options) {
    return cluster_centroids(reducer, labels, count, weights, ShapeOptions<Labels::rank()>{}, options...);
}

/// The same three for a batch. The results of one lattice follow those of the one before.
template <Backend B, SiteGrid<1> Labels, ClusterCounts Counts, CallOption... Options>
auto cluster_shapes_batch(Reducer<B>& reducer, const Labels& labels, const Counts& counts,
                          const ShapeOptions<Labels::rank() - 1>& how, Options... options) {
    return detail::call_cluster_shapes(reducer, "cluster_shapes_batch",
                                       {detail::label_view(labels), true, detail::view_of("counts", counts)}, how,
                                       options...);
}

template <Backend B, SiteGrid<1> Labels, ClusterCounts Counts, CallOption... Options>
auto cluster_shapes_batch(Reducer<B>& reducer, const Labels& labels, const Counts& counts, Options... options) {
    return cluster_shapes_batch(reducer, labels, counts, ShapeOptions<Labels::rank() - 1>{}, options...);
}

template <Backend B, SiteGrid<1> Labels, ClusterCounts Counts, SiteGrid<1> Field, CallOption... Options>
auto cluster_sums_batch(Reducer<B>& reducer, const Labels& labels, const Counts& counts, const Field& field,
                        Options... options) {
    return detail::call_cluster_sums(reducer, "cluster_sums_batch",
                                     {detail::label_view(labels), true, detail::view_of("counts", counts)}, field,
                                     options...);
}

template <Backend B, SiteGrid<1> Labels, ClusterCounts Counts, SiteGrid<1> Weights, CallOption... Options>
auto cluster_centroids_batch(Reducer<B>& reducer, const Labels& labels, const Counts& counts, const Weights& weights,
                             const ShapeOptions<Labels::rank() - 1>& how, Options... options) {
    return detail::call_cluster_centroids(reducer, "cluster_centroids_batch",
                                          {detail::label_view(labels), true, detail::view_of("counts", counts)},
                                          weights, how, options...);
}

template <Backend B, SiteGrid<1> Labels, ClusterCounts Counts, SiteGrid<1> Weights, CallOption... Options>
auto cluster_centroids_batch(Reducer<B>& reducer, const Labels& labels, const Counts& counts, const Weights& weights,
                             Options... options) {
    return cluster_centroids_batch(reducer, labels, counts, weights, ShapeOptions<Labels::rank() - 1>{}, options...);
}

}  // namespace sumac
