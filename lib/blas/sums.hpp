// The compiled sums, written once for both back ends.
#pragma once

#include <complex>
#include <cstdint>

#include <sumac/accumulate/elementwise.hpp>
#include <sumac/blas.hpp>
#include <sumac/reduce.hpp>

namespace sumac::detail {

struct Itself {
    template <class T>
    SUMAC_HOST_DEVICE T operator()(const T& x) const {
        return x;
    }
};

struct Square {
    template <Real T>
    SUMAC_HOST_DEVICE Product<T, T> operator()(T x) const {
        return {x, x};
    }
};

struct ConjugateTimes {
    template <Real T>
    SUMAC_HOST_DEVICE Product<T, T> operator()(T x, T y) const {
        return {x, y};
    }

    template <Real T>
    SUMAC_HOST_DEVICE Product<Parts<T>, Parts<T>> operator()(const Parts<T>& x, const Parts<T>& y) const {
        return {{x.real, -x.imag}, y};
    }
};

/// The elements of `array`, with complex ones as `Parts`, which both processors can take apart.
template <class T>
auto elements(const Operand& array) {
    if constexpr (Complex<T>) {
        return static_cast<const Parts<typename T::value_type>*>(array.data);
    } else {
        return static_cast<const T*>(array.data);
    }
}

/// Sums the terms of `functor` as values of type `T`, in the way that `request` asks.
template <class T, Backend B, class Functor>
Ticket sum_terms(Reducer<B>& reducer, const char* call, std::int64_t n, const Functor& functor,
                 const Request& request) {
    const auto run = [&](auto op) {
        return reduce_indices(reducer.context(), call, n, op, functor, request.destination);
    };
    if constexpr (Integer<T>) {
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
Ticket CompiledSums<B, T>::sum(Reducer<B>& reducer, const Operand& x, const Request& request) {
    reducer.context().require_accessible("sum", x);
    return sum_terms<T>(reducer, "sum", x.size, elementwise(Itself{}, elements<T>(x)), request);
}

template <Backend B, class T>
Ticket CompiledSums<B, T>::dot(Reducer<B>& reducer, const Operand& x, const Operand& y, const Request& request)
    requires Scalar<T>
{
    require_same_size("dot", x, y);
    reducer.context().require_accessible("dot", x);
    reducer.context().require_accessible("dot", y);
    return sum_terms<T>(reducer, "dot", x.size, elementwise(ConjugateTimes{}, elements<T>(x), elements<T>(y)), request);
}

template <Backend B, class T>
Ticket CompiledSums<B, T>::norm_squared(Reducer<B>& reducer, const Operand& x, const Request& request)
    requires Scalar<T>
{
    // A complex vector has the norm of the real vector of its parts.
    using Part = decltype(std::abs(T{}));
    reducer.context().require_accessible("norm_squared", x);
    return sum_terms<Part>(reducer, "norm_squared", x.size * (Complex<T> ? 2 : 1),
                           elementwise(Square{}, elements<Part>(x)), request);
}

}  // namespace sumac::detail
