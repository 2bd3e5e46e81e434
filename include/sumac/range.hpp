// The contiguous ranges that calls accept, and the ranges that receive results.
#pragma once

#include <cstdint>
#include <ranges>
#include <type_traits>

#include <sumac/detail/base/array_view.hpp>
#include <sumac/detail/base/matrix_traits.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// Any contiguous range that knows its size: a `Buffer`, a span, a vector or an array.
template <class R>
concept Range = std::ranges::contiguous_range<const R> && std::ranges::sized_range<const R>;

template <class R>
using ElementOf = std::ranges::range_value_t<R>;

/// A range whose elements can be written.
template <class R>
concept WritableRange =
    Range<std::remove_reference_t<R>> && !std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<R>>>;

/// Sends a call's results to the caller's memory on the back end, for later work on the same stream to read.
/// The call then returns a `Future<void>`, which reports completion and errors.
template <class T>
struct Into {
    T* data;
    std::int64_t size;

    explicit Into(T* pointer, std::int64_t count = 1) : data{pointer}, size{count} {}

    template <std::ranges::contiguous_range R>
        requires std::ranges::borrowed_range<R>
    explicit Into(R&& range) : Into{std::ranges::data(range), std::ranges::ssize(range)} {
        detail::require_by_rows("Into", detail::order_of(range));
    }
};

template <std::ranges::contiguous_range R>
Into(R&&) -> Into<std::ranges::range_value_t<R>>;

namespace detail {

/// A pointer and a size as a range. Unlike a span, it may hold a size that the checks will refuse.
template <class T>
struct PointerRange : std::ranges::view_base {
    T* first;
    std::int64_t count;

    PointerRange(T* pointer, std::int64_t n) : first{pointer}, count{n} {}

    [[nodiscard]] T* data() const { return first; }
    [[nodiscard]] std::int64_t size() const { return count; }
    [[nodiscard]] T* begin() const { return first; }
    [[nodiscard]] T* end() const { return first + count; }
};

template <Range R>
VectorView view_of(const char* name, const R& range) {
    VectorView erased = view_of(name, std::ranges::data(range), std::ranges::ssize(range));
    erased.order = order_of(range);
    return erased;
}

template <class T>
VectorView view_of(Into<T> into) {
    return view_of("the destination", into.data, into.size);
}

}  // namespace detail
}  // namespace sumac

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<sumac::detail::PointerRange<T>> = true;
