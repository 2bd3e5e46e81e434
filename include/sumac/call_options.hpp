// The optional last arguments of a compiled call, and the type of future that they make it return.
#pragma once

#include <concepts>
#include <type_traits>

#include <sumac/accumulate/double_double.hpp>
#include <sumac/accumulate/exact.hpp>
#include <sumac/accuracy.hpp>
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

/// Runs `compiled(request)`, whose rounded result is a `Rounded`, and gives its ticket the type that `options` ask for.
template <class Rounded, Backend B, class Compiled, class... Options>
auto call_compiled(const Reducer<B>& reducer, const Compiled& compiled, Options... options) {
    using Part = std::conditional_t<(std::same_as<Options, Unrounded<Accuracy::exact>> || ...), ExactSum, DoubleDouble>;
    using Whole = std::conditional_t<Complex<Rounded>, Parts<Part>, Part>;
    using Result = std::conditional_t<(is_unrounded<Options> || ...), Whole, Rounded>;
    constexpr int accuracies = (0 + ... + int{is_accuracy<Options>});
    constexpr int destinations = (0 + ... + int{is_into<Options>});
    static_assert(accuracies <= 1 && destinations <= 1, "sumac: a call takes at most one accuracy and one Into");
    static_assert(accuracies == 0 || !Integer<Rounded>, "sumac: an integer sum takes no floating-point accuracy");
    static_assert(((!is_into<Options> || std::same_as<Options, Into<Result>>) && ...),
                  "sumac: Into must point to the type of the call's result");

    Request request{reducer.options().accuracy};
    (request.take(options), ...);
    return Future<std::conditional_t<destinations == 0, Result, void>>{compiled(request)};
}

}  // namespace detail
}  // namespace sumac
