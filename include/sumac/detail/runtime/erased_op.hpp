// Erases an operation into the recipe by which ranks merge and finish its records, on the host.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/detail/cpu/finish.hpp>
#include <sumac/detail/ops/combine.hpp>
#include <sumac/detail/ops/epilogue.hpp>
#include <sumac/detail/ops/record.hpp>
#include <sumac/detail/ops/sum.hpp>
#include <sumac/detail/runtime/exchange.hpp>

namespace sumac::detail {

/// An operation that derives from one of these may have another `join`, so it matches none.
template <class Op>
inline constexpr Fold fold_of = Fold::join;

template <class Op>
inline constexpr Fold fold_of<const Op> = fold_of<Op>;

template <>
inline constexpr Fold fold_of<Nothing> = Fold::add_integers;

template <Scalar T, Accuracy A>
    requires(A == Accuracy::double_precision || A == unnamed_accuracy)
inline constexpr Fold fold_of<Sum<T, A>> = Fold::add_doubles;

template <std::unsigned_integral T, Accuracy A>
inline constexpr Fold fold_of<Sum<T, A>> = Fold::add_integers;

template <class Op, std::size_t Width>
inline constexpr Fold fold_of<Array<Op, Width>> = fold_of<Op>;

template <class Op, class Term>
inline constexpr Fold fold_of<WithInitial<Op, Term>> = fold_of<Op>;

template <class Op, class Epilogue>
inline constexpr Fold fold_of<WithEpilogue<Op, Epilogue>> = fold_of<Op>;

/// A `Nothing` in a tuple may leave a gap, which holds no number.
template <class First, class... Others>
inline constexpr Fold fold_of<All<First, Others...>> =
    ((fold_of<Others> == fold_of<First>) && ...) && !(is_all_exact<First> || ... || is_all_exact<Others>)
        ? fold_of<First>
        : Fold::join;

/// The usual layout of a call's results: one for each record, in their order.
struct InOrder {
    std::int64_t records = 1;
    std::int64_t first = 0;  // as in `ErasedOp`

    [[nodiscard]] std::int64_t results() const { return records; }

    template <class ResultWriter, class Result>
    static void deliver(const ResultWriter& writer, std::int64_t record, const Result& result) {
        writer(record, result);
    }
};

template <class Op, class Layout>
struct OpEraser {
    using Value = RestValue<Op>;
    static constexpr std::size_t rest_bytes = record_of<Op>().rest_bytes;

    Op op;
    Layout layout;

    /// It refers to this object.
    [[nodiscard]] ErasedOp erased(const char* call) const {
        return {call,
                record_of<Op>(),
                fold_of<RestOf<Op>>,
                layout.records,
                layout.first,
                layout.results() * sizeof(ResultOf<Op>),
                std::as_bytes(std::span{this, 1}),
                identity,
                join,
                finish};
    }

private:
    static RestOf<Op> rest_of(const std::byte* closure) { return Split<Op>::rest(from_bytes<OpEraser>(closure).op); }

    static Value load([[maybe_unused]] const std::byte* rest) {
        if constexpr (rest_bytes == 0) {
            return {};
        } else {
            return from_bytes<Value>(rest);
        }
    }

    static void store(std::byte* rest, const Value& value) { std::memcpy(rest, &value, rest_bytes); }

    static void identity(const std::byte* closure, std::byte* rest) { store(rest, rest_of(closure).identity()); }

    static void join(const std::byte* closure, const std::byte* from, std::byte* into) {
        store(into, rest_of(closure).join(load(from), load(into)));
    }

    static void finish(const char* call, const std::byte* closure, const std::byte* rest, ExactLanes* sums,
                       std::int64_t index, std::byte* results) {
        const auto self = from_bytes<OpEraser>(closure);
        Value total = load(rest);
        std::byte stage[sizeof(StageOf<Op>)];
        finish_to<typename EpilogueTraits<Op>::Inner>(call, stage, self.op, total, sums, 1);
        self.layout.deliver(HostWriter<ResultOf<Op>>{results}, index,
                            EpilogueTraits<Op>::of(self.op, from_bytes<StageOf<Op>>(stage), static_cast<int>(index)));
    }
};

}  // namespace sumac::detail
