// The calls from Python to the entries, other than `fuse`. The package has given each array the layout that it needs.
#include <algorithm>
#include <optional>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>
#include <sumac/clusters.hpp>
#include <sumac/slices.hpp>

#include "base/types.hpp"
#include "bindings/python/caller.hpp"

namespace sumac::python {
namespace {

using namespace detail;

/// Whether the calls on vectors can take the two, which are faster than those over axes.
bool are_like_vectors(const Array& x, const Array& y) {
    const auto same_axis = [](Axis a, Axis b) { return a.extent == b.extent && a.stride == b.stride; };
    const auto axes = [](const Array& array) { return std::span{array.erased.byte_axes}.first(array.erased.rank); };
    return x.storage == Storage::native && y.storage == Storage::native && scalar_types.contains(x.element->type) &&
           x.element == y.element && x.is_dense(true) && std::ranges::equal(axes(x), axes(y), same_axis);
}

bool holds_integers(const Array& array) {
    return integer_types.contains(array.element->type);
}

/// With no `axes`, they are all of them.
Axes axes_of(const Array& x, const std::optional<std::vector<int>>& axes) {
    return axes ? Axes{*axes} : Axes{std::views::iota(std::size_t{0}, x.erased.rank)};
}

Future sum_over(Caller& caller, std::string_view name, const Array& x, const Array* y, const Array* mask,
                const std::optional<std::vector<int>>& axes, bool is_mean, bool conjugates, std::string_view result,
                const Array* into) {
    const Type type = element_type(result).type;
    return caller.start(name, {&x, y, mask}, into, [&](const Call& call) {
        const bool is_total = (!axes || axes->size() == x.erased.rank) && !is_mean && mask == nullptr;
        // Ranks must take the same entry, whatever their layouts.
        if (is_total && !caller.is_global() && double_types.contains(type) && are_like_vectors(x, y ? *y : x)) {
            if (y == nullptr) return entry::sum(call, x.vector("a"));
            using entry::DotKind;
            return entry::dot(call, conjugates ? DotKind::conjugated : DotKind::unconjugated, x.vector("a"),
                              y->vector("b"));
        }
        const ArrayView left = x.view("a");
        const std::optional right = y != nullptr ? std::optional{y->view("b")} : std::nullopt;
        const std::optional where = mask != nullptr ? std::optional{mask->view("where")} : std::nullopt;
        return entry::sum_over(call, {left, right ? &*right : nullptr, where ? &*where : nullptr, axes_of(x, axes),
                                      is_mean, type, x.storage, y != nullptr ? y->storage : Storage::native, conjugates,
                                      y != nullptr && holds_integers(x) != holds_integers(*y)});
    });
}

/// The `vdot` of `x` with itself over `axes`, in double precision, after the `scaling` of `OverAxes`.
Future squares(Caller& caller, std::string_view name, const Array& x, const std::optional<std::vector<int>>& axes,
               std::int8_t scaling) {
    const Type type = x.element->type;
    const std::string_view result = storable_complex_types.contains(type) ? "complex128" : "float64";
    // The squares of such integers could overflow their total.
    const bool rounds = type == Type::int64 || type == Type::uint64;
    if (!rounds && scaling == 0) return sum_over(caller, name, x, &x, nullptr, axes, false, true, result, nullptr);
    return caller.start(name, {&x}, nullptr, [&](const Call& call) {
        const ArrayView view = x.view("x");
        return entry::sum_over(call, {view, &view, nullptr, axes_of(x, axes), false, element_type(result).type,
                                      x.storage, x.storage, true, rounds, scaling});
    });
}

/// The sum of a NumPy array of native doubles. A short one takes less time than the package's own steps would.
double total(Caller& caller, const nb::object& doubles) {
    const Array x = from_buffer(doubles, {}, doubles, "float64", false);
    return sum_over(caller, "sum", x, nullptr, nullptr, {}, false, true, "float64", nullptr).first<double>();
}

Future unrounded_sum(Caller& caller, const Array& x) {
    return caller.start("ExactSum.add", {&x}, nullptr, [&](Call call) {
        call.unrounded = true;
        return entry::sum(call, x.vector("the array"));
    });
}

Future norm(Caller& caller, const Array& x, const Array* into) {
    return caller.start("norm", {&x}, into, [&](const Call& call) { return entry::norm(call, x.vector("x")); });
}

Future keyed_sums(Caller& caller, const Array& weights, const Array& keys, std::int64_t count, const Array* into) {
    return caller.start("bincount", {&keys, &weights}, into, [&](const Call& call) {
        return entry::keyed_sums(call, weights.vector("weights"), keys.vector("x"), count);
    });
}

/// Each of `arrays` is a vector, or a matrix whose rows are vectors.
ListView list_of(const char* call, const char* name, const std::vector<const Array*>& arrays) {
    ListView list{name, arrays.front()->element->type};
    for (const Array* const array : arrays) {
        const ArrayView& view = array->erased;
        const Axis rows = view.rank == 2 ? view.byte_axes[0] : Axis{1, 0};
        require_list_length(call, name, list.count() + rows.extent);
        VectorView row = array->vector(name);
        row.size = view.extent(view.rank - 1);
        for (std::int64_t i = 0; i < rows.extent; ++i) {
            row.data = static_cast<const std::byte*>(view.origin.data) + (i * rows.stride);
            list.vectors.push_back(row);
        }
    }
    return list;
}

/// With no `ys`, it is `gram`.
Future block_dot(Caller& caller, const std::vector<const Array*>& xs, const std::vector<const Array*>& ys,
                 const Array* into) {
    std::vector arrays = xs;
    arrays.insert(arrays.end(), ys.begin(), ys.end());
    return caller.start(ys.empty() ? "gram" : "block_dot", arrays, into, [&](const Call& call) {
        const ListView left = list_of(call.name, "xs", xs);
        if (ys.empty()) return entry::block_dot(call, left, nullptr);
        const ListView right = list_of(call.name, "ys", ys);
        return entry::block_dot(call, left, &right);
    });
}

/// With no `structure`, it joins faces.
Future label(Caller& caller, const Array& sites, const Array& labels, const std::optional<nb::bytes>& structure) {
    const void* const cells = structure ? structure->data() : nullptr;
    return caller.start("label", {&sites, &labels}, nullptr, [&](const Call& call) {
        return entry::label(call, {sites.view("input"), labels.view("output"), false, {}, cells});
    });
}

/// The clusters' shapes, or with a `field` its sums over them, or their centroids if it `weighs`.
Future measure(Caller& caller, std::string_view name, const Array& labels, std::int64_t count, const Array* field,
               bool weighs) {
    return caller.start(name, {&labels, field}, nullptr, [&](const Call& call) {
        const ArrayView numbers = labels.view("labels");
        const Labeled labeled{numbers, false, view_of("count", &count, 1)};
        if (field == nullptr) return entry::cluster_shapes(call, labeled);
        return (weighs ? entry::cluster_centroids : entry::cluster_sums)(call, labeled, field->view("input"));
    });
}

}  // namespace

void bind_calls(nb::class_<Caller>& caller) {
    const auto given = nb::arg();
    const auto optional = nb::arg().none();
    caller.def("sum_over", sum_over, given, given, optional, optional, optional, given, given, given, optional)
        .def("squares", squares, given, given, optional, given)
        .def("total", total)
        .def("unrounded_sum", unrounded_sum)
        .def("norm", norm, given, optional)
        .def("keyed_sums", keyed_sums, given, given, given, optional)
        .def("block_dot", block_dot, given, given, optional)
        .def("label", label, given, given, optional)
        .def("measure", measure, given, given, given, optional, given);
}

}  // namespace sumac::python
