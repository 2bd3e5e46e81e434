// The C calls that write and measure lattices: stencils, labeling and clusters.
#include <sumac/c/label.h>
#include <sumac/c/stencil.h>

#include <array>
#include <cstddef>

#include <sumac/clusters.hpp>
#include <sumac/label.hpp>
#include <sumac/nine_point.hpp>

#include "bindings/c/call.hpp"

using namespace sumac;
using namespace sumac::c;
using namespace sumac::detail;

static_assert(sizeof(sumac_nine_point_sums_result) == sizeof(NinePointSums));
static_assert(sizeof(sumac_census) == sizeof(Census) && offsetof(sumac_census, wraps) == offsetof(Census, wraps));
static_assert(sizeof(sumac_cluster_shape_2d) == sizeof(ClusterShape<2>));
static_assert(sizeof(sumac_cluster_shape_3d) == sizeof(ClusterShape<3>));
static_assert(sizeof(sumac_cluster_shape_4d) == sizeof(ClusterShape<4>));

namespace {

/// The checked arguments of a stencil.
struct Sweep {
    sumac_nine_point_stencil stencil;
    ArrayView in;
    ArrayView out;
    Boundaries<2> boundaries;

    Sweep(const sumac_nine_point_stencil* given, const sumac_grid* from, const sumac_grid* to)
        : stencil{or_defaults(&required("stencil", given))},
          in{to_grid("in", from, real_types, 2, 2).view_of()},
          out{to_grid("out", to, only(from->type), 2, 2).view_of()},
          boundaries{to_enum("boundaries[0]", stencil.boundaries[0], Boundary::periodic),
                     to_enum("boundaries[1]", stencil.boundaries[1], Boundary::periodic)} {}

    template <class T>
    [[nodiscard]] NinePoint<T> weights() const {
        return {static_cast<T>(stencil.centre), static_cast<T>(stencil.edge), static_cast<T>(stencil.corner)};
    }
};

ArrayView to_lattices(const char* name, const sumac_grid* grid, Types allowed, bool is_batch) {
    return to_grid(name, grid, allowed, is_batch ? 3 : 2, is_batch ? 5 : 4).view_of();
}

sumac_status start_label(const Reduction& reduction, bool is_batch, const sumac_grid* sites, const sumac_grid* labels,
                         const sumac_label_options& how) {
    return reduction.start([&]<class B>(Call<B> call) {
        const ArrayView from = to_lattices("sites", sites, integer_types, is_batch);
        std::array<bool, 4> periodic{};
        for (std::size_t k = 0; k < periodic.size(); ++k) periodic[k] = how.periodic[k] != 0;
        const Labeling labeling{reduction.name,
                                from,
                                to_lattices("labels", labels, word_types, is_batch),
                                to_enum("join", how.join, Join::bonds),
                                to_enum("connectivity", how.connectivity, Connectivity::full),
                                std::span{periodic}.first(from.rank - (is_batch ? 1 : 0)),
                                to_enum("numbering", how.numbering, Numbering::sparse),
                                how.sizes != 0,
                                how.percolation != 0};
        return CompiledLabel<B>::run(call.reducer, labeling, call.request(sizeof(Census)).destination);
    });
}

Labeled to_labeled(const char* call, bool is_batch, const sumac_grid* labels, const std::int64_t* counts) {
    const ArrayView grid = to_lattices("labels", labels, word_types, is_batch);
    return {call, grid, is_batch, view_of("counts", counts, is_batch ? grid.axes()[0].extent : 1)};
}

sumac_status start_shapes(const Reduction& reduction, bool is_batch, const sumac_grid* labels,
                          const std::int64_t* counts) {
    return reduction.start([&]<class B>(Call<B> call) {
        constexpr std::array bytes{sizeof(ClusterShape<2>), sizeof(ClusterShape<3>), sizeof(ClusterShape<4>)};
        const Labeled labeled = to_labeled(reduction.name, is_batch, labels, counts);
        const Request request = call.request(bytes[labeled.labels.rank - (is_batch ? 3 : 2)]);
        return CompiledClusters<B>::shapes(call.reducer, labeled, request.destination);
    });
}

Field::Kind kind_of(sumac_type type) {
    if (contains(scalar_types, type)) return contains(real_types, type) ? Field::Kind::real : Field::Kind::complex;
    return facts_of("field", type).is_unsigned ? Field::Kind::unsigned_integer : Field::Kind::signed_integer;
}

sumac_status start_sums(const Reduction& reduction, bool is_batch, const sumac_grid* labels, const std::int64_t* counts,
                        const sumac_grid* field) {
    return reduction.start([&]<class B>(Call<B> call) {
        const Labeled labeled = to_labeled(reduction.name, is_batch, labels, counts);
        const Field values{to_lattices("field", field, any_type, is_batch), kind_of(field->type)};
        const Request request = call.request(sizeof(double) * facts_of("field", field->type).parts);
        return CompiledClusters<B>::sums(call.reducer, labeled, values, request.destination);
    });
}

}  // namespace

sumac_status sumac_nine_point(sumac_reducer* reducer, const sumac_nine_point_stencil* stencil, const sumac_grid* in,
                              const sumac_grid* out) {
    return run(__func__, reducer, [&](auto untyped) {
        const Sweep sweep{stencil, in, out};
        untyped.template typed<real_types>("in", in->type, [&]<class B, class T>(Call<B, T> call) {
            CompiledNinePoint<B, T>::sweep(call.reducer, sweep.weights<T>(), sweep.in, sweep.out, sweep.boundaries);
        });
    });
}

sumac_status sumac_nine_point_sums(sumac_reducer* reducer, const sumac_nine_point_stencil* stencil,
                                   const sumac_grid* in, const sumac_grid* out, const sumac_call_options* options,
                                   sumac_future** future) {
    return Reduction{__func__, reducer, options, future}.start([&](auto untyped) {
        const Sweep sweep{stencil, in, out};
        return untyped.template typed<real_types>("in", in->type, [&]<class B, class T>(Call<B, T> call) {
            return CompiledNinePoint<B, T>::reduce(call.reducer, sweep.weights<T>(), sweep.in, sweep.out,
                                                   sweep.boundaries, call.request(sizeof(NinePointSums)));
        });
    });
}

sumac_status sumac_label(sumac_reducer* reducer, const sumac_grid* sites, const sumac_grid* labels,
                         const sumac_label_options* how, const sumac_call_options* options, sumac_future** future) {
    return start_label({__func__, reducer, options, future}, false, sites, labels, or_defaults(how));
}

sumac_status sumac_label_batch(sumac_reducer* reducer, const sumac_grid* sites, const sumac_grid* labels,
                               const sumac_label_options* how, const sumac_call_options* options,
                               sumac_future** future) {
    return start_label({__func__, reducer, options, future}, true, sites, labels, or_defaults(how));
}

sumac_status sumac_cluster_shapes(sumac_reducer* reducer, const sumac_grid* labels, int64_t count,
                                  const sumac_call_options* options, sumac_future** future) {
    return start_shapes({__func__, reducer, options, future}, false, labels, &count);
}

sumac_status sumac_cluster_sums(sumac_reducer* reducer, const sumac_grid* labels, int64_t count,
                                const sumac_grid* field, const sumac_call_options* options, sumac_future** future) {
    return start_sums({__func__, reducer, options, future}, false, labels, &count, field);
}

sumac_status sumac_cluster_shapes_batch(sumac_reducer* reducer, const sumac_grid* labels, const int64_t* counts,
                                        const sumac_call_options* options, sumac_future** future) {
    return start_shapes({__func__, reducer, options, future}, true, labels, counts);
}

sumac_status sumac_cluster_sums_batch(sumac_reducer* reducer, const sumac_grid* labels, const int64_t* counts,
                                      const sumac_grid* field, const sumac_call_options* options,
                                      sumac_future** future) {
    return start_sums({__func__, reducer, options, future}, true, labels, counts, field);
}
