// Erases the type of an operation, leaving the host functions by which ranks merge and finish its records.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <type_traits>
#include <typeinfo>

#include <sumac/communicator.hpp>
#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/detail/ops/combine.hpp>
#include <sumac/detail/ops/epilogue.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/ops/sum.hpp>
#include <sumac/detail/ops/unnamed_accuracy.hpp>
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

/// A hash of a type's mangled name that is the same in every source file and with every compiler.
std::uint64_t hash_type_name(const char* name);

template <class Op>
std::uint64_t type_hash() {
#ifdef __cpp_rtti
    static const std::uint64_t hash = hash_type_name(typeid(Op).name());
    return hash;
#else
    return 0;
#endif
}

/// The highest accuracy of the floating-point sums in `Op`, if it has any.
template <class Op>
constexpr std::optional<Accuracy> accuracy_of() {
    using Value = ValueOf<Op>;
    if (has_sum<Accuracy::exact, Value>) return Accuracy::exact;
    if (has_sum<Accuracy::double_double, Value>) return Accuracy::double_double;
    if (has_sum<Accuracy::double_precision, Value> || has_unnamed_sum<Value>) return Accuracy::double_precision;
    return std::nullopt;
}

/// A call with its operation erased. Its functions take a copy of `closure`, and need no alignment.
struct ErasedOp {
    const char* call;
    RecordShape record;
    Fold fold;             // of the record's rest
    std::int64_t records;  // of the call as a whole
    std::int64_t first;    // the first record that this rank brings. Only sums ever lack some, which are then zero.
    std::int64_t results;  // as the caller counts them
    std::int64_t row;
    int parts;  // of each result
    std::size_t part_bytes;
    std::size_t stage_bytes;
    std::optional<Accuracy> accuracy;
    bool has_side_effects;  // it has an epilogue that may write to memory
    std::span<const std::byte> closure;

    std::uint64_t (*type)();
    void (*join)(const std::byte* closure, const std::byte* from, std::byte* into);

    /// Null if only the GPU can finish it.
    void (*finish)(const std::byte* closure, const HostWriter& writer, std::int64_t index, const std::byte* rest,
                   ExactSum* sums);

    [[nodiscard]] std::size_t result_bytes() const { return part_bytes * parts; }
};

template <class Op, class Layout, bool FinishesOnHost = true>
struct OpEraser {
    using Value = RestValue<Op>;
    static constexpr std::size_t rest_bytes = record_of<Op>().rest_bytes;

    Op op;
    Layout layout;

    /// It refers to this object.
    [[nodiscard]] ErasedOp erased(const char* call) const {
        ErasedOp erased{.call = call,
                        .record = record_of<Op>(),
                        .fold = fold_of<RestOf<Op>>,
                        .records = layout.records,
                        .first = layout.first,
                        .results = layout.results() / layout.parts,
                        .row = layout.row,
                        .parts = layout.parts,
                        .part_bytes = sizeof(ResultOf<Op>),
                        .stage_bytes = sizeof(StageOf<Op>),
                        .accuracy = accuracy_of<Op>(),
                        .has_side_effects = EpilogueTraits<Op>::touches_memory,
                        .closure = std::as_bytes(std::span{this, 1}),
                        .type = type_hash<typename EpilogueTraits<Op>::Inner>,
                        .join = join,
                        .finish = nullptr};
        if constexpr (FinishesOnHost) erased.finish = finish;
        return erased;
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

    static void join(const std::byte* closure, const std::byte* from, std::byte* into) {
        const Value joined = rest_of(closure).join(load(from), load(into));
        std::memcpy(into, &joined, rest_bytes);
    }

    static void finish(const std::byte* closure, const HostWriter& writer, std::int64_t index, const std::byte* rest,
                       ExactSum* sums) {
        const auto self = from_bytes<OpEraser>(closure);
        finish_on_host(self.op, writer, index, load(rest), sums, self.layout);
    }
};

}  // namespace sumac::detail
