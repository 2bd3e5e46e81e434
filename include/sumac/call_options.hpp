// The optional last arguments of a compiled call, and the type of future that they make it return.
#pragma once

#include <concepts>
#include <type_traits>

#include <sumac/accuracy.hpp>
#include <sumac/detail/ops/double_double.hpp>
#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/future.hpp>
#include <sumac/range.hpp>
#include <sumac/reducer.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

template <Accuracy A>
struct Unrounded {
    static_assert(A != Accuracy::double_precision, "sumac: a double_precision sum keeps no unrounded value");
};

/// In place of an `Accuracy`: accumulates in `A` and returns a `DoubleDouble` or an `ExactSum`, or the `Parts` of two.
template <Accuracy A>
inline constexpr Unrounded<A> unrounded{};  // NOLINT(modernize-avoid-c-style-cast)

namespace detail {

template <class Option>
inline constexpr bool is_into = false;

template <class T>
inline constexpr bool is_into<Into<T>> = true;

template <class Option>
inline constexpr bool is_unrounded = false;

template <Accuracy A>
inline constexpr bool is_unrounded<Unrounded<A>> = true;

template <class Option>
inline constexpr bool is_accuracy = std::same_as<Option, Accuracy> || is_unrounded<Option>;

}  // namespace detail

/// An `Accuracy`, `unrounded<A>` or an `Into`. A compiled call takes one of the first two, an `Into`, both or neither.
template <class Option>
concept CallOption = detail::is_accuracy<Option> || detail::is_into<Option>;

namespace detail {

/// The options of a compiled call, as run-time values.
struct Request {
    Accuracy accuracy;
    bool unrounded = false;
    Destination destination{};

    void take(Accuracy chosen) { accuracy = chosen; }

    template <Accuracy A>
    void take(Unrounded<A> /*option*/) {
        accuracy = A;
        unrounded = true;
    }

    template <class T>
    void take(Into<T> into) {
        destination = Destination{into};
    }
};

/// Runs `compiled(request)`, whose results are each an `Element`, and returns the future that `options` ask for.
template <class Element, class Result, Backend B, class Compiled, class... Options>
auto call_decoded(const Reducer<B>& reducer, Decode<Result> decode, const Compiled& compiled, Options... options) {
    constexpr int accuracies = (0 + ... + int{is_accuracy<Options>});
    constexpr int destinations = (0 + ... + int{is_into<Options>});
    static_assert(accuracies <= 1 && destinations <= 1, "sumac: a call takes at most one accuracy and one Into");
    static_assert(accuracies == 0 || !Integer<Element>, "sumac: an integer sum takes no floating-point accuracy");
    static_assert(((!is_into<Options> || std::same_as<Options, Into<Element>>) && ...),
                  "sumac: Into must point to the type of the call's result");

    Request request{reducer.options().accuracy};
    (request.take(options), ...);
    if constexpr (destinations == 0) {
        return Future<Result>{compiled(request), decode};
    } else {
        return Future<void>{compiled(request)};
    }
}

template <class... Options>
consteval bool require_rounded() {
    static_assert(!(is_unrounded<Options> || ...),
                  "sumac: only sum, norm_squared and the dots of two vectors take unrounded");
    return true;
}

/// The same for one `Result`.
template <class Result, Backend B, class Compiled, class... Options>
auto call_rounded(const Reducer<B>& reducer, const Compiled& compiled, Options... options) {
    static_assert(require_rounded<Options...>());
    return call_decoded<Result>(reducer, Decode<Result>{}, compiled, options...);
}

/// The same for one sum, which is a `Rounded` unless `options` ask for it unrounded.
template <class Rounded, Backend B, class Compiled, class... Options>
auto call_compiled(const Reducer<B>& reducer, const Compiled& compiled, Options... options) {
    using Part = std::conditional_t<(std::same_as<Options, Unrounded<Accuracy::exact>> || ...), ExactSum, DoubleDouble>;
    using Whole = std::conditional_t<Complex<Rounded>, Parts<Part>, Part>;
    using Result = std::conditional_t<(is_unrounded<Options> || ...) && !Integer<Rounded>, Whole, Rounded>;
    return call_decoded<Result>(reducer, Decode<Result>{}, compiled, options...);
}

}  // namespace detail
}  // namespace sumac
