// The checks on a caller's arrays and counts that need no back end.
#include <sumac/detail/base/array_view.hpp>

#include <algorithm>
#include <utility>

#include <sumac/detail/base/formula.hpp>
#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::detail {
namespace {

bool overlap(const VectorView& a, const VectorView& b) {
    const auto starts_within = [](const VectorView& inner, const VectorView& outer) {
        const auto distance =
            reinterpret_cast<std::uintptr_t>(inner.data) - reinterpret_cast<std::uintptr_t>(outer.data);
        return distance < outer.size * outer.element_bytes;
    };
    return a.size > 0 && b.size > 0 && (starts_within(a, b) || starts_within(b, a));
}

}  // namespace

void ArrayView::add_axis(Axis axis) {
    const auto bytes = static_cast<std::int64_t>(origin.element_bytes);
    byte_axes[rank++] = {axis.extent, std::clamp(axis.stride, -INT64_MAX / bytes, INT64_MAX / bytes) * bytes};
}

Axis ArrayView::axis(const char* call, std::size_t k) const {
    const auto bytes = static_cast<std::int64_t>(origin.element_bytes);
    const auto [length, stride] = byte_axes[k];
    if (length > 1 && stride % bytes != 0) {
        throw InvalidArgument{call, text("axis ", k, " of ", origin.name, " has a stride of ", stride,
                                         " bytes, and an element has ", bytes)};
    }
    return {length, stride / bytes};
}

void require_count(const char* call, const char* name, std::int64_t count) {
    constexpr std::int64_t most = std::int64_t{1} << 62U;
    if (count < 0 || count > most)
        throw InvalidArgument{call, text(name, " is ", count, "; it must lie from 0 to 2^62")};
}

void require_within(const char* call, const char* name, std::int64_t figure, std::int64_t least, std::int64_t most) {
    if (figure >= least && figure <= most) return;
    const std::string range = least == most ? text("be ", least) : text("lie from ", least, " to ", most);
    throw InvalidArgument{call, text(name, " is ", figure, "; it must ", range)};
}

void require_apart(const char* call, const VectorView& a, const VectorView& b) {
    if (overlap(a, b)) throw InvalidArgument{call, text(a.name, " overlaps ", b.name)};
}

void require_same_or_apart(const char* call, const VectorView& a, const VectorView& b) {
    if (a.data != b.data && overlap(a, b)) {
        throw InvalidArgument{call,
                              text(a.name, " partly overlaps ", b.name, "; they must be the same vector, or apart")};
    }
}

void require_same_size(const char* call, const VectorView& a, const VectorView& b) {
    if (a.size != b.size) {
        throw InvalidArgument{call, text(a.name, " has ", a.size, " elements and ", b.name, " has ", b.size)};
    }
    if (std::minmax({a.order, b.order}) == std::pair{Order::by_rows, Order::by_columns}) {
        throw InvalidArgument{call,
                              text("one of ", a.name, " and ", b.name, " is stored by rows and the other by columns")};
    }
}

Order order_of_axes(std::span<const Axis> axes) {
    if (std::ranges::any_of(axes, [](Axis axis) { return axis.extent == 0; })) return Order::flat;
    const auto is_dense = [](auto&& fastest_first) {
        std::int64_t stride = 1;
        for (const Axis& axis : fastest_first) {
            if (axis.extent != 1 && axis.stride != stride) return false;
            stride *= axis.extent;
        }
        return true;
    };
    const bool by_columns = is_dense(axes);
    if (is_dense(std::ranges::subrange{axes.rbegin(), axes.rend()})) return by_columns ? Order::flat : Order::by_rows;
    return by_columns ? Order::by_columns : Order::not_contiguous;
}

void require_column(std::int64_t k, std::int64_t width, std::int64_t size) {
    require_within("Resident", "the width", width, 1, INT32_MAX);
    require_within("Resident", "the column", k, 0, width - 1);
    if (size % width != 0) throw InvalidArgument{"Resident", text(size, " numbers are no whole rows of ", width)};
}

void require_by_rows(const char* call, Order order) {
    if (order == Order::flat || order == Order::by_rows) return;
    if (order == Order::not_contiguous) throw InvalidArgument{call, "the elements are not contiguous"};
    throw InvalidArgument{call, text("the matrix is ", order == Order::unknown ? "not known to be" : "not",
                                     " stored row after row; use one that is, or a pointer and a size")};
}

void require_addressable(const char* call, const VectorView& array) {
    const auto refuse = [&](const auto&... cause) { throw InvalidArgument{call, text(array.name, cause...)}; };
    const auto address = reinterpret_cast<std::uintptr_t>(array.data);
    if (array.size < 0) refuse(" has the negative size ", array.size);
    if (array.size == 0) return;
    if (array.order == Order::not_contiguous) refuse(" is not contiguous; copy it, or pass a part that is");
    if (array.data == nullptr) refuse(" is a null pointer with ", array.size, " elements");
    if ((address & (array.alignment - 1)) != 0)
        refuse(" is not aligned to the ", array.alignment, " bytes of its type");
    std::int64_t bytes = 0;
    if (__builtin_mul_overflow(array.size, array.element_bytes, &bytes)) {
        refuse(" has ", array.size, " elements, more than any memory holds");
    }
}

}  // namespace sumac::detail
