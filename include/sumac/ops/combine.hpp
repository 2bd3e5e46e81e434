// Operations made from operations: tuples, arrays and an initial value.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include <cuda/std/array>

#include <sumac/accumulate/operation.hpp>
#include <sumac/host_device.hpp>
#include <sumac/tuple.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac {
namespace detail {

template <class Terms, std::size_t Count>
concept HasMembers = std::tuple_size<Terms>::value == Count;  // NOLINT(modernize-type-traits): `_v` is no soft error

}  // namespace detail

/// Several operations in one pass. A term is a tuple with a member for each, and the result is a `Tuple`.
template <Operation... Ops>
struct All {
    using Value = Tuple<ValueOf<Ops>...>;
    using Result = Tuple<ResultOf<Ops>...>;
    using Indices = std::index_sequence_for<Ops...>;

    Tuple<Ops...> ops{};

    All() = default;
    SUMAC_HOST_DEVICE explicit All(const Ops&... members) : ops{members...} {}

    [[nodiscard]] SUMAC_HOST_DEVICE Value identity() const { return identity(Indices{}); }
    [[nodiscard]] SUMAC_HOST_DEVICE Value join(const Value& a, const Value& b) const { return join(a, b, Indices{}); }
    [[nodiscard]] SUMAC_HOST_DEVICE Result finish(const Value& value) const { return finish(value, Indices{}); }

    template <class Terms>
    SUMAC_HOST_DEVICE void add(Value& value, const Terms& terms) const {
        static_assert(detail::HasMembers<Terms, sizeof...(Ops)>,
                      "sumac: a term of All is a tuple with one member for each operation");
        add(value, terms, Indices{});
    }

private:
    template <std::size_t... I>
    [[nodiscard]] SUMAC_HOST_DEVICE Value identity(std::index_sequence<I...> /*indices*/) const {
        return Value{get<I>(ops).identity()...};
    }

    template <std::size_t... I>
    [[nodiscard]] SUMAC_HOST_DEVICE Value join(const Value& a, const Value& b,
                                               std::index_sequence<I...> /*indices*/) const {
        return Value(get<I>(ops).join(get<I>(a), get<I>(b))...);
    }

    template <std::size_t... I>
    [[nodiscard]] SUMAC_HOST_DEVICE Result finish(const Value& value, std::index_sequence<I...> /*indices*/) const {
        return Result{detail::finish(get<I>(ops), get<I>(value))...};
    }

    template <class Terms, std::size_t... I>
    SUMAC_HOST_DEVICE void add(Value& value, const Terms& terms, std::index_sequence<I...> /*indices*/) const {
        (detail::add_term(get<I>(ops), get<I>(value), get<I>(terms)), ...);
    }
};

/// `Width` reductions with one operation. A term and the result are each a `cuda::std::array` of that width.
template <Operation Op, std::size_t Width>
struct Array {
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
        static_assert(detail::HasMembers<Terms, Width>, "sumac: a term of Array is an array of the same width");
        for (std::size_t i = 0; i < Width; ++i) detail::add_term(op, value[i], terms[i]);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Result finish(const Value& value) const {
        Result result;
        for (std::size_t i = 0; i < Width; ++i) result[i] = detail::finish(op, value[i]);
        return result;
    }
};

/// `op`, with `initial` as one more term of each result. It counts once, however the work is divided.
template <Operation Op, class Term>
struct WithInitial {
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
};

template <class Op, class Term>
WithInitial(Op, Term) -> WithInitial<Op, Term>;

}  // namespace sumac

SUMAC_END_STRICT_CALLS
