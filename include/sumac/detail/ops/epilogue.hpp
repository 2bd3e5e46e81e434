// An operation whose result goes through one more function before it is delivered.
#pragma once

#include <type_traits>

#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac {

/// `Op`, and then `epilogue(result)`, or `epilogue(result, index)` if it takes the number of the reduction too. One
/// thread calls it once for each result, after every term is in. It may write to the back end's memory, for later work
/// on the stream. What it returns, if anything, is delivered in the result's place. It is the whole operation of a
/// call, never part of another.
///
/// Over several ranks, later work on the stream waits for them, so that the epilogue can run in its turn. One that says
/// `static constexpr bool touches_no_memory = true` may run on the host instead, and then holds nothing up.
template <Operation Op, class Epilogue>
struct WithEpilogue : Op {
    static_assert(detail::require_no_epilogue<Op>());
    static_assert(std::is_trivially_copyable_v<Epilogue>,
                  "sumac: an epilogue is trivially copyable, which nvcc's __host__ __device__ lambdas are not");

    Epilogue epilogue;

    [[nodiscard]] SUMAC_HOST_DEVICE auto finish(const ValueOf<Op>& value, int index = 0) const {
        return apply_epilogue(detail::finish<Op>(*this, value), index);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE auto apply_epilogue(const ResultOf<Op>& result, int index) const {
        if constexpr (std::is_void_v<decltype(call(result, index))>) {
            call(result, index);
            return result;
        } else {
            return call(result, index);
        }
    }

private:
    // NOLINTNEXTLINE(modernize-use-nodiscard): it may return nothing.
    SUMAC_HOST_DEVICE auto call(const ResultOf<Op>& result, [[maybe_unused]] int index) const {
        if constexpr (requires { epilogue(result, index); }) {
            // Otherwise the index could land in a defaulted parameter that means something else.
            static_assert(
                !requires { epilogue(result); },
                "sumac: an epilogue takes either (result) or (result, index), not both");
            return epilogue(result, index);
        } else {
            return epilogue(result);
        }
    }
};

template <class Op, class Epilogue>
WithEpilogue(Op, Epilogue) -> WithEpilogue<Op, Epilogue>;

namespace detail {

template <class Epilogue>
inline constexpr bool is_pure = false;

template <class Epilogue>
    requires requires { Epilogue::touches_no_memory; }
inline constexpr bool is_pure<Epilogue> = Epilogue::touches_no_memory;

template <HasExactSums Op, class Epilogue>
struct Split<WithEpilogue<Op, Epilogue>> : Split<Op> {};

template <class Op, class Epilogue>
struct EpilogueTraits<WithEpilogue<Op, Epilogue>> {
    using Stage = ResultOf<Op>;
    using Inner = Op;
    static constexpr bool has_epilogue = true;
    static constexpr bool touches_memory = !is_pure<Epilogue>;

    SUMAC_HOST_DEVICE static auto of(const WithEpilogue<Op, Epilogue>& op, const Stage& stage, int index) {
        return op.apply_epilogue(stage, index);
    }
};

}  // namespace detail
}  // namespace sumac

SUMAC_END_STRICT_CALLS
