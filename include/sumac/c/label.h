// Labels the clusters of lattices, and measures them.
//
// A lattice has 1 to 4 axes, and a batch has one more in front. These calls always stay on their own rank.
#ifndef SUMAC_C_LABEL_H
#define SUMAC_C_LABEL_H

#include <stdint.h>

#include <sumac/c/arrays.h>
#include <sumac/c/reducer.h>
#include <sumac/c/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Which neighbours belong to one cluster.
typedef int32_t sumac_join;
enum {
    SUMAC_JOIN_NONZERO = 0,     ///< Those that are both non-zero. Zero is background.
    SUMAC_JOIN_SAME_VALUE = 1,  ///< Those that hold the same non-zero value. Zero is background.
    SUMAC_JOIN_BONDS = 2        ///< Bit k joins a site to the next along axis k. No site is background.
};

typedef int32_t sumac_connectivity;
enum {
    SUMAC_CONNECTIVITY_FACES = 0,  ///< 4, 6 or 8 neighbours, in 2, 3 or 4 dimensions.
    SUMAC_CONNECTIVITY_FULL = 1    ///< 8, 26 or 80. It does not go with bonds.
};

/// Either way, background is 0, and labels rise in the order of each cluster's first site.
typedef int32_t sumac_numbering;
enum {
    SUMAC_NUMBERING_CONSECUTIVE = 0,  ///< From 1 to the count.
    SUMAC_NUMBERING_SPARSE = 1        ///< With gaps. This is faster, but such labels cannot be measured.
};

/// All zero, or a null pointer to it, joins non-zero sites through their faces, with open edges.
typedef struct sumac_label_options {
    sumac_join join;
    sumac_connectivity connectivity;
    sumac_numbering numbering;
    int32_t periodic[4];  ///< Non-zero for each axis of a lattice that wraps.
    int32_t sizes;        ///< Non-zero to find `largest` and `sum_size_squared`.
    int32_t percolation;  ///< Non-zero to find `spans` and `wraps`.
    /// Null, or in place of `connectivity` a byte for each cell of a box of side 3 round a site, row after row. It is
    /// non-zero for the neighbours, and symmetric through the centre.
    const uint8_t* structure;
    int64_t reserved[3];  ///< Zero.
} sumac_label_options;

/// Compare it with one of these: what was not asked for is not zero.
typedef int8_t sumac_answer;
enum { SUMAC_ANSWER_NOT_ASKED = -1, SUMAC_ANSWER_NO = 0, SUMAC_ANSWER_YES = 1 };

/// What labeling finds in one lattice. What was not asked for is -1.
typedef struct sumac_census {
    int64_t count;             ///< Of the clusters.
    int64_t set_sites;         ///< Those that are not background.
    int64_t largest;           ///< The sites of the largest cluster.
    int64_t sum_size_squared;  ///< Over all clusters.
    sumac_answer spans[4];     ///< For each open axis, whether one cluster has sites at both of its ends.
    sumac_answer wraps[4];     ///< For each periodic axis, whether some cluster winds around it.
} sumac_census;

/// Writes the label of each site's cluster, and gives a `sumac_census`. The sites are integers of any width. The labels
/// are integers of 32 bits, with the extents of the sites and apart from them.
sumac_status sumac_label(sumac_reducer* reducer, const sumac_grid* sites, const sumac_grid* labels,
                         const sumac_label_options* how, const sumac_call_options* options, sumac_future** future);

/// The same for each lattice along the first axis. Each is numbered afresh, and has a census.
sumac_status sumac_label_batch(sumac_reducer* reducer, const sumac_grid* sites, const sumac_grid* labels,
                               const sumac_label_options* how, const sumac_call_options* options,
                               sumac_future** future);

/// A cluster's sites, its bounding box from `begin` up to `end`, and its mean coordinates. They count from 0, in the
/// order of the extents. A label with no sites has a size of 0 and a centroid of NaN.
typedef struct sumac_cluster_shape_1d {
    int64_t size;
    int32_t begin[1];
    int32_t end[1];
    double centroid[1];
} sumac_cluster_shape_1d;

typedef struct sumac_cluster_shape_2d {
    int64_t size;
    int32_t begin[2];
    int32_t end[2];
    double centroid[2];
} sumac_cluster_shape_2d;

typedef struct sumac_cluster_shape_3d {
    int64_t size;
    int32_t begin[3];
    int32_t end[3];
    double centroid[3];
} sumac_cluster_shape_3d;

typedef struct sumac_cluster_shape_4d {
    int64_t size;
    int32_t begin[4];
    int32_t end[4];
    double centroid[4];
} sumac_cluster_shape_4d;

/// Gives `count` of the shape that has the lattice's axes; element k is for label k + 1. If a label is below 0 or above
/// `count`, the call or its future fails.
sumac_status sumac_cluster_shapes(sumac_reducer* reducer, const sumac_grid* labels, int64_t count,
                                  const sumac_call_options* options, sumac_future** future);

/// The same with a flag in `periodic` for each axis. Along one that is non-zero, a box is the shortest arc that holds
/// every site, and its `end` may pass the extent. With no gap it is the whole axis, and that centroid is NaN.
sumac_status sumac_cluster_shapes_periodic(sumac_reducer* reducer, const sumac_grid* labels, int64_t count,
                                           const int32_t* periodic, const sumac_call_options* options,
                                           sumac_future** future);

/// The same for the centroids with real or integer `weights`, as a double for each axis. `periodic` may be null.
sumac_status sumac_cluster_centroids(sumac_reducer* reducer, const sumac_grid* labels, int64_t count,
                                     const sumac_grid* weights, const int32_t* periodic,
                                     const sumac_call_options* options, sumac_future** future);

/// The same for the exact sum of `field`, which has the extents of the labels and any type. Each is a double, a complex
/// double or an integer of 64 bits.
sumac_status sumac_cluster_sums(sumac_reducer* reducer, const sumac_grid* labels, int64_t count,
                                const sumac_grid* field, const sumac_call_options* options, sumac_future** future);

/// The same four for a batch. `counts` is on the host, with one for each lattice. The results of a lattice follow those
/// of the one before.
sumac_status sumac_cluster_shapes_batch(sumac_reducer* reducer, const sumac_grid* labels, const int64_t* counts,
                                        const sumac_call_options* options, sumac_future** future);
sumac_status sumac_cluster_shapes_periodic_batch(sumac_reducer* reducer, const sumac_grid* labels,
                                                 const int64_t* counts, const int32_t* periodic,
                                                 const sumac_call_options* options, sumac_future** future);
sumac_status sumac_cluster_centroids_batch(sumac_reducer* reducer, const sumac_grid* labels, const int64_t* counts,
                                           const sumac_grid* weights, const int32_t* periodic,
                                           const sumac_call_options* options, sumac_future** future);
sumac_status sumac_cluster_sums_batch(sumac_reducer* reducer, const sumac_grid* labels, const int64_t* counts,
                                      const sumac_grid* field, const sumac_call_options* options,
                                      sumac_future** future);

#ifdef __cplusplus
}
#endif

#endif
