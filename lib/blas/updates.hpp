// The compiled updates, written once for both back ends.
#pragma once

#include <complex>
#include <cstdint>

#include <sumac/accumulate/elementwise.hpp>
#include <sumac/blas/updates.hpp>

#include "blas/calls.hpp"
#include "blas/elements.hpp"
#include "core/default_modes.hpp"

namespace sumac::detail {

/// It goes by parts, so that a warp's stores are contiguous.
template <Real T>
struct Fill {
    T* x;
    T even;
    T odd;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const { x[i] = i % 2 == 0 ? even : odd; }
};

struct Copy {
    template <class T>
    SUMAC_HOST_DEVICE Nothing operator()(T x, T& y) const {
        y = x;
        return {};
    }
};

template <class T>
struct Scale {
    T a;

    SUMAC_HOST_DEVICE Nothing operator()(T x, T& out) const {
        out = times(a, x);
        return {};
    }
};

template <class T>
struct Axpby {
    T a;
    T b;

    SUMAC_HOST_DEVICE Nothing operator()(T x, T y, T& out) const {
        out = times_plus(a, x, times(b, y));
        return {};
    }
};

template <Backend B, class T>
void CompiledUpdates<B, T>::fill(Reducer<B>& reducer, const Operand& x, std::complex<double> value) {
    using Part = RealOf<T>;
    require_vectors(reducer, "fill", {}, {x});
    const DefaultModes modes;
    const Fill<Part> parts{const_cast<Part*>(reals<T>(x)), static_cast<Part>(value.real()),
                           static_cast<Part>(Complex<T> ? value.imag() : value.real())};
    for_each_index(reducer.context(), "fill", count_reals<T>(x), parts);
}

template <Backend B, class T>
void CompiledUpdates<B, T>::copy(Reducer<B>& reducer, const Operand& x, const Operand& y) {
    require_vectors(reducer, "copy", {x}, {y});
    for_each_index(reducer.context(), "copy", count_reals<T>(x), elementwise<1>(Copy{}, reals<T>(x), reals<T>(y)));
}

template <Backend B, class T>
void CompiledUpdates<B, T>::scale(Reducer<B>& reducer, std::complex<double> a, const Operand& x) {
    require_vectors(reducer, "scale", {}, {x});
    const DefaultModes modes;
    with_parts_unless<T>(a.imag() != 0, x, [&]<class U>(std::type_identity<U>, std::int64_t n) {
        for_each_index(reducer.context(), "scale", n,
                       elementwise<1>(Scale<Element<U>>{rounded_to<U>(a)}, elements<U>(x), elements<U>(x)));
    });
}

template <Backend B, class T>
void CompiledUpdates<B, T>::axpby(Reducer<B>& reducer, const char* call, std::complex<double> a, const Operand& x,
                                  std::complex<double> b, const Operand& y) {
    require_vectors(reducer, call, {x}, {y});
    const DefaultModes modes;
    with_parts_unless<T>(a.imag() != 0 || b.imag() != 0, x, [&]<class U>(std::type_identity<U>, std::int64_t n) {
        const Axpby<Element<U>> update{rounded_to<U>(a), rounded_to<U>(b)};
        for_each_index(reducer.context(), call, n,
                       elementwise<1>(update, elements<U>(x), elements<U>(y), elements<U>(y)));
    });
}

}  // namespace sumac::detail
