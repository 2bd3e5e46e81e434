// The procedures that sum a whole array, some of its dimensions, or its values by key.
#include <algorithm>
#include <ranges>

#include <sumac/axes.hpp>
#include <sumac/blas/sums.hpp>

#include "algorithms/sections/entries.hpp"
#include "base/section.hpp"
#include "bindings/c/status.hpp"
#include "bindings/fortran/request.hpp"

namespace sumac::fortran {

using c::refuse;
using namespace detail;

namespace {

Axes all_axes(const ArrayView& array) {
    return Axes{std::views::iota(std::size_t{0}, array.rank)};
}

/// Whether a total goes to the calls on vectors. A global one never does: all ranks must choose alike, and gfortran
/// passes some masks of no elements as absent.
bool takes_vectors(const Request& request, const Argument& mask, std::initializer_list<const Argument*> arrays) {
    const auto suits = [&](const Argument* array) { return array->is(floats) && request.is_vector(*array); };
    return !mask.is_present() && std::ranges::all_of(arrays, suits);
}

FutureHandle sum(Request& request) {
    const Argument array = request.array("array", numbers);
    const Argument mask = request.mask(array.shape());
    request.expect({array.is(integers) ? Type::int64 : wide_type(array.is_complex())});
    if (takes_vectors(request, mask, {&array})) return entry::sum(request.call, request.operand(array));
    return entry::sum_over(request.call,
                           {array.view(), nullptr, mask.view_if_present(), all_axes(array.view()), false, Type::other});
}

FutureHandle dot(Request& request) {
    const Argument x = request.array("x", floats);
    const Argument y = request.array_like(x, "y", floats);
    const Argument mask = request.mask(x.shape());
    const bool conjugates = request.value("conjugate", logicals).integer_or(1) != 0;
    request.expect({wide_type(x.is_complex() || y.is_complex())});
    if (takes_vectors(request, mask, {&x, &y})) {
        return entry::dot(request.call, conjugates ? entry::DotKind::conjugated : entry::DotKind::unconjugated,
                          request.operand(x), request.operand(y));
    }
    OverAxes over{x.view(), &y.view(), mask.view_if_present(), all_axes(x.view()), false, Type::other};
    over.conjugates = conjugates;
    return entry::sum_over(request.call, over);
}

FutureHandle norm_squared(Request& request) {
    const Argument array = request.array("array", floats);
    const Argument mask = request.mask(array.shape());
    request.expect({Type::float64});
    if (takes_vectors(request, mask, {&array})) return entry::norm_squared(request.call, request.operand(array));
    ArrayView where = mask.view();
    ArrayView* const mask_of_parts = mask.is_present() ? &where : nullptr;
    const ArrayView parts = parts_of(array.view(), mask_of_parts);
    return entry::sum_over(request.call, {parts, &parts, mask_of_parts, all_axes(parts), false, Type::other});
}

FutureHandle mean(Request& request) {
    const Argument array = request.array("array", floats);
    const Argument mask = request.mask(array.shape());
    request.expect({wide_type(array.is_complex())});
    return entry::sum_over(request.call,
                           {array.view(), nullptr, mask.view_if_present(), all_axes(array.view()), true, Type::other});
}

/// `y` is null unless it is a dot.
FutureHandle over_dims(Request& request, const Argument& x, const Argument* y, bool is_mean) {
    const Argument dims = request.value("dims", integers);
    const Argument mask = request.mask(x.shape());
    if (dims.rank() > 1) refuse("dims has rank ", dims.rank(), "; it must be a scalar or a list");
    const auto rank = static_cast<std::int64_t>(x.rank());
    std::vector<std::int64_t> axes;
    for (const std::int64_t dim : dims.integer_values()) {
        if (dim < 1 || dim > rank) refuse("dims has ", dim, ", and the rank of ", x.name(), " is ", rank);
        if (std::ranges::count(axes, rank - dim) != 0) refuse("dims has ", dim, " twice");
        axes.push_back(rank - dim);
    }
    Shape kept;
    for (std::int64_t axis = rank; axis-- > 0;) {
        if (std::ranges::count(axes, axis) == 0) kept.push_back(x.view().extent(axis));
    }

    const bool has_floats = x.is(floats) || (y != nullptr && y->is(floats));
    const bool has_integers = x.is(integers) || (y != nullptr && y->is(integers));
    const bool is_complex = x.is_complex() || (y != nullptr && y->is_complex());
    Type type = has_floats || is_mean ? wide_type(is_complex) : Type::int64;
    if (type != Type::int64 && request.result.type() == (is_complex ? Type::complex64 : Type::float32))
        type = request.result.type();
    request.expect({type, kept});
    OverAxes over{x.view(), y != nullptr ? &y->view() : nullptr, mask.view_if_present(), Axes{axes}, is_mean, type};
    over.rounds_integers = has_floats && has_integers;
    return entry::sum_over(request.call, over);
}

template <bool IsMean>
FutureHandle sum_over(Request& request) {
    return over_dims(request, request.array("array", numbers), nullptr, IsMean);
}

FutureHandle dot_over(Request& request) {
    const Argument x = request.array("x", numbers);
    const Argument y = request.array_like(x, "y", numbers);
    return over_dims(request, x, &y, false);
}

FutureHandle keyed_sums(Request& request) {
    const Argument values = request.array("values", floats);
    const Argument keys = request.array_like(values, "keys", integers);
    const Argument mask = request.mask(values.shape());
    const std::int64_t count = request.count();
    request.expect({wide_type(values.is_complex()), {count}});
    return entry::section_keyed_sums(request.call, {values.view(), &keys.view(), mask.view_if_present()}, count);
}

constexpr Procedure procedures[] = {{"sum", sum},
                                    {"dot", dot},
                                    {"norm_squared", norm_squared},
                                    {"mean", mean},
                                    {"sum_over", sum_over<false>},
                                    {"mean_over", sum_over<true>},
                                    {"dot_over", dot_over},
                                    {"keyed_sums", keyed_sums}};

}  // namespace

std::span<const Procedure> sum_procedures() {
    return procedures;
}

}  // namespace sumac::fortran
