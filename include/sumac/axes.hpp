// Sums, means and dots over any axes of an array with any strides.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <type_traits>
#include <vector>

#include <sumac/call_options.hpp>
#include <sumac/grid.hpp>

namespace sumac {
namespace detail {

/// An element of a list in braces, which may so mix integers of any types.
struct AnyInteger {
    std::int64_t value;

    template <std::convertible_to<std::int64_t> Number>
        requires(!std::floating_point<Number>)
    AnyInteger(Number number) : value{static_cast<std::int64_t>(number)} {}  // NOLINT(google-explicit-constructor)

    explicit operator std::int64_t() const { return value; }
};

template <class R>
concept IntegerList = std::ranges::sized_range<R> && (Integer<std::ranges::range_value_t<R>> ||
                                                      std::is_same_v<std::ranges::range_value_t<R>, AnyInteger>);

}  // namespace detail

/// The axes to sum over, which count from 0 and may come in any order. The call refuses one that its arrays do not
/// have, or that is named twice.
class Axes {
public:
    Axes() = default;
    Axes(std::initializer_list<detail::AnyInteger> axes) { add_each(axes); }

    template <std::ranges::input_range R>
        requires Integer<std::ranges::range_value_t<R>>
    explicit Axes(const R& axes) {
        add_each(axes);
    }

    /// Bit k is set for axis k. Throws `InvalidArgument` unless they suit an array of `rank` axes.
    [[nodiscard]] std::uint64_t bits(const char* call, std::size_t rank) const;

private:
    template <class R>
    void add_each(const R& axes) {
        for (const auto axis : axes) add(static_cast<std::int64_t>(axis));
    }

    void add(std::int64_t axis) noexcept;

    std::uint64_t bits_ = 0;
    std::optional<std::int64_t> bad_;  // the first that is repeated, or that no array has
};

/// A view with up to 64 axes, whose number may be known only at run time. Its strides count elements, and may be
/// negative or zero. `data` points to the element whose indices are all 0.
template <class T>
class Strided {
public:
    using value_type = std::remove_cv_t<T>;  // NOLINT(readability-identifier-naming)

    /// It copies the two lists. Throws `InvalidArgument` unless they have one length, of at most 64.
    template <detail::IntegerList Extents = std::initializer_list<detail::AnyInteger>,
              detail::IntegerList Strides = std::initializer_list<detail::AnyInteger>>
    Strided(T* data, const Extents& extents, const Strides& strides) : view_{detail::view_of("", data, 0)} {
        const std::int64_t rank = std::ranges::ssize(extents);
        detail::require_within("Strided", "the number of extents", rank, 0, detail::ArrayView::most_axes);
        detail::require_within("Strided", "the number of strides", std::ranges::ssize(strides), rank, rank);
        auto stride = std::ranges::begin(strides);
        for (const auto extent : extents)
            view_.add_axis({static_cast<std::int64_t>(extent), static_cast<std::int64_t>(*stride++)});
    }

    [[nodiscard]] detail::ArrayView erased(const char* name) const {
        detail::ArrayView view = view_;
        view.origin.name = name;
        return view;
    }

private:
    detail::ArrayView view_;
};

namespace detail {

template <class A>
inline constexpr bool is_strided = false;

template <class T>
inline constexpr bool is_strided<Strided<T>> = true;

template <class T>
ArrayView view_of(const char* name, const Strided<T>& array) {
    return array.erased(name);
}

template <class A>
using ValueIn = StoredAs<typename A::value_type>;

}  // namespace detail

/// A `Grid` or a `Strided`, of a `Storable` type or of integers, which include `bool`.
template <class A>
concept StridedArray =
    (Grid<A> || detail::is_strided<A>) && (Storable<detail::ValueIn<A>> || Integer<detail::ValueIn<A>>);

/// An option that leaves out each element at which `mask` is 0, even a NaN.
class Where {
public:
    template <StridedArray Mask>
    explicit Where(const Mask& mask) : view_{detail::view_of("the mask", mask)} {
        static_assert(Integer<detail::ValueIn<Mask>>, "sumac: a mask holds bool or integers");
    }

    [[nodiscard]] const detail::ArrayView& erased() const { return view_; }

private:
    detail::ArrayView view_;
};

template <Storable T>
struct RoundedTo {};

/// An option that gives the host results of another floating-point type. An `Into` chooses that by its own type.
template <Storable T>
inline constexpr RoundedTo<T> rounded_to{};  // NOLINT(modernize-avoid-c-style-cast)

namespace detail {

/// How an array's bytes stand for its elements. NumPy has them all, and C++ only the first.
enum class Storage : std::uint8_t {
    native,
    unaligned,  // this and the next need the CPU
    swapped,    // in the other byte order, and perhaps unaligned too
    boolean,    // any byte but 0 is 1
};

/// A call over axes, with its types erased.
struct OverAxes {
    const ArrayView& x;
    const ArrayView* y;  // null unless it is a dot
    const ArrayView* mask;
    Axes axes;
    bool is_mean;
    Type result;  // `Type::other` for the usual one
    Storage x_storage = Storage::native;
    Storage y_storage = Storage::native;
    bool conjugates = true;        // x, in a dot
    bool rounds_integers = false;  // to doubles, in a dot, which can then take any two types
    std::int8_t scaling = 0;       // -1, 0 or 1: a dot first multiplies its floats by 2^-600, 1 or 2^600
};

namespace entry {

FutureHandle sum_over(const Call& call, const OverAxes& over);

}  // namespace entry

/// The type of results that the first of `Options` to name one names, or else `Usual`.
template <class Usual, class... Options>
struct ChosenResult : std::type_identity<Usual> {};

template <class Usual, class Option, class... Others>
struct ChosenResult<Usual, Option, Others...> : ChosenResult<Usual, Others...> {};

template <class Usual, class T, class... Others>
struct ChosenResult<Usual, RoundedTo<T>, Others...> : std::type_identity<T> {};

template <class Usual, class T, bool AlsoToHost, class... Others>
struct ChosenResult<Usual, Into<T, AlsoToHost>, Others...> : std::type_identity<T> {};

template <class Option>
inline constexpr bool is_rounded_to = false;

template <class T>
inline constexpr bool is_rounded_to<RoundedTo<T>> = true;

template <class Usual, class X, class Y, class... Options>
auto call_over_axes(const AnyReducer& reducer, const char* name, const X& x, [[maybe_unused]] const Y& y,
                    const Axes& axes, bool is_mean, const Options&... options) {
    using Result = typename ChosenResult<Usual, Options...>::type;
    static_assert((0 + ... + int{is_accuracy<Options>}) <= 1 && (0 + ... + int{std::same_as<Options, Where>}) <= 1 &&
                      (0 + ... + int{is_into<Options> || is_rounded_to<Options>}) <= 1,
                  "sumac: a call over axes takes at most one accuracy, one Where, and one Into or rounded_to");
    static_assert(Storable<StoredAs<Result>> ? parts_in<StoredAs<Result>> == parts_in<Usual>
                                             : Integer<Usual> && type_of<Result>() == type_of<Usual>(),
                  "sumac: results are floating-point, and complex just if the terms are; or the Wide of integer terms");
    TypedCall<std::conditional_t<(stays_on_backend<Options> || ...), void, std::vector<Result>>> typed{
        reducer.call(name)};
    const ArrayView* mask = nullptr;
    [[maybe_unused]] const auto take = [&]<class Option>(const Option& option) {
        if constexpr (std::same_as<Option, Where>) {
            mask = &option.erased();
        } else if constexpr (!is_rounded_to<Option>) {
            take_option(typed.call, option);
        }
    };
    (take(options), ...);
    const auto start = [&](const ArrayView* other) {
        return typed(entry::sum_over,
                     OverAxes{view_of("x", x), other, mask, axes, is_mean, type_of<StoredAs<Result>>()});
    };
    if constexpr (std::is_null_pointer_v<Y>) {
        return start(nullptr);
    } else {
        const ArrayView other = view_of("y", y);
        return start(&other);
    }
}

/// An integer dot is signed if either factor is.
template <class X, class Y>
using DotOverResult = std::conditional_t<Integer<X>, Wide<std::conditional_t<std::is_signed_v<X>, X, Y>>, SumOf<X, Y>>;

}  // namespace detail

/// An `Accuracy`, a `Where`, an `Into` or `rounded_to<T>`.
template <class Option>
concept AxesOption = std::same_as<Option, Accuracy> || std::same_as<Option, Where> || detail::is_into<Option> ||
                     detail::is_rounded_to<Option>;

/// Sums `x` over `axes`, as a `Future<std::vector<Wide<T>>>`. There is a result for each index of the other axes, and
/// the last of those runs fastest. A mask has the rank of `x`, and an extent of 1 in either stands for any.
template <Backend B, StridedArray X, AxesOption... Options>
auto sum_over(Reducer<B>& reducer, const X& x, const Axes& axes, const Options&... options) {
    return detail::call_over_axes<Wide<detail::ValueIn<X>>>(reducer, "sum_over", x, nullptr, axes, false, options...);
}

/// The same sums, each divided by its number of terms before it is rounded. A mean of no terms is NaN.
template <Backend B, StridedArray X, AxesOption... Options>
auto mean_over(Reducer<B>& reducer, const X& x, const Axes& axes, const Options&... options) {
    return detail::call_over_axes<detail::SumOf<detail::ValueIn<X>>>(reducer, "mean_over", x, nullptr, axes, true,
                                                                     options...);
}

/// Sums conj(x) y over `axes`. The two may differ in type and strides, and an extent of 1 in either stands for any.
template <Backend B, StridedArray X, StridedArray Y, AxesOption... Options>
auto dot_over(Reducer<B>& reducer, const X& x, const Y& y, const Axes& axes, const Options&... options) {
    using Left = detail::ValueIn<X>;
    using Right = detail::ValueIn<Y>;
    static_assert(Integer<Left> == Integer<Right>, "sumac: x and y are both floating-point, or both integers");
    return detail::call_over_axes<detail::DotOverResult<Left, Right>>(reducer, "dot_over", x, y, axes, false,
                                                                      options...);
}

}  // namespace sumac
