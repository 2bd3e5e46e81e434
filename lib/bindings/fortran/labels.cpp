// The procedures that label clusters and measure them. Whatever belongs to an axis is turned into Fortran's order.
#include <algorithm>
#include <array>

#include <sumac/clusters.hpp>
#include <sumac/detail/base/from_bytes.hpp>

#include "bindings/c/arguments.hpp"
#include "bindings/fortran/request.hpp"

namespace sumac::fortran {

using c::refuse;
using namespace detail;

namespace {

/// These two are the module's `sumac_census` and `sumac_cluster`.
struct FortranCensus {
    std::int64_t count;
    std::int64_t set_sites;
    std::int64_t largest;
    std::int64_t sum_size_squared;
    std::array<bool, 4> spans;
    std::array<bool, 4> wraps;
};

struct FortranCluster {
    std::int64_t size;
    std::array<std::int32_t, 4> lower;
    std::array<std::int32_t, 4> upper;
    std::array<double, 4> centroid;
};

Argument take_labels(Request& request) {
    const Argument labels = request.array("labels", integers);
    if (labels.type() != Type::int32) refuse("labels is ", labels.type_name(), "; it must be integer(int32)");
    if (labels.rank() < 1 || labels.rank() > 4) refuse("labels has rank ", labels.rank(), "; it must have from 1 to 4");
    return labels;
}

/// In the library's order of axes.
std::array<bool, 4> take_periodic(Request& request, const Argument& labels) {
    const Shape one_for_each{static_cast<std::int64_t>(labels.rank())};
    Argument periodic = request.value("periodic", logicals);
    periodic.spread_scalar(one_for_each);
    periodic.require_shape(one_for_each);
    const std::vector<std::int64_t> flags = periodic.integer_values();
    std::array<bool, 4> along{};
    std::ranges::transform(flags.rbegin(), flags.rend(), along.begin(), [](std::int64_t flag) { return flag != 0; });
    return along;
}

Results census_results(std::size_t rank) {
    const auto convert = [rank](Bytes bytes) {
        const auto found = from_bytes<Census>(bytes.data());
        FortranCensus census{found.count, found.set_sites, found.largest, found.sum_size_squared, {}, {}};
        for (std::size_t k = 0; k < rank; ++k) {
            census.spans[k] = found.spans[rank - 1 - k] == Answer::yes;
            census.wraps[k] = found.wraps[rank - 1 - k] == Answer::yes;
        }
        return bytes_of<FortranCensus>({census});
    };
    return {Type::other, {}, convert, "sumac_census", sizeof(FortranCensus)};
}

FutureHandle label(Request& request) {
    const Argument sites = request.array("sites", {integers.bits | logicals.bits, "integer or logical"});
    const Argument labels = take_labels(request);
    labels.require_shape_of(sites);
    const auto choice = [&]<class Enum>(const char* name, Enum last) {
        return c::to_enum(name, static_cast<std::int32_t>(request.value(name, integers).integer_or(0)), last);
    };
    LabelOptions<4> how{.join = choice("join", Join::bonds),
                        .connectivity = choice("connectivity", Connectivity::full)};
    if (how.join == Join::bonds && sites.is(logicals))
        refuse("bonds need a bit for each dimension, and sites is logical");
    std::ranges::copy(take_periodic(request, labels), how.periodic.along.begin());
    const Argument structure = request.value("structure", logicals);
    structure.require_shape(Shape(labels.rank(), 3));
    std::vector<std::uint8_t> cells;
    for (const std::int64_t cell : structure.integer_values()) cells.push_back(cell != 0 ? 1 : 0);

    how.sizes = how.percolation = request.result.category() == SUMAC_FORTRAN_DERIVED;
    const auto count = [](Bytes bytes) { return bytes_of<std::int64_t>({from_bytes<Census>(bytes.data()).count}); };
    request.expect(how.sizes ? census_results(labels.rank()) : Results{Type::int64, {}, count});
    return entry::label(request.call,
                        {sites.view(), labels.view(), false, how, cells.empty() ? nullptr : cells.data(), true});
}

template <std::size_t Rank>
std::vector<std::byte> clusters_from(Bytes bytes) {
    std::vector<FortranCluster> clusters(bytes.size() / sizeof(ClusterShape<Rank>));
    for (std::size_t i = 0; i < clusters.size(); ++i) {
        const auto found = from_bytes<ClusterShape<Rank>>(&bytes[i * sizeof(ClusterShape<Rank>)]);
        clusters[i].size = found.size;
        for (std::size_t k = 0; k < Rank; ++k) {
            clusters[i].lower[k] = found.begin[Rank - 1 - k] + 1;
            clusters[i].upper[k] = found.end[Rank - 1 - k];
            clusters[i].centroid[k] = found.centroid[Rank - 1 - k] + 1;
        }
    }
    return bytes_of(clusters);
}

FutureHandle cluster_shapes(Request& request) {
    const Argument labels = take_labels(request);
    const std::array<bool, 4> periodic = take_periodic(request, labels);
    const std::int64_t count = request.count();
    constexpr std::array converters{clusters_from<1>, clusters_from<2>, clusters_from<3>, clusters_from<4>};
    request.expect({Type::other, {count}, converters[labels.rank() - 1], "sumac_cluster", sizeof(FortranCluster)});
    return entry::cluster_shapes(request.call, {labels.view(), false, view_of("count", &count, 1), periodic, true});
}

FutureHandle cluster_sums(Request& request) {
    const Argument labels = take_labels(request);
    const Argument field = request.array_like(labels, "field", numbers);
    const std::int64_t count = request.count();
    request.expect({field.is(integers) ? Type::int64 : wide_type(field.is_complex()), {count}});
    return entry::cluster_sums(request.call, {labels.view(), false, view_of("count", &count, 1), {}, true},
                               field.view());
}

constexpr Procedure procedures[] = {
    {"label", label, true}, {"cluster_shapes", cluster_shapes, true}, {"cluster_sums", cluster_sums, true}};

}  // namespace

std::span<const Procedure> label_procedures() {
    return procedures;
}

}  // namespace sumac::fortran
