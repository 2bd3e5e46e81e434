// Gives the reducer's accuracy to the sums that name none, wherever they are within an operation.
#pragma once

#include <cstddef>
#include <utility>

#include <cuda/std/array>

#include <sumac/accuracy.hpp>
#include <sumac/detail/ops/combine.hpp>
#include <sumac/detail/ops/epilogue.hpp>
#include <sumac/detail/ops/sum.hpp>
#include <sumac/error.hpp>

namespace sumac::detail {

/// Whether an operation has a sum of accuracy `A`. It goes by the value, which also shows such a sum within many
/// operations of a caller's own.
template <Accuracy A, class Value>
inline constexpr bool has_sum = false;

template <Accuracy A>
inline constexpr bool has_sum<A, RunningSum<A>> = true;

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes the value of `unnamed_accuracy` for a cast.
template <Accuracy A, template <class...> class Holder, class... Members>
inline constexpr bool has_sum<A, Holder<Members...>> = (has_sum<A, Members> || ...);

template <Accuracy A, class Element, std::size_t Width>
inline constexpr bool has_sum<A, cuda::std::array<Element, Width>> = has_sum<A, Element>;

template <class Value>
inline constexpr bool has_unnamed_sum = has_sum<unnamed_accuracy, Value>;
// NOLINTEND(modernize-avoid-c-style-cast)

/// `to(op)` is `op` with `A` in each sum that names no accuracy. An operation of a caller's own stays as it is.
template <Accuracy A>
struct GiveAccuracy {
    template <class Op>
    static Op to(const Op& op) {
        return op;
    }

    template <Scalar T>
    static Sum<T, A> to(const Sum<T>& /*sum*/) {
        return {};
    }

    template <class... Ops>
    static auto to(const All<Ops...>& all) {
        return [&]<std::size_t... Nth>(std::index_sequence<Nth...> /*indices*/) {
            return All<decltype(to(get<Nth>(all.ops)))...>{to(get<Nth>(all.ops))...};
        }(std::index_sequence_for<Ops...>{});
    }

    template <class Op, std::size_t Width>
    static auto to(const Array<Op, Width>& array) {
        return Array<decltype(to(array.op)), Width>{to(array.op)};
    }

    template <class Op, class Term>
    static auto to(const WithInitial<Op, Term>& with) {
        return WithInitial<decltype(to(with.op)), Term>{to(with.op), with.initial};
    }

    template <class Op, class Epilogue>
    static auto to(const WithEpilogue<Op, Epilogue>& with) {
        const Op& op = with;
        return WithEpilogue<decltype(to(op)), Epilogue>{to(op), with.epilogue};
    }
};

/// For an `Op` that cannot be given `accuracy`: throws `InvalidArgument` if one of its sums would have to take it.
template <class Op>
void require_named_accuracy(const char* call, Accuracy accuracy) {
    if (has_unnamed_sum<ValueOf<Op>> && accuracy != Accuracy::double_precision) {
        throw InvalidArgument{call,
                              "a Sum names no accuracy, and cannot take the reducer's in a kernel or an operation of "
                              "your own; name it, as in Sum<double, Accuracy::exact>"};
    }
}

/// Returns `body` of `op`, with `accuracy` in each sum that names none.
template <class Op, class Body>
auto with_reducer_accuracy(const char* call, Accuracy accuracy, const Op& op, const Body& body) {
    using Named = decltype(GiveAccuracy<Accuracy::double_precision>::to(op));
    require_named_accuracy<Named>(call, accuracy);
    if constexpr (has_unnamed_sum<ValueOf<Op>>) {
        return with_accuracy(accuracy,
                             [&](auto chosen) { return body(GiveAccuracy<decltype(chosen)::value>::to(op)); });
    } else {
        return body(op);
    }
}

}  // namespace sumac::detail
