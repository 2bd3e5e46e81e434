// Operations made from operations: tuples, arrays and an initial value.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include <cuda/std/array>

#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/host_device.hpp>
#include <sumac/tuple.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac {
namespace detail {

template <class Terms, std::size_t Count>
concept HasMembers = std::tuple_size<Terms>::value == Count;  // NOLINT(modernize-type-traits): `_v` is no soft error

template <class Terms, std::size_t Count>
SUMAC_HOST_DEVICE constexpr void require_tuple() {
    static_assert(HasMembers<Terms, Count>, "sumac: a term of All is a tuple with one member for each operation");
}

template <class Terms, std::size_t Width>
SUMAC_HOST_DEVICE constexpr void require_array() {
    static_assert(HasMembers<Terms, Width>, "sumac: a term of Array is an array of the same width");
}

}  // namespace detail

/// Several operations in one pass. A term is a tuple with a member for each, and the result is a `Tuple`.
template <Operation... Ops>
struct All {
    static_assert(detail::require_no_epilogue<Ops...>());
    using Value = Tuple<ValueOf<Ops>...>;
    using Result = Tuple<ResultOf<Ops>...>;
    using Indices = std::index_sequence_for<Ops...>;

    Tuple<Ops...> ops{};

    All() = default;
    SUMAC_HOST_DEVICE explicit All(const Ops&... members) : ops{members...} {}

    [[nodiscard]] SUMAC_HOST_DEVICE Value identity() const { return identity(Indices{}); }
    [[nodiscard]] SUMAC_HOST_DEVICE Value join(const Value& a, const Value& b) const { return join(a, b, Indices{}); }
    [[nodiscard]] SUMAC_HOST_DEVICE Result finish(const Value& value) const { return finish(value, Indices{}); }
    [[nodiscard]] SUMAC_HOST_DEVICE bool overflows(const Value& value) const { return overflows(value, Indices{}); }

    template <class Terms>
    SUMAC_HOST_DEVICE void add(Value& value, const Terms& terms) const {
        detail::require_tuple<Terms, sizeof...(Ops)>();
        add(value, terms, Indices{});
    }

private:
    template <std::size_t... Nth>
    [[nodiscard]] SUMAC_HOST_DEVICE Value identity(std::index_sequence<Nth...> /*indices*/) const {
        return Value{get<Nth>(ops).identity()...};
    }

    template <std::size_t... Nth>
    [[nodiscard]] SUMAC_HOST_DEVICE Value join(const Value& a, const Value& b,
                                               std::index_sequence<Nth...> /*indices*/) const {
        return Value(get<Nth>(ops).join(get<Nth>(a), get<Nth>(b))...);
    }

    template <std::size_t... Nth>
    [[nodiscard]] SUMAC_HOST_DEVICE Result finish(const Value& value, std::index_sequence<Nth...> /*indices*/) const {
        return Result{detail::finish(get<Nth>(ops), get<Nth>(value))...};
    }

    template <std::size_t... Nth>
    [[nodiscard]] SUMAC_HOST_DEVICE bool overflows(const Value& value, std::index_sequence<Nth...> /*indices*/) const {
        return (detail::overflows(get<Nth>(ops), get<Nth>(value)) || ...);
    }

    template <class Terms, std::size_t... Nth>
    SUMAC_HOST_DEVICE void add(Value& value, const Terms& terms, std::index_sequence<Nth...> /*indices*/) const {
        (detail::add_term(get<Nth>(ops), get<Nth>(value), get<Nth>(terms)), ...);
    }
};

/// `Width` reductions with one operation. A term and the result are each a `cuda::std::array` of that width.
template <Operation Op, std::size_t Width>
struct Array {
    static_assert(detail::require_no_epilogue<Op>());
    static_assert(Width > 0, "sumac: an Array has at least one element");
    using Value = cuda::std::array<ValueOf<Op>, Width>;
    using Result = cuda::std::array<ResultOf<Op>, Width>;

    Op op{};

    [[nodiscard]] SUMAC_HOST_DEVICE Value identity() const {
        Value value;
        for (std::size_t i = 0; i < Width; ++i) value[i] = op.identity();
        return value;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Value join(Value a, const Value& b) const {
        for (std::size_t i = 0; i < Width; ++i) a[i] = op.join(a[i], b[i]);
        return a;
    }

    template <class Terms>
    SUMAC_HOST_DEVICE void add(Value& value, const Terms& terms) const {
        detail::require_array<Terms, Width>();
        for (std::size_t i = 0; i < Width; ++i) detail::add_term(op, value[i], terms[i]);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Result finish(const Value& value) const {
        Result result;
        for (std::size_t i = 0; i < Width; ++i) result[i] = detail::finish(op, value[i]);
        return result;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool overflows(const Value& value) const {
        bool any = false;
        for (std::size_t i = 0; i < Width; ++i) any |= detail::overflows(op, value[i]);
        return any;
    }
};

/// `width` reductions with one operation, for `reduce` with a functor of an index and a reduction's number.
/// Its width is a run-time value, so it is no part of another operation.
template <Operation Op>
struct DynamicArray {
    static_assert(detail::require_no_epilogue<Op>());
    Op op;
    std::int64_t width;

    template <std::integral Width>
    DynamicArray(const Op& each, Width count) : op{each}, width{static_cast<std::int64_t>(count)} {}
};

/// `op`, with `initial` as one more term of each result. It counts once, however the work is divided.
template <Operation Op, class Term>
struct WithInitial {
    static_assert(detail::require_no_epilogue<Op>());
    using Value = ValueOf<Op>;

    Op op;
    Term initial;

    [[nodiscard]] SUMAC_HOST_DEVICE Value identity() const { return op.identity(); }
    [[nodiscard]] SUMAC_HOST_DEVICE Value join(const Value& a, const Value& b) const { return op.join(a, b); }

    template <class Other>
    SUMAC_HOST_DEVICE void add(Value& value, const Other& term) const {
        detail::add_term(op, value, term);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE ResultOf<Op> finish(Value value) const {
        add(value, initial);
        return detail::finish(op, value);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool overflows(Value value) const {
        add(value, initial);
        return detail::overflows(op, value);
    }
};

template <class Op, class Term>
WithInitial(Op, Term) -> WithInitial<Op, Term>;

namespace detail {

template <class Indices, class... Ops>
struct SplitAll;

template <std::size_t... Nth, class... Ops>
struct SplitAll<std::index_sequence<Nth...>, Ops...> {
    using Op = All<Ops...>;
    static constexpr std::size_t sums = (Split<Ops>::sums + ...);
    using Rest = std::conditional_t<(is_all_exact<Ops> && ...), Nothing, All<RestOf<Ops>...>>;

    SUMAC_HOST_DEVICE static Rest rest([[maybe_unused]] const Op& all) {
        if constexpr (std::is_same_v<Rest, Nothing>) {
            return {};
        } else {
            return Rest{Split<Ops>::rest(get<Nth>(all.ops))...};
        }
    }

    template <class Sink, class Terms>
    SUMAC_HOST_DEVICE static void add(const Op& all, ValueOf<Rest>& value, const Sink& sink, const Terms& terms) {
        require_tuple<Terms, sizeof...(Ops)>();
        (Split<Ops>::add(get<Nth>(all.ops), get<Nth>(value), sink.skip(sums_before(Nth)), get<Nth>(terms)), ...);
    }

    template <class Sink>
    SUMAC_HOST_DEVICE static void merge(const Op& all, ValueOf<Rest>& value, const Sink& sink,
                                        const ValueOf<Op>& whole) {
        (Split<Ops>::merge(get<Nth>(all.ops), get<Nth>(value), sink.skip(sums_before(Nth)), get<Nth>(whole)), ...);
    }

    template <class Sink>
    SUMAC_HOST_DEVICE static void add_initial(const Op& all, ValueOf<Rest>& value, const Sink& sink) {
        (Split<Ops>::add_initial(get<Nth>(all.ops), get<Nth>(value), sink.skip(sums_before(Nth))), ...);
    }

    SUMAC_HOST_DEVICE static void finish_rest(const Op& all, ValueOf<Rest>& value, ResultOf<Op>& result) {
        (Split<Ops>::finish_rest(get<Nth>(all.ops), get<Nth>(value), get<Nth>(result)), ...);
    }

    template <class Fill>
    SUMAC_HOST_DEVICE static void each_sum(ResultOf<Op>& result, Fill& fill) {
        (Split<Ops>::each_sum(get<Nth>(result), fill), ...);
    }

private:
    SUMAC_HOST_DEVICE static constexpr std::size_t sums_before(std::size_t member) {
        return ((Nth < member ? Split<Ops>::sums : 0) + ...);
    }
};

template <class... Ops>
    requires(HasExactSums<Ops> || ...)
struct Split<All<Ops...>> : SplitAll<std::index_sequence_for<Ops...>, Ops...> {};

template <HasExactSums Element, std::size_t Width>
struct Split<Array<Element, Width>> {
    using Op = Array<Element, Width>;
    using Each = Split<Element>;
    static constexpr std::size_t sums = Width * Each::sums;
    using Rest = std::conditional_t<is_all_exact<Element>, Nothing, Array<RestOf<Element>, Width>>;

    SUMAC_HOST_DEVICE static Rest rest(const Op& array) { return Rest{Each::rest(array.op)}; }

    template <class Sink, class Terms>
    SUMAC_HOST_DEVICE static void add(const Op& array, ValueOf<Rest>& value, const Sink& sink, const Terms& terms) {
        require_array<Terms, Width>();
        for (std::size_t i = 0; i < Width; ++i) Each::add(array.op, value[i], sink.skip(i * Each::sums), terms[i]);
    }

    template <class Sink>
    SUMAC_HOST_DEVICE static void merge(const Op& array, ValueOf<Rest>& value, const Sink& sink,
                                        const ValueOf<Op>& whole) {
        for (std::size_t i = 0; i < Width; ++i) Each::merge(array.op, value[i], sink.skip(i * Each::sums), whole[i]);
    }

    template <class Sink>
    SUMAC_HOST_DEVICE static void add_initial(const Op& array, ValueOf<Rest>& value, const Sink& sink) {
        for (std::size_t i = 0; i < Width; ++i) Each::add_initial(array.op, value[i], sink.skip(i * Each::sums));
    }

    SUMAC_HOST_DEVICE static void finish_rest(const Op& array, ValueOf<Rest>& value, ResultOf<Op>& result) {
        for (std::size_t i = 0; i < Width; ++i) Each::finish_rest(array.op, value[i], result[i]);
    }

    template <class Fill>
    SUMAC_HOST_DEVICE static void each_sum(ResultOf<Op>& result, Fill& fill) {
        SUMAC_ROLLED
        for (std::size_t i = 0; i < Width; ++i) Each::each_sum(result[i], fill);
    }
};

template <HasExactSums Inner, class Term>
struct Split<WithInitial<Inner, Term>> : Split<Inner> {
    using Op = WithInitial<Inner, Term>;

    SUMAC_HOST_DEVICE static RestOf<Inner> rest(const Op& with) { return Split<Inner>::rest(with.op); }

    template <class Sink, class Other>
    SUMAC_HOST_DEVICE static void add(const Op& with, RestValue<Inner>& value, const Sink& sink, const Other& term) {
        Split<Inner>::add(with.op, value, sink, term);
    }

    template <class Sink>
    SUMAC_HOST_DEVICE static void merge(const Op& with, RestValue<Inner>& value, const Sink& sink,
                                        const ValueOf<Op>& whole) {
        Split<Inner>::merge(with.op, value, sink, whole);
    }

    template <class Sink>
    SUMAC_HOST_DEVICE static void add_initial(const Op& with, RestValue<Inner>& value, const Sink& sink) {
        add(with, value, sink, with.initial);
        Split<Inner>::add_initial(with.op, value, sink);
    }

    SUMAC_HOST_DEVICE static void finish_rest(const Op& with, RestValue<Inner>& value, ResultOf<Op>& result) {
        Split<Inner>::finish_rest(with.op, value, result);
    }
};

}  // namespace detail
}  // namespace sumac

SUMAC_END_STRICT_CALLS
