// The contiguous ranges that calls accept, and the ranges that receive results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>

#include <sumac/detail/base/matrix_traits.hpp>
#include <sumac/detail/ops/record.hpp>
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

/// An array of the caller's with its type erased, so that the checks on it are compiled once.
struct VectorView {
    const char* name;
    const void* data;
    std::int64_t size;
    std::size_t element_bytes;
    std::size_t alignment;
    Order order = Order::flat;
};

template <class T>
VectorView view_of(const char* name, const T* data, std::int64_t size) {
    return {name, data, size, sizeof(T), alignof(T)};
}

template <Range R>
VectorView view_of(const char* name, const R& range) {
    VectorView erased = view_of(name, std::ranges::data(range), std::ranges::ssize(range));
    erased.order = order_of(range);
    return erased;
}

/// Each of these throws `InvalidArgument` unless the condition in its name holds.
void require_count(const char* call, const char* name, std::int64_t count);
void require_within(const char* call, const char* name, std::int64_t figure, std::int64_t least, std::int64_t most);
void require_apart(const char* call, const VectorView& a, const VectorView& b);
void require_same_or_apart(const char* call, const VectorView& a, const VectorView& b);
void require_same_size(const char* call, const VectorView& a, const VectorView& b);
void require_room_for_results(const char* call, const VectorView& destination, std::int64_t count);
void require_addressable(const char* call, const VectorView& array);

/// Where an engine sends its results: to the future if `array` is empty, else to the caller's memory.
struct Destination {
    std::optional<VectorView> array;
    bool takes_records = false;  // the future gets those, and `array` is only checked
    bool is_checked = false;     // for the whole call, of which an engine may deliver only a part

    Destination() = default;

    template <class T>
    explicit Destination(Into<T> into) : array{view_of("the destination", into.data, into.size)} {}

    /// For a call that delivers some results while it still reads `input`.
    void require_apart_from(const char* call, const VectorView& input) const {
        if (array) require_apart(call, *array, input);
    }

    /// The checked room for `count` sums of `T`, as an array of their real parts.
    template <class T, class Context>
    Destination in_parts(const Context& context, const char* call, std::int64_t count) const {
        if (!array) return *this;
        address(context, call, count);
        Destination parts = *this;
        parts.array = view_of(array->name, static_cast<double*>(data()), count * parts_in<T>);
        parts.is_checked = true;
        return parts;
    }

    [[nodiscard]] void* data() const { return array ? const_cast<void*>(array->data) : nullptr; }

    /// The destination of one rank's part of a global call.
    [[nodiscard]] Destination writes_records() const {
        Destination part = *this;
        part.takes_records = true;
        return part;
    }

    /// The size of each record that it takes, or 0 if it takes results.
    template <class Op>
    [[nodiscard]] std::size_t record_bytes() const {
        return takes_records ? record_of<Op>().bytes() : 0;
    }

    /// The checked address of room for `count` results, or null for the future.
    template <class Context>
    void* address(const Context& context, const char* call, std::int64_t count) const {
        if (!array) return nullptr;
        if (!is_checked) {
            require_room_for_results(call, *array, count);
            context.require_accessible(call, *array);
        }
        return takes_records ? nullptr : data();
    }
};

}  // namespace detail
}  // namespace sumac

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<sumac::detail::PointerRange<T>> = true;
