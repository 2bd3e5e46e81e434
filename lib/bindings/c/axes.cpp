// The C calls that sum over axes.
#include <sumac/c/axes.h>

#include <optional>
#include <span>

#include <sumac/axes.hpp>

#include "bindings/c/arguments.hpp"

using namespace sumac;
using namespace sumac::c;
using namespace sumac::detail;

namespace {

ArrayView to_view(const char* name, const sumac_array* given) {
    const sumac_array& array = required(name, given);
    if (array.axes < 0 || array.axes > int{ArrayView::most_axes})
        refuse(name, " has ", array.axes, " axes; it must have from 0 to ", ArrayView::most_axes);
    if (array.axes != 0 && (array.extents == nullptr || array.strides == nullptr))
        refuse(name, "'s list of ", array.extents == nullptr ? "extents" : "strides", " is a null pointer");
    require_on_host("", view_of("extents", array.extents, array.axes));
    require_on_host("", view_of("strides", array.strides, array.axes));
    ArrayView view{VectorArgument{name, sumac_vector_of(array.data, 0, array.type)}};
    for (int k = 0; k < array.axes; ++k) view.byte_axes[view.rank++] = {array.extents[k], array.strides[k]};
    return view;
}

FutureHandle start(const Call& call, const ArrayView& x, const ArrayView* y, const sumac_over* given, bool is_mean) {
    const sumac_over& over = required("over", given);
    require_within("", "count", over.count, 0, ArrayView::most_axes);
    require_on_host("", view_of("axes", over.axes, over.count));
    std::optional<ArrayView> mask;
    if (over.mask != nullptr) mask = to_view("the mask", over.mask);
    const Axes axes{std::span{over.axes, static_cast<std::size_t>(over.count)}};
    return entry::sum_over(call, {x, y, mask ? &*mask : nullptr, axes, is_mean, Type{over.result}});
}

}  // namespace

sumac_status sumac_sum_over(sumac_reducer* reducer, const sumac_array* x, const sumac_over* over,
                            const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION([&](const Call& call) { return start(call, to_view("x", x), nullptr, over, false); });
}

sumac_status sumac_mean_over(sumac_reducer* reducer, const sumac_array* x, const sumac_over* over,
                             const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION([&](const Call& call) { return start(call, to_view("x", x), nullptr, over, true); });
}

sumac_status sumac_dot_over(sumac_reducer* reducer, const sumac_array* x, const sumac_array* y, const sumac_over* over,
                            const sumac_call_options* options, sumac_future** future) {
    return SUMAC_REDUCTION([&](const Call& call) {
        const ArrayView other = to_view("y", y);
        return start(call, to_view("x", x), &other, over, false);
    });
}
