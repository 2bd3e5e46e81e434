// The compiled sums and dots, written once for both back ends.
#pragma once

#include <cstdint>

#include <sumac/blas/sums.hpp>
#include <sumac/detail/ops/elementwise.hpp>

#include "algorithms/dispatch.hpp"
#include "algorithms/elements.hpp"

namespace sumac::detail {

struct Square {
    static constexpr int plain_factors = 2;

    template <Real T>
    SUMAC_HOST_DEVICE auto operator()(T x) const {
        return square(x);
    }
};

struct ConjugateTimes {
    static constexpr int plain_factors = 2;

    template <class T>
    SUMAC_HOST_DEVICE auto operator()(T x, T y) const {
        return conjugate_times(x, y);
    }
};

struct Times {
    template <class T>
    SUMAC_HOST_DEVICE Product<T, T> operator()(T x, T y) const {
        return {x, y};
    }
};

/// Sums the terms of `functor` as values of type `T`, rounded or not.
template <class T, Backend B, class Check, class Functor>
FutureHandle sum_terms(Reducer<B>& reducer, const char* call, const Check& check, std::int64_t n,
                       const Functor& functor, const Request& request) {
    const auto run = [&](auto op) { return reduce_checked(reducer, call, check, n, op, functor, request.destination); };
    if constexpr (Integer<T>) {
        if constexpr (std::same_as<T, std::int32_t>) {
            // So few terms cannot overflow, and an unsigned sum gives the same bits with no carries.
            if (n <= UINT32_MAX && reducer.ranks() == 1) return run(Sum<std::uint64_t>{});
        }
        return run(Sum<T>{});
    } else {
        return with_accuracy(request.accuracy, [&](auto accuracy) {
            constexpr Accuracy chosen = decltype(accuracy)::value;
            if constexpr (chosen != Accuracy::double_precision) {
                if (request.unrounded) return run(UnroundedSum<T, chosen>{});
            }
            return run(Sum<T, chosen>{});
        });
    }
}

template <Backend B, class T>
FutureHandle CompiledSums<B, T>::sum(Reducer<B>& reducer, const VectorView& x, const Request& request) {
    const auto check = [&] { require_vectors(reducer, "sum", {x}); };
    return sum_terms<T>(reducer, "sum", check, x.size, elementwise(Itself{}, elements<T>(x)), request);
}

template <Backend B, class T>
FutureHandle CompiledSums<B, T>::dot(Reducer<B>& reducer, const char* call, DotKind kind, const VectorView& x,
                                     const VectorView& y, const Request& request)
    requires Scalar<T>
{
    const auto check = [&] { require_vectors(reducer, call, {x, y}); };
    if constexpr (Complex<T>) {
        if (kind == DotKind::unconjugated)
            return sum_terms<T>(reducer, call, check, x.size, elementwise(Times{}, elements<T>(x), elements<T>(y)),
                                request);
    }
    return with_parts_unless<T>(kind != DotKind::real_part, x, [&]<class U>(std::type_identity<U>, std::int64_t n) {
        return sum_terms<U>(reducer, call, check, n, elementwise(ConjugateTimes{}, elements<U>(x), elements<U>(y)),
                            request);
    });
}

template <Backend B, class T>
FutureHandle CompiledSums<B, T>::norm_squared(Reducer<B>& reducer, const VectorView& x, const Request& request)
    requires Scalar<T>
{
    const auto check = [&] { require_vectors(reducer, "norm_squared", {x}); };
    return sum_terms<RealOf<T>>(reducer, "norm_squared", check, count_reals<T>(x), elementwise(Square{}, reals<T>(x)),
                                request);
}

}  // namespace sumac::detail
