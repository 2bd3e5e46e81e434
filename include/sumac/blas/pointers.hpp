// The calls on vectors again, for pointers that are followed by one size `n`.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sumac/blas/fused.hpp>
#include <sumac/blas/norms.hpp>
#include <sumac/blas/sums.hpp>
#include <sumac/blas/updates.hpp>

namespace sumac {

template <Backend B, Summand T, CallOption... Options>
auto sum(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::sum(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto dot(Reducer<B>& reducer, const T* x, const T* y, std::int64_t n, Options... options) {
    return sumac::dot(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto unconjugated_dot(Reducer<B>& reducer, const T* x, const T* y, std::int64_t n, Options... options) {
    return sumac::unconjugated_dot(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto real_dot(Reducer<B>& reducer, const T* x, const T* y, std::int64_t n, Options... options) {
    return sumac::real_dot(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto norm_squared(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::norm_squared(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto norm(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::norm(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto norm1(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::norm1(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto weighted_norm_squared(Reducer<B>& reducer, const T* x, const RealOf<T>* weights, std::int64_t n,
                           Options... options) {
    return sumac::weighted_norm_squared(reducer, detail::PointerRange{x, n}, detail::PointerRange{weights, n},
                                        options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto weighted_norm_squared(Reducer<B>& reducer, const T* x, const RealOf<T>* weights, const RealOf<T>* mask,
                           std::int64_t n, Options... options) {
    return sumac::weighted_norm_squared(reducer, detail::PointerRange{x, n}, detail::PointerRange{weights, n},
                                        detail::PointerRange{mask, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto max_abs(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::max_abs(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto argmax_abs(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::argmax_abs(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto argmax_abs(Reducer<B>& reducer, const T* x, std::int64_t n, Offset offset, Options... options) {
    return sumac::argmax_abs(reducer, detail::PointerRange{x, n}, offset, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto max_deviation(Reducer<B>& reducer, const T* x, const T* y, std::int64_t n, Options... options) {
    return sumac::max_deviation(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto min(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::min(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto max(Reducer<B>& reducer, const T* x, std::int64_t n, Options... options) {
    return sumac::max(reducer, detail::PointerRange{x, n}, options...);
}

template <Backend B, Scalar T>
void fill(Reducer<B>& reducer, std::type_identity_t<Coefficient<T>> value, T* x, std::int64_t n) {
    sumac::fill(reducer, value, detail::PointerRange{x, n});
}

template <Backend B, Scalar T>
void copy(Reducer<B>& reducer, const T* x, T* y, std::int64_t n) {
    sumac::copy(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n});
}

template <Backend B, Scalar T>
void scale(Reducer<B>& reducer, std::type_identity_t<Coefficient<T>> a, T* x, std::int64_t n) {
    sumac::scale(reducer, a, detail::PointerRange{x, n});
}

template <Backend B, Scalar T>
void axpy(Reducer<B>& reducer, std::type_identity_t<Coefficient<T>> a, const T* x, T* y, std::int64_t n) {
    sumac::axpy(reducer, a, detail::PointerRange{x, n}, detail::PointerRange{y, n});
}

template <Backend B, Scalar T>
void axpby(Reducer<B>& reducer, std::type_identity_t<Coefficient<T>> a, const T* x,
           std::type_identity_t<Coefficient<T>> b, T* y, std::int64_t n) {
    sumac::axpby(reducer, a, detail::PointerRange{x, n}, b, detail::PointerRange{y, n});
}

template <Backend B, Scalar T>
void cg_direction(Reducer<B>& reducer, Coefficient<double> alpha, Coefficient<double> beta, const T* r, T* p, T* x,
                  std::int64_t n) {
    sumac::cg_direction(reducer, alpha, beta, detail::PointerRange{r, n}, detail::PointerRange{p, n},
                        detail::PointerRange{x, n});
}

template <Backend B, Scalar T, CallOption... Options>
auto axpy_norm_squared(Reducer<B>& reducer, std::type_identity_t<Coefficient<T>> a, const T* x, T* y, std::int64_t n,
                       Options... options) {
    return sumac::axpy_norm_squared(reducer, a, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto axpby_norm_squared(Reducer<B>& reducer, std::type_identity_t<Coefficient<T>> a, const T* x,
                        std::type_identity_t<Coefficient<T>> b, T* y, std::int64_t n, Options... options) {
    return sumac::axpby_norm_squared(reducer, a, detail::PointerRange{x, n}, b, detail::PointerRange{y, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto subtract_norm_squared(Reducer<B>& reducer, const T* x, const T* y, T* out, std::int64_t n, Options... options) {
    return sumac::subtract_norm_squared(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n},
                                        detail::PointerRange{out, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto axpy_dot(Reducer<B>& reducer, std::type_identity_t<Coefficient<T>> a, const T* x, T* y, const T* z, std::int64_t n,
              Options... options) {
    return sumac::axpy_dot(reducer, a, detail::PointerRange{x, n}, detail::PointerRange{y, n},
                           detail::PointerRange{z, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto cg_step(Reducer<B>& reducer, Coefficient<double> alpha, const T* p, const T* ap, T* x, T* r, std::int64_t n,
             Options... options) {
    return sumac::cg_step(reducer, alpha, detail::PointerRange{p, n}, detail::PointerRange{ap, n},
                          detail::PointerRange{x, n}, detail::PointerRange{r, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto dot_with_norms(Reducer<B>& reducer, const T* x, const T* y, std::int64_t n, Options... options) {
    return sumac::dot_with_norms(reducer, detail::PointerRange{x, n}, detail::PointerRange{y, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto cg_three_sums(Reducer<B>& reducer, const T* r, const T* ap, const T* p, std::int64_t n, Options... options) {
    return sumac::cg_three_sums(reducer, detail::PointerRange{r, n}, detail::PointerRange{ap, n},
                                detail::PointerRange{p, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto cg_four_sums(Reducer<B>& reducer, const T* r, const T* ap, const T* p, std::int64_t n, Options... options) {
    return sumac::cg_four_sums(reducer, detail::PointerRange{r, n}, detail::PointerRange{ap, n},
                               detail::PointerRange{p, n}, options...);
}

template <Backend B, Scalar T, CallOption... Options>
auto heavy_quark_residual(Reducer<B>& reducer, const T* x, const T* r, std::int64_t n, std::int64_t site_size,
                          Options... options) {
    return sumac::heavy_quark_residual(reducer, detail::PointerRange{x, n}, detail::PointerRange{r, n}, site_size,
                                       options...);
}

}  // namespace sumac
