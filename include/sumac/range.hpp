// The contiguous ranges that calls accept, and the ranges that receive results.
#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <type_traits>

#include <sumac/adapt.hpp>
#include <sumac/detail/base/array_view.hpp>
#include <sumac/detail/base/matrix_traits.hpp>
#include <sumac/scalar.hpp>

namespace sumac {
namespace detail {

template <class R>
using AdapterOf = Adapt<std::remove_cvref_t<R>>;

template <class R>
concept Adapted = requires(std::remove_reference_t<R>& range) { AdapterOf<R>::elements(range); };

}  // namespace detail

/// Any contiguous range that knows its size, such as a `Buffer`, a span, a vector or an array; or a type with `Adapt`.
template <class R>
concept Range =
    detail::Adapted<const R> || (std::ranges::contiguous_range<const R> && std::ranges::sized_range<const R>);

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

/// The elements of a range, in its own type for them.
template <class R>
auto elements_of(R& range) {
    if constexpr (Adapted<R>) {
        const auto elements = AdapterOf<R>::elements(range);
        return PointerRange{std::ranges::data(elements), std::ranges::ssize(elements)};
    } else {
        return PointerRange{std::ranges::data(range), std::ranges::ssize(range)};
    }
}

/// That type, with its `const`. With clang as its host compiler, nvcc works out a deduction guide's type before its
/// constraints, so this has its own.
template <class R>
    requires Range<std::remove_cvref_t<R>>
using Held = std::remove_pointer_t<decltype(elements_of(std::declval<R&>()).data())>;

template <class R>
struct Elements {};

template <std::ranges::range R>
    requires(!Range<R>)
struct Elements<R> {
    using Type = std::ranges::range_value_t<R>;
};

template <Range R>
struct Elements<R> {
    using Type = StoredAs<Held<const R>>;
};

/// The elements outlive an `R`, which is a reference or a view.
template <class R>
concept Borrowed = std::is_lvalue_reference_v<R> || (Adapted<R> && AdapterOf<R>::is_view) ||
                   (!Adapted<R> && std::ranges::borrowed_range<R>);

template <class R>
concept BorrowedRange = Range<std::remove_cvref_t<R>> && Borrowed<R>;

/// It reads no element, so they may be in device memory.
template <class R>
Order order_of(const R& range) {
    if constexpr (requires { AdapterOf<R>::order(range); }) {
        return AdapterOf<R>::order(range);
    } else if constexpr (Adapted<const R>) {
        return Order::flat;
    } else {
        return order_by_indexing(range);
    }
}

}  // namespace detail

/// The type of a range's elements, or the one that `Adapt` gives for it.
template <class R>
using ElementOf = typename detail::Elements<std::remove_cvref_t<R>>::Type;

/// A range whose elements can be written.
template <class R>
concept WritableRange = Range<std::remove_reference_t<R>> && !std::is_const_v<detail::Held<R>>;

/// Sends a call's results to the caller's memory on the back end, for later work on the same stream to read.
/// The call then returns a `Future<void>`, which reports completion and errors.
template <class T, bool AlsoToHost = false>
struct Into {
    T* data;
    std::int64_t size;

    explicit Into(T* pointer, std::int64_t count = 1) : data{pointer}, size{count} {}

    template <detail::BorrowedRange R>
    explicit Into(R&& range) : Into{detail::elements_of(range).data(), detail::elements_of(range).size()} {
        detail::require_by_rows("Into", detail::order_of(range));
    }

    /// The same, and the call's future has the results as well.
    [[nodiscard]] Into<T, true> and_host() const { return Into<T, true>{data, size}; }
};

template <class R>
    requires Range<std::remove_cvref_t<R>>
Into(R&&) -> Into<std::remove_const_t<detail::Held<R>>>;

namespace detail {

template <Range R>
VectorView view_of(const char* name, const R& range) {
    const auto elements = elements_of(range);
    VectorView erased = view_of(name, elements.data(), elements.size());
    erased.order = order_of(range);
    return erased;
}

template <class T, bool AlsoToHost>
Destination view_of(Into<T, AlsoToHost> into) {
    return {view_of("the destination", into.data, into.size), AlsoToHost};
}

}  // namespace detail
}  // namespace sumac

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<sumac::detail::PointerRange<T>> = true;
