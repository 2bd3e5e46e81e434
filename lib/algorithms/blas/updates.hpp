// The compiled updates, written once for both back ends.
#pragma once

#include <cstdint>

#include <sumac/blas/updates.hpp>
#include <sumac/detail/ops/elementwise.hpp>

#include "algorithms/dispatch.hpp"
#include "algorithms/elements.hpp"
#include "algorithms/factors.hpp"

namespace sumac::detail {

/// It goes by parts, so that a warp's stores are contiguous.
template <class T>
struct Fill {
    RealOf<T>* x;
    Factor value;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const {
        const Element<T> each = read_as<T>(value);
        if constexpr (Complex<T>) {
            x[i] = i % 2 == 0 ? each.real : each.imag;
        } else {
            x[i] = each;
        }
    }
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

template <class T>
struct CgDirection {
    T alpha;
    T beta;

    SUMAC_HOST_DEVICE Nothing operator()(T r, T p, T x, T& new_p, T& new_x) const {
        new_x = times_plus(alpha, p, x);
        new_p = times_plus(beta, p, r);
        return {};
    }
};

template <Backend B, class T>
void CompiledUpdates<B, T>::fill(Reducer<B>& reducer, const VectorView& x, const Factor& value) {
    const auto check = [&] { require_update(reducer, "fill", {value}, {}, {x}); };
    detail::update(reducer, "fill", check, count_reals<T>(x), Fill<T>{const_cast<RealOf<T>*>(reals<T>(x)), value});
}

template <Backend B, class T>
void CompiledUpdates<B, T>::copy(Reducer<B>& reducer, const VectorView& x, const VectorView& y) {
    const auto check = [&] { require_vectors(reducer, "copy", {x}, {y}); };
    detail::update(reducer, "copy", check, count_reals<T>(x), elementwise<1>(Copy{}, reals<T>(x), reals<T>(y)));
}

template <Backend B, class T>
void CompiledUpdates<B, T>::scale(Reducer<B>& reducer, const Factor& a, const VectorView& x) {
    const auto check = [&] { require_update(reducer, "scale", {a}, {}, {x}); };
    with_parts_unless<T>(a.may_be_complex(), x, [&]<class U>(std::type_identity<U>, std::int64_t n) {
        detail::update(reducer, "scale", check, n,
                       elementwise<1>(WithFactors<Scale, U>{{a}}, elements<U>(x), elements<U>(x)));
    });
}

template <Backend B, class T>
void CompiledUpdates<B, T>::axpby(Reducer<B>& reducer, const char* call, const Factor& a, const VectorView& x,
                                  const Factor& b, const VectorView& y) {
    const auto check = [&] { require_update(reducer, call, {a, b}, {x}, {y}); };
    with_parts_unless<T>(
        a.may_be_complex() || b.may_be_complex(), x, [&]<class U>(std::type_identity<U>, std::int64_t n) {
            detail::update(
                reducer, call, check, n,
                elementwise<1>(WithFactors<Axpby, U, 2>{{a, b}}, elements<U>(x), elements<U>(y), elements<U>(y)));
        });
}

template <Backend B, class T>
void CompiledUpdates<B, T>::cg_direction(Reducer<B>& reducer, const Factor& alpha, const Factor& beta,
                                         const VectorView& r, const VectorView& p, const VectorView& x) {
    const auto check = [&] { require_update(reducer, "cg_direction", {alpha, beta}, {r}, {p, x}); };
    detail::update(reducer, "cg_direction", check, count_reals<T>(r),
                   elementwise<2>(WithFactors<CgDirection, RealOf<T>, 2>{{alpha, beta}}, reals<T>(r), reals<T>(p),
                                  reals<T>(x), reals<T>(p), reals<T>(x)));
}

}  // namespace sumac::detail
