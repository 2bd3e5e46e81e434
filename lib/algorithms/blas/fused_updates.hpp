// The compiled updates that bring sums back, written once for both back ends.
#pragma once

#include <cstdint>

#include <cuda/std/array>

#include <sumac/blas/fused.hpp>
#include <sumac/detail/ops/elementwise.hpp>

#include "algorithms/blas/updates.hpp"
#include "algorithms/dispatch.hpp"
#include "algorithms/elements.hpp"
#include "algorithms/factors.hpp"

namespace sumac::detail {

template <class T>
struct AxpbyThenSquare {
    T a;
    T b;

    SUMAC_HOST_DEVICE auto operator()(T x, T y, T& out) const {
        Axpby<T>{a, b}(x, y, out);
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

template <class T>
struct AxpyThenDotWithFactor {
    Factor a;
    bool z_is_y;

    [[nodiscard]] SUMAC_HOST_DEVICE AxpyThenDot<Element<T>> prepared() const { return {read_as<T>(a), z_is_y}; }
};

template <class T>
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
FutureHandle CompiledSteps<B, T>::axpby_norm_squared(Reducer<B>& reducer, const char* call, const Factor& a,
                                                     const VectorView& x, const Factor& b, const VectorView& y,
                                                     const VectorView& out, const Request& request) {
    const auto check = [&] { require_update(reducer, call, {a, b}, {x, y}, {out}); };
    return with_parts_unless<T>(
        a.may_be_complex() || b.may_be_complex(), x, [&]<class U>(std::type_identity<U>, std::int64_t n) {
            const WithFactors<AxpbyThenSquare, U, 2> step{{a, b}};
            return reduce_sums(reducer, call, check, n, OneSum{},
                               elementwise<1>(step, elements<U>(x), elements<U>(y), elements<U>(out)), request);
        });
}

template <Backend B, class T>
FutureHandle CompiledSteps<B, T>::axpy_dot(Reducer<B>& reducer, const Factor& a, const VectorView& x,
                                           const VectorView& y, const VectorView& z, const Request& request) {
    const auto check = [&] { require_update(reducer, "axpy_dot", {a}, {x, z}, {y}); };
    const AxpyThenDotWithFactor<T> step{a, z.data == y.data};
    return reduce_sums<T>(reducer, "axpy_dot", check, x.size, OneSum{},
                          elementwise<1>(step, elements<T>(x), elements<T>(y), elements<T>(z), elements<T>(y)),
                          request);
}

template <Backend B, class T>
FutureHandle CompiledSteps<B, T>::cg_step(Reducer<B>& reducer, const Factor& alpha, const VectorView& p,
                                          const VectorView& ap, const VectorView& x, const VectorView& r,
                                          const Request& request) {
    const auto check = [&] { require_update(reducer, "cg_step", {alpha}, {p, ap}, {x, r}); };
    const auto step = elementwise<2>(WithFactors<CgStep, RealOf<T>>{{alpha}}, reals<T>(p), reals<T>(ap), reals<T>(x),
                                     reals<T>(r), reals<T>(x), reals<T>(r));
    return reduce_sums(reducer, "cg_step", check, count_reals<T>(p), SumsOf<2>{}, step, request);
}

}  // namespace sumac::detail
