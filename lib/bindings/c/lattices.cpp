// The C calls that write and measure lattices: stencils, labeling and clusters.
#include <sumac/c/label.h>
#include <sumac/c/stencil.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include <sumac/clusters.hpp>
#include <sumac/label.hpp>
#include <sumac/nine_point.hpp>

#include "bindings/c/arguments.hpp"

using namespace sumac;
using namespace sumac::c;
using namespace sumac::detail;

static_assert(sizeof(sumac_nine_point_sums_result) == sizeof(NinePointSums));
static_assert(sizeof(sumac_census) == sizeof(Census) && offsetof(sumac_census, wraps) == offsetof(Census, wraps));
static_assert(sizeof(sumac_cluster_shape_1d) == sizeof(ClusterShape<1>));
static_assert(sizeof(sumac_cluster_shape_2d) == sizeof(ClusterShape<2>));
static_assert(sizeof(sumac_cluster_shape_3d) == sizeof(ClusterShape<3>));
static_assert(sizeof(sumac_cluster_shape_4d) == sizeof(ClusterShape<4>));

namespace {

template <auto Entry>
auto sweep(const Call& call, const sumac_nine_point_stencil* given, const ArrayView& in, const ArrayView& out) {
    const sumac_nine_point_stencil stencil = or_defaults(&required("stencil", given));
    const std::array weights{stencil.centre, stencil.edge, stencil.corner};
    return Entry(call, view_of("weights", weights), in, out,
                 {to_enum("boundaries[0]", stencil.boundaries[0], Boundary::periodic),
                  to_enum("boundaries[1]", stencil.boundaries[1], Boundary::periodic)});
}

FutureHandle find_labels(const Call& call, bool is_batch, const ArrayView& sites, const ArrayView& labels,
                         const sumac_label_options* given) {
    const sumac_label_options how = or_defaults(given);
    const LabelOptions<4> options{
        to_enum("join", how.join, Join::bonds),
        to_enum("connectivity", how.connectivity, Connectivity::full),
        {how.periodic[0] != 0, how.periodic[1] != 0, how.periodic[2] != 0, how.periodic[3] != 0},
        to_enum("numbering", how.numbering, Numbering::sparse),
        how.sizes != 0,
        how.percolation != 0};
    return entry::label(call, {sites, labels, is_batch, options, how.structure});
}

Labeled labeled(bool is_batch, const ArrayView& labels, const std::int64_t* counts,
                const std::int32_t* periodic = nullptr) {
    Labeled given{labels, is_batch, view_of("counts", counts, is_batch ? labels.extent(0) : 1)};
    const std::size_t outer = is_batch ? 1 : 0;
    for (std::size_t k = outer; periodic != nullptr && k < std::min<std::size_t>(labels.rank, outer + 4); ++k)
        given.periodic[k - outer] = periodic[k - outer] != 0;
    return given;
}

FutureHandle shapes(const Call& call, bool is_batch, const ArrayView& labels, const std::int64_t* counts,
                    const std::int32_t* periodic) {
    return entry::cluster_shapes(call, labeled(is_batch, labels, counts, periodic));
}

FutureHandle centroids(const Call& call, bool is_batch, const ArrayView& labels, const std::int64_t* counts,
                       const ArrayView& weights, const std::int32_t* periodic) {
    return entry::cluster_centroids(call, labeled(is_batch, labels, counts, periodic), weights);
}

FutureHandle sums(const Call& call, bool is_batch, const ArrayView& labels, const std::int64_t* counts,
                  const ArrayView& field) {
    return entry::cluster_sums(call, labeled(is_batch, labels, counts), field);
}

}  // namespace

sumac_status sumac_nine_point(sumac_reducer* reducer, const sumac_nine_point_stencil* stencil, const sumac_grid* in,
                              const sumac_grid* out) {
    return update(__func__, reducer, sweep<entry::nine_point>, stencil, SUMAC_GRID(in), SUMAC_GRID(out));
}

sumac_status sumac_nine_point_sums(sumac_reducer* reducer, const sumac_nine_point_stencil* stencil,
                                   const sumac_grid* in, const sumac_grid* out, const sumac_call_options* options,
                                   sumac_future** future) {
    return SUMAC_REDUCTION(sweep<entry::nine_point_sums>, stencil, SUMAC_GRID(in), SUMAC_GRID(out));
}

sumac_status sumac_label(sumac_reducer* reducer, const sumac_grid* sites, const sumac_grid* labels,
                         const sumac_label_options* how, const sumac_call_options* options, sumac_future** future) {
    return SUMAC_LOCAL_REDUCTION(find_labels, false, SUMAC_GRID(sites), SUMAC_GRID(labels), how);
}

sumac_status sumac_label_batch(sumac_reducer* reducer, const sumac_grid* sites, const sumac_grid* labels,
                               const sumac_label_options* how, const sumac_call_options* options,
                               sumac_future** future) {
    return SUMAC_LOCAL_REDUCTION(find_labels, true, SUMAC_GRID(sites), SUMAC_GRID(labels), how);
}

sumac_status sumac_cluster_shapes(sumac_reducer* reducer, const sumac_grid* labels, int64_t count,
                                  const sumac_call_options* options, sumac_future** future) {
    return SUMAC_LOCAL_REDUCTION(shapes, false, SUMAC_GRID(labels), &count, nullptr);
}

sumac_status sumac_cluster_sums(sumac_reducer* reducer, const sumac_grid* labels, int64_t count,
                                const sumac_grid* field, const sumac_call_options* options, sumac_future** future) {
    return SUMAC_LOCAL_REDUCTION(sums, false, SUMAC_GRID(labels), &count, SUMAC_GRID(field));
}

sumac_status sumac_cluster_shapes_batch(sumac_reducer* reducer, const sumac_grid* labels, const int64_t* counts,
                                        const sumac_call_options* options, sumac_future** future) {
    return SUMAC_LOCAL_REDUCTION(shapes, true, SUMAC_GRID(labels), counts, nullptr);
}

sumac_status sumac_cluster_sums_batch(sumac_reducer* reducer, const sumac_grid* labels, const int64_t* counts,
                                      const sumac_grid* field, const sumac_call_options* options,
                                      sumac_future** future) {
    return SUMAC_LOCAL_REDUCTION(sums, true, SUMAC_GRID(labels), counts, SUMAC_GRID(field));
}

sumac_status sumac_cluster_shapes_periodic(sumac_reducer* reducer, const sumac_grid* labels, int64_t count,
                                           const int32_t* periodic, const sumac_call_options* options,
                                           sumac_future** future) {
    return SUMAC_LOCAL_REDUCTION(shapes, false, SUMAC_GRID(labels), &count, periodic);
}

sumac_status sumac_cluster_centroids(sumac_reducer* reducer, const sumac_grid* labels, int64_t count,
                                     const sumac_grid* weights, const int32_t* periodic,
                                     const sumac_call_options* options, sumac_future** future) {
    return SUMAC_LOCAL_REDUCTION(centroids, false, SUMAC_GRID(labels), &count, SUMAC_GRID(weights), periodic);
}

sumac_status sumac_cluster_shapes_periodic_batch(sumac_reducer* reducer, const sumac_grid* labels,
                                                 const int64_t* counts, const int32_t* periodic,
                                                 const sumac_call_options* options, sumac_future** future) {
    return SUMAC_LOCAL_REDUCTION(shapes, true, SUMAC_GRID(labels), counts, periodic);
}

sumac_status sumac_cluster_centroids_batch(sumac_reducer* reducer, const sumac_grid* labels, const int64_t* counts,
                                           const sumac_grid* weights, const int32_t* periodic,
                                           const sumac_call_options* options, sumac_future** future) {
    return SUMAC_LOCAL_REDUCTION(centroids, true, SUMAC_GRID(labels), counts, SUMAC_GRID(weights), periodic);
}
