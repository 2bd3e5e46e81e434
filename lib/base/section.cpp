// Counts, simplifies and compares sections.
#include "base/section.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <span>

#include <sumac/error.hpp>

#include "base/grid.hpp"
#include "base/text.hpp"
#include "base/types.hpp"

namespace sumac::detail {
namespace {

bool is_empty(const ArrayView& array) {
    return std::ranges::find(axes_of(array), 0, &Axis::extent) != axes_of(array).end();
}

/// The offsets that some axes add up to, whatever their order and direction.
class OffsetSet {
public:
    /// Returns the lowest address of an element.
    std::int64_t add_axes_of(const ArrayView& array) {
        auto lowest = reinterpret_cast<std::intptr_t>(array.origin.data);
        for (const auto [extent, stride] : axes_of(array)) {
            if (extent == 1) continue;
            if (stride < 0) lowest += (extent - 1) * stride;
            axes_[count_++] = {extent, std::abs(stride)};
        }
        std::ranges::sort(std::span{axes_}.first(count_), std::greater{}, &Axis::stride);
        return lowest;
    }

    /// The greatest offset of the axes from number `first` on.
    [[nodiscard]] std::int64_t reach(std::size_t first = 0) const {
        std::int64_t bytes = 0;
        for (const Axis& axis : axes_from(first)) bytes += (axis.extent - 1) * axis.stride;
        return bytes;
    }

    /// Whether each axis steps over all that the finer ones reach.
    [[nodiscard]] bool is_nested(std::int64_t element_bytes) const {
        for (std::size_t k = 0; k < count_; ++k) {
            if (axes_[k].stride < reach(k + 1) + element_bytes) return false;
        }
        return true;
    }

    /// Whether the axes from number `first` on can add up to an offset from `least` to `most`.
    // NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than there are axes.
    bool may_meet(std::int64_t least, std::int64_t most, std::size_t first = 0) {
        if (most < 0 || least > reach(first)) return false;
        if (least <= 0 || --tries_left_ < 0) return true;
        std::int64_t unit = 0;
        for (const Axis& axis : axes_from(first)) unit = std::gcd(unit, axis.stride);
        if (most / unit * unit < least) return false;

        // Axes with one stride count as one.
        const std::int64_t stride = axes_[first].stride;
        std::int64_t last = 0;
        for (; first < count_ && axes_[first].stride == stride; ++first) last += axes_[first].extent - 1;
        const std::int64_t rest = reach(first);
        for (std::int64_t i = std::min(last, most / stride); i >= 0 && (i * stride) + rest >= least; --i) {
            if (may_meet(least - (i * stride), most - (i * stride), first)) return true;
        }
        return false;
    }

private:
    [[nodiscard]] std::span<const Axis> axes_from(std::size_t first) const {
        return std::span{axes_}.first(count_).subspan(first);
    }

    std::array<Axis, 2 * ArrayView::most_axes> axes_{};
    std::size_t count_ = 0;
    int tries_left_ = 1 << 20;
};

}  // namespace

std::int64_t count_elements(const char* call, const ArrayView& section) {
    return require_sites(call, section, INT64_MAX, std::int64_t{1} << 53);
}

bool is_dense(const ArrayView& section) {
    auto next = static_cast<std::int64_t>(section.origin.element_bytes);
    for (std::size_t k = section.rank; k-- > 0; next *= section.extent(k)) {
        if (section.extent(k) != 1 && section.byte_axes[k].stride != next) return is_empty(section);
    }
    return true;
}

ArrayView merge_axes(const ArrayView& section) {
    ArrayView merged{section.origin};
    for (const Axis& axis : axes_of(section)) {
        if (axis.extent == 1) continue;
        const Axis outer = merged.rank == 0 ? Axis{} : merged.byte_axes[merged.rank - 1];
        const bool continues = merged.rank != 0 && outer.stride == axis.stride * axis.extent;
        if (!continues) ++merged.rank;
        merged.byte_axes[merged.rank - 1] = {continues ? outer.extent * axis.extent : axis.extent, axis.stride};
    }
    return merged;
}

ArrayView slice_of(const ArrayView& array, std::int64_t index) {
    ArrayView slice{array.origin, array.rank - 1};
    std::ranges::copy(axes_of(array).subspan(1), slice.byte_axes.begin());
    if (!is_empty(array))
        slice.origin.data = static_cast<const std::byte*>(array.origin.data) + (index * array.byte_axes[0].stride);
    return slice;
}

ArrayView parts_of(const ArrayView& array, ArrayView* mask) {
    ArrayView parts = array;
    if (!storable_complex_types.contains(array.origin.type)) return parts;
    const auto bytes = static_cast<std::int64_t>(array.origin.element_bytes);
    parts.origin.type = part_type(array.origin.type);
    parts.origin.element_bytes /= 2;
    // The axis goes last only if it continues the rows, which would otherwise have two numbers each.
    const bool goes_last = mask == nullptr && array.rank != 0 && axes_of(array).back().stride == bytes;
    const auto add = [goes_last](ArrayView& view, std::int64_t stride) {
        view.byte_axes.at(view.rank++) = {2, stride};
        const std::span axes = std::span{view.byte_axes}.first(view.rank);
        if (!goes_last) std::ranges::rotate(axes, axes.end() - 1);
    };
    add(parts, bytes / 2);
    if (mask != nullptr) add(*mask, 0);
    return parts;
}

bool is_same_section(const ArrayView& a, const ArrayView& b) {
    const auto is_same = [](Axis p, Axis q) { return p.extent == q.extent && p.stride == q.stride; };
    return a.origin.data == b.origin.data && a.origin.type == b.origin.type &&
           std::ranges::equal(axes_of(merge_axes(a)), axes_of(merge_axes(b)), is_same);
}

bool may_overlap(const ArrayView& a, const ArrayView& b) {
    if (is_empty(a) || is_empty(b)) return false;
    // Count up from the lowest element of a, and down from the highest of b, until the two meet.
    OffsetSet offsets;
    const std::int64_t lowest = offsets.add_axes_of(a);
    const std::int64_t own = offsets.reach();
    const std::int64_t other = offsets.add_axes_of(b);
    const std::int64_t gap = other + (offsets.reach() - own) - lowest;
    return offsets.may_meet(gap - static_cast<std::int64_t>(a.origin.element_bytes) + 1,
                            gap + static_cast<std::int64_t>(b.origin.element_bytes) - 1);
}

void require_apart(const char* call, const ArrayView& a, const ArrayView& b) {
    if (may_overlap(a, b)) throw InvalidArgument{call, text(a.origin.name, " overlaps ", b.origin.name)};
}

void require_distinct_elements(const char* call, const ArrayView& written) {
    if (is_dense(written)) return;
    OffsetSet offsets;
    offsets.add_axes_of(written);
    if (!offsets.is_nested(static_cast<std::int64_t>(written.origin.element_bytes)))
        throw InvalidArgument{call, text("the axes of ", written.origin.name, " overlap")};
}

}  // namespace sumac::detail
