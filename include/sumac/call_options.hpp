// The optional last arguments of a compiled call, and the type of future that they make it return.
#pragma once

#include <concepts>
#include <type_traits>
#include <vector>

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

template <class T, bool AlsoToHost>
inline constexpr bool is_into<Into<T, AlsoToHost>> = true;

template <class Option>
inline constexpr bool stays_on_backend = false;

template <class T>
inline constexpr bool stays_on_backend<Into<T>> = true;

/// Whether it is no `Into`, or one that can hold an `Element`. Any family's complex double holds another's.
template <class Option, class Element>
inline constexpr bool has_room_for = true;

template <class T, bool AlsoToHost, class Element>
inline constexpr bool has_room_for<Into<T, AlsoToHost>, Element> =
    std::same_as<T, Element> || (Complex<Element> && type_of<StoredAs<T>>() == type_of<Element>());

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

inline void take_option(Call& call, Accuracy accuracy) {
    call.accuracy = accuracy;
}

template <Accuracy A>
void take_option(Call& call, Unrounded<A> /*option*/) {
    call.accuracy = A;
    call.unrounded = true;
}

template <class T, bool AlsoToHost>
void take_option(Call& call, Into<T, AlsoToHost> into) {
    call.into = view_of(into);
}

/// Gives `call` to an entry, and wraps the handle that comes back in a `Future<Result>`.
template <class Result>
struct TypedCall {
    Call call;
    Decode<Result> decode{};
    GlobalScope scope{call};  // which also spans the making of the entry's arguments

    template <class Entry, class... Arguments>
    Future<Result> operator()(Entry& entry, const Arguments&... arguments) const {
        return Future<Result>{entry(call, arguments...), decode};
    }
};

/// A call whose results are each an `Element`. They make up a `Result`, unless `options` keep them on the back end.
template <class Element, bool MayBeUnrounded = false, class Result, class... Options>
auto call_for_many(const AnyReducer& reducer, const char* name, [[maybe_unused]] Decode<Result> decode,
                   Options... options) {
    constexpr int accuracies = (0 + ... + int{is_accuracy<Options>});
    constexpr int destinations = (0 + ... + int{is_into<Options>});
    static_assert(accuracies <= 1 && destinations <= 1, "sumac: a call takes at most one accuracy and one Into");
    static_assert(accuracies == 0 || !Integer<Element>, "sumac: an integer sum takes no floating-point accuracy");
    static_assert(MayBeUnrounded || !(is_unrounded<Options> || ...),
                  "sumac: only sum, norm_squared and the dots of two vectors take unrounded");
    static_assert((has_room_for<Options, Element> && ...), "sumac: Into must point to the type of the call's result");
    Call call = reducer.call(name);
    (take_option(call, options), ...);
    if constexpr (!(stays_on_backend<Options> || ...)) {
        return TypedCall<Result>{call, decode};
    } else {
        return TypedCall<void>{call};
    }
}

/// A call with one `Result`.
template <class Result, class... Options>
auto call_for(const AnyReducer& reducer, const char* name, Options... options) {
    return call_for_many<Result>(reducer, name, Decode<Result>{}, options...);
}

/// A call with one `Element`, or if it is `Batched` with a vector of one for each member.
template <class Element, bool Batched, bool MayBeUnrounded = false, class... Options>
auto call_for_members(const AnyReducer& reducer, const char* name, Options... options) {
    using Result = std::conditional_t<Batched, std::vector<Element>, Element>;
    return call_for_many<Element, MayBeUnrounded>(reducer, name, Decode<Result>{}, options...);
}

/// The same for a sum, which is a `Rounded` unless `options` ask for it unrounded.
template <class Rounded, bool Batched, class... Options>
auto call_for_sum(const AnyReducer& reducer, const char* name, Options... options) {
    using Part = std::conditional_t<(std::same_as<Options, Unrounded<Accuracy::exact>> || ...), ExactSum, DoubleDouble>;
    using Whole = std::conditional_t<Complex<Rounded>, Parts<Part>, Part>;
    using Result = std::conditional_t<(is_unrounded<Options> || ...) && !Integer<Rounded>, Whole, Rounded>;
    return call_for_members<Result, Batched, true>(reducer, name, options...);
}

}  // namespace detail
}  // namespace sumac
