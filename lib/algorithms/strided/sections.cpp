// Checks the sections of a call, and joins their axes.
#include "algorithms/strided/sections.hpp"

#include "base/grid.hpp"
#include "base/section.hpp"
#include "base/types.hpp"

namespace sumac::detail {

Sections::Sections(const char* call, const SectionViews& views)
    : x{source_of(call, &views.x)},
      y{source_of(call, views.y)},
      mask{source_of(call, views.mask)},
      x_is_complex{x.type != views.x.origin.type},
      y_is_complex{views.y != nullptr && y.type != views.y->origin.type} {
    require_rank(call, views.x, 0, most_axes);
    if (views.mask != nullptr) require_type(call, views.mask->origin, integer_types);
    for (const ArrayView* const other : {views.y, views.mask, views.places}) {
        if (other != nullptr) require_same_shape(call, views.x, *other);
    }
    const std::int64_t count = count_elements(call, views.x);
    Loops loops;
    for (std::size_t k = views.x.rank; count != 0 && k-- > 0;) {
        const auto stride = [k](const ArrayView* array) {
            return array == nullptr ? 0 : static_cast<std::uint64_t>(array->byte_axes[k].stride);
        };
        loops.add(
            {views.x.extent(k), {stride(&views.x), stride(views.y), stride(views.mask), stride(views.places)}, true});
    }
    index = {loops, digits, 0};
    index.count = count;
}

void require_readable(const Call& call, const SectionViews& views, const Delivery& delivery) {
    for (const ArrayView* const array : {&views.x, views.y, views.mask}) {
        if (array == nullptr) continue;
        const VectorView memory = spanning_any(call.name, *array);
        call.context.require_readable(call.name, memory);
        delivery.require_apart_from(call.name, memory);
    }
}

}  // namespace sumac::detail
