// Erases the type of an operation, leaving the host functions by which ranks merge and finish its records.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include <sumac/communicator.hpp>
#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/detail/ops/combine.hpp>
#include <sumac/detail/ops/epilogue.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/ops/sum.hpp>
#include <sumac/detail/runtime/finisher.hpp>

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

/// A call with its operation erased. Its functions take a copy of `closure`, and need no alignment.
struct ErasedOp {
    const char* call;
    RecordShape record;
    Fold fold;                 // of the record's rest
    std::int64_t records;      // of the call as a whole
    std::int64_t first;        // the first record that this rank brings; it has the identity for those that it lacks
    std::size_t merged_bytes;  // that `finish` writes in all
    std::int64_t results;      // as the caller counts them
    std::size_t result_bytes;
    bool has_side_effects;  // `finish` runs an epilogue that may write to memory
    std::span<const std::byte> closure;

    void (*identity)(const std::byte* closure, std::byte* rest);
    void (*join)(const std::byte* closure, const std::byte* from, std::byte* into);
    void (*finish)(const std::byte* closure, const HostWriter& writer, std::int64_t index, const std::byte* rest,
                   ExactSum* sums);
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
                layout.results() / layout.parts,
                sizeof(ResultOf<Op>) * layout.parts,
                EpilogueTraits<Op>::touches_memory,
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

    static void finish(const std::byte* closure, const HostWriter& writer, std::int64_t index, const std::byte* rest,
                       ExactSum* sums) {
        const auto self = from_bytes<OpEraser>(closure);
        finish_on_host(self.op, writer, index, load(rest), sums, self.layout);
    }
};

}  // namespace sumac::detail
