// The calls on vectors again, for pointers that are followed by one size `n`.
#pragma once

#include <cstdint>

#include <sumac/blas/fused.hpp>
#include <sumac/blas/norms.hpp>
#include <sumac/blas/sums.hpp>
#include <sumac/blas/updates.hpp>

namespace sumac {
namespace detail {

template <class T>
concept StorableNumber = Storable<StoredAs<T>>;

}  // namespace detail

template <Backend B, class T, CallOption... Options>
    requires Summand<detail::StoredAs<T>>
auto sum(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::sum(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y, CallOption... Options>
auto dot(Reducer<B>& reducer, const X* x, const Y* y, std::int64_t n, Options... options) {
    return sumac::dot(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y, CallOption... Options>
auto unconjugated_dot(Reducer<B>& reducer, const X* x, const Y* y, std::int64_t n, Options... options) {
    return sumac::unconjugated_dot(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y, CallOption... Options>
auto real_dot(Reducer<B>& reducer, const X* x, const Y* y, std::int64_t n, Options... options) {
    return sumac::real_dot(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, detail::StorableNumber X, CallOption... Options>
auto norm_squared(Reducer<B>& reducer, const X* x, std::int64_t n, Options... options) {
    return sumac::norm_squared(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, detail::StorableNumber T, CallOption... Options>
auto norm(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::norm(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, detail::StorableNumber T, CallOption... Options>
auto norm1(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::norm1(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, detail::StorableNumber T, detail::StorableNumber W, CallOption... Options>
auto weighted_norm_squared(Reducer<B>& reducer, const T* x, const W* weights, std::int64_t n, Options... options) {
    return sumac::weighted_norm_squared(reducer, detail::PointerRange{x, n}, detail::PointerRange{weights, n},
                                        options...);
}

template <Backend B, detail::StorableNumber T, detail::StorableNumber W, detail::StorableNumber Mask,
          CallOption... Options>
auto weighted_norm_squared(Reducer<B>& reducer, const T* x, const W* weights, const Mask* mask, std::int64_t n,
                           Options... options) {
    return sumac::weighted_norm_squared(reducer, detail::PointerRange{x, n}, detail::PointerRange{weights, n},
                                        detail::PointerRange{mask, n}, options...);
}

template <Backend B, detail::StorableNumber T, CallOption... Options>
auto max_abs(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::max_abs(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, detail::StorableNumber T, CallOption... Options>
auto argmax_abs(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::argmax_abs(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, detail::StorableNumber T, CallOption... Options>
auto argmax_abs(Reducer<B>& reducer, const T* x, std::int64_t n, Offset offset, Options... options) {
    return sumac::argmax_abs(reducer, detail::PointerRange{x, n}, offset, options...);
}

template <Backend B, detail::StorableNumber T, detail::StorableNumber Y, CallOption... Options>
auto max_deviation(Reducer<B>& reducer, const T* x, const Y* y, std::int64_t n, Options... options) {
    return sumac::max_deviation(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, detail::StorableNumber T, CallOption... Options>
auto min(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::min(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, detail::StorableNumber T, CallOption... Options>
auto max(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::max(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, detail::StorableNumber X>
void fill(Reducer<B>& reducer, const Coefficient<detail::StoredAs<X>>& value, X* x, std::int64_t n) {
    sumac::fill(reducer, value, detail::PointerRange{x, n});
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y>
void copy(Reducer<B>& reducer, const X* x, Y* y, std::int64_t n) {
    sumac::copy(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n});
}

template <Backend B, detail::StorableNumber X>
void scale(Reducer<B>& reducer, const Coefficient<detail::StoredAs<X>>& a, X* x, std::int64_t n) {
    sumac::scale(reducer, a, detail::PointerRange{x, n});
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y>
void axpy(Reducer<B>& reducer, const Coefficient<detail::StoredAs<Y>>& a, const X* x, Y* y, std::int64_t n) {
    sumac::axpy(reducer, a, detail::PointerRange{x, n}, detail::PointerRange{y, n});
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y>
void axpby(Reducer<B>& reducer, const Coefficient<detail::StoredAs<Y>>& a, const X* x,
           const Coefficient<detail::StoredAs<Y>>& b, Y* y, std::int64_t n) {
    sumac::axpby(reducer, a, detail::PointerRange{x, n}, b, detail::PointerRange{y, n});
}

template <Backend B, detail::StorableNumber R, detail::StorableNumber P, detail::StorableNumber X>
void cg_direction(Reducer<B>& reducer, const Coefficient<double>& alpha, const Coefficient<double>& beta, const R* r,
                  P* p, X* x, std::int64_t n) {
    sumac::cg_direction(reducer, alpha, beta, detail::PointerRange{r, n}, detail::PointerRange{p, n},
                        detail::PointerRange{x, n});
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y, CallOption... Options>
auto axpy_norm_squared(Reducer<B>& reducer, const Coefficient<detail::StoredAs<Y>>& a, const X* x, Y* y, std::int64_t n,
                       Options... options) {
    return sumac::axpy_norm_squared(reducer, a, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y, CallOption... Options>
auto axpby_norm_squared(Reducer<B>& reducer, const Coefficient<detail::StoredAs<Y>>& a, const X* x,
                        const Coefficient<detail::StoredAs<Y>>& b, Y* y, std::int64_t n, Options... options) {
    return sumac::axpby_norm_squared(reducer, a, detail::PointerRange{x, n}, b, detail::PointerRange{y, n}, options...);
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y, detail::StorableNumber Out,
          CallOption... Options>
auto subtract_norm_squared(Reducer<B>& reducer, const X* x, const Y* y, Out* out, std::int64_t n, Options... options) {
    return sumac::subtract_norm_squared(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n},
                                        detail::PointerRange{out, n}, options...);
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y, detail::StorableNumber Z,
          CallOption... Options>
auto axpy_dot(Reducer<B>& reducer, const Coefficient<detail::StoredAs<Y>>& a, const X* x, Y* y, const Z* z,
              std::int64_t n, Options... options) {
    return sumac::axpy_dot(reducer, a, detail::PointerRange{x, n}, detail::PointerRange{y, n},
                           detail::PointerRange{z, n}, options...);
}

template <Backend B, detail::StorableNumber P, detail::StorableNumber Ap, detail::StorableNumber X,
          detail::StorableNumber R, CallOption... Options>
auto cg_step(Reducer<B>& reducer, const Coefficient<double>& alpha, const P* p, const Ap* ap, X* x, R* r,
             std::int64_t n, Options... options) {
    return sumac::cg_step(reducer, alpha, detail::PointerRange{p, n}, detail::PointerRange{ap, n},
                          detail::PointerRange{x, n}, detail::PointerRange{r, n}, options...);
}

template <Backend B, detail::StorableNumber X, detail::StorableNumber Y, CallOption... Options>
auto dot_with_norms(Reducer<B>& reducer, const X* x, const Y* y, std::int64_t n, Options... options) {
    return sumac::dot_with_norms(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, detail::StorableNumber R, detail::StorableNumber Ap, detail::StorableNumber P,
          CallOption... Options>
auto cg_three_sums(Reducer<B>& reducer, const R* r, const Ap* ap, const P* p, std::int64_t n, Options... options) {
    return sumac::cg_three_sums(reducer, detail::PointerRange{r, n}, detail::PointerRange{ap, n},
                                detail::PointerRange{p, n}, options...);
}

template <Backend B, detail::StorableNumber R, detail::StorableNumber Ap, detail::StorableNumber P,
          CallOption... Options>
auto cg_four_sums(Reducer<B>& reducer, const R* r, const Ap* ap, const P* p, std::int64_t n, Options... options) {
    return sumac::cg_four_sums(reducer, detail::PointerRange{r, n}, detail::PointerRange{ap, n},
                               detail::PointerRange{p, n}, options...);
}

template <Backend B, detail::StorableNumber T, detail::StorableNumber R, CallOption... Options>
auto heavy_quark_residual(Reducer<B>& reducer, const T* x, const R* r, std::int64_t n, std::int64_t site_size,
                          Options... options) {
    return sumac::heavy_quark_residual(reducer, detail::PointerRange{x, n}, detail::PointerRange{r, n}, site_size,
                                       options...);
}

}  // namespace sumac
