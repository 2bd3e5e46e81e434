// The compiled updates that bring sums back, written once for both back ends.
#pragma once

#include <complex>
#include <cstdint>

#include <cuda/std/array>

#include <sumac/accumulate/elementwise.hpp>
#include <sumac/blas/fused.hpp>

#include "blas/calls.hpp"
#include "blas/elements.hpp"
#include "blas/updates.hpp"
#include "core/default_modes.hpp"

namespace sumac::detail {

template <class T>
struct AxpbyThenSquare {
    Axpby<T> update;

    SUMAC_HOST_DEVICE auto operator()(T x, T y, T& out) const {
        update(x, y, out);
        return square(out);
    }
};

template <class T>
struct AxpyThenDot {
    T a;
    bool z_is_y;

    SUMAC_HOST_DEVICE auto operator()(T x, T y, T z, T& out) const {
        const T updated = times_plus(a, x, y);
        out = updated;
        if (z_is_y) z = updated;
        return conjugate_times(z, updated);
    }
};

template <Real T>
struct CgStep {
    T alpha;

    SUMAC_HOST_DEVICE cuda::std::array<Product<double, double>, 2> operator()(T p, T ap, T x, T r, T& new_x,
                                                                              T& new_r) const {
        new_x = times_plus(alpha, p, x);
        new_r = times_plus(-alpha, ap, r);
        return {square(widen(new_r)), {widen(new_r), widen(new_r) - widen(r)}};
    }
};

template <Backend B, class T>
Ticket CompiledSteps<B, T>::axpby_norm_squared(Reducer<B>& reducer, const char* call, std::complex<double> a,
                                               const Operand& x, std::complex<double> b, const Operand& y,
                                               const Operand& out, const Request& request) {
    require_vectors(reducer, call, {x, y}, {out});
    const DefaultModes modes;
    return with_parts_unless<T>(a.imag() != 0 || b.imag() != 0, x, [&]<class U>(std::type_identity<U>, std::int64_t n) {
        const AxpbyThenSquare<Element<U>> step{{rounded_to<U>(a), rounded_to<U>(b)}};
        return reduce_sums(reducer, call, n, OneSum{},
                           elementwise<1>(step, elements<U>(x), elements<U>(y), elements<U>(out)), request);
    });
}

template <Backend B, class T>
Ticket CompiledSteps<B, T>::axpy_dot(Reducer<B>& reducer, std::complex<double> a, const Operand& x, const Operand& y,
                                     const Operand& z, const Request& request) {
    require_vectors(reducer, "axpy_dot", {x, z}, {y});
    const DefaultModes modes;
    const AxpyThenDot<Element<T>> step{rounded_to<T>(a), z.data == y.data};
    return reduce_sums<T>(reducer, "axpy_dot", x.size, OneSum{},
                          elementwise<1>(step, elements<T>(x), elements<T>(y), elements<T>(z), elements<T>(y)),
                          request);
}

template <Backend B, class T>
Ticket CompiledSteps<B, T>::cg_step(Reducer<B>& reducer, double alpha, const Operand& p, const Operand& ap,
                                    const Operand& x, const Operand& r, const Request& request) {
    require_vectors(reducer, "cg_step", {p, ap}, {x, r});
    const DefaultModes modes;
    const auto step = elementwise<2>(CgStep<RealOf<T>>{static_cast<RealOf<T>>(alpha)}, reals<T>(p), reals<T>(ap),
                                     reals<T>(x), reals<T>(r), reals<T>(x), reals<T>(r));
    return reduce_sums(reducer, "cg_step", count_reals<T>(p), SumsOf<2>{}, step, request);
}

}  // namespace sumac::detail
