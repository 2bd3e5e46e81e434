// Names the requirement that a caller's operation or functor misses, in one short compile error.
//
// Each check returns whether it passed, so that its caller can leave out the code that would fail in turn.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sumac/detail/ops/operation.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// For an `Op` that is no `Operation`.
template <class Op>
constexpr void refuse_operation() {
    if constexpr (!requires(const Op& op) { op.identity(); }) {
        static_assert(sizeof(Op) == 0, "sumac: an operation has a const or static identity()");
    } else if constexpr (!std::is_trivially_copyable_v<ValueOf<Op>>) {
        static_assert(sizeof(Op) == 0, "sumac: an operation's identity() returns a trivially copyable type");
    } else if constexpr (!std::is_trivially_copyable_v<Op>) {
        static_assert(sizeof(Op) == 0, "sumac: an operation is trivially copyable");
    } else {
        static_assert(sizeof(Op) == 0,
                      "sumac: an operation has a const or static join(a, b), on the type that its identity() returns");
    }
}

/// The host cannot see the signature of a `__device__` lambda, so one passes.
template <class Functor, class... Arguments>
concept Takes =
#ifdef __CUDACC_EXTENDED_LAMBDA__
    __nv_is_extended_device_lambda_closure_type(Functor) ||
#endif
    requires(const Functor& functor, Arguments... arguments) { functor(arguments...); };

template <class Functor, class Index>
concept TakesWhole = requires(const Functor& functor, Index index) { functor({index}); } ||
                     requires(const Functor& functor, Index index) { functor({index}, 0); };

/// The bits of an index that the functor's parameter holds: 31, 32, or 63 for any that is not too narrow.
template <class Functor>
inline constexpr int index_bits = [] {
    if (TakesWhole<Functor, std::int64_t> || TakesWhole<Functor, std::uint64_t>) return 63;
    if (TakesWhole<Functor, std::int32_t>) return 31;
    return TakesWhole<Functor, std::uint32_t> ? 32 : 63;
}();

template <class Functor>
constexpr bool takes_index() {
    static_assert(Takes<Functor, std::int64_t>, "sumac: a functor has a const operator() of one std::int64_t index");
    return Takes<Functor, std::int64_t>;
}

template <class Functor>
constexpr bool takes_index_and_column() {
    static_assert(Takes<Functor, std::int64_t, int>,
                  "sumac: the functor of a DynamicArray has a const operator() of a std::int64_t index and an int");
    return Takes<Functor, std::int64_t, int>;
}

template <class Functor, class Window, class Value>
constexpr bool takes_window() {
    static_assert(Takes<Functor, const Window&, Value&>,
                  "sumac: a stencil's functor has a const operator() of a Window and its site's value as T&");
    return Takes<Functor, const Window&, Value&>;
}

/// Only where the functor is called: the host compiler deduces void for any `__device__ auto` function.
template <class Term>
SUMAC_HOST_DEVICE constexpr bool is_term() {
    static_assert(!std::is_void_v<Term>, "sumac: the functor of a reduction returns a term; for_each takes none");
    return !std::is_void_v<Term>;
}

}  // namespace sumac::detail
