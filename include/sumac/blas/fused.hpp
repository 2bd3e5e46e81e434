// Several sums, or an update and its sums, from one pass over the vectors.
//
// The updates are those of updates.hpp, bit for bit, and have its rules. The sums see the values as they are stored.
#pragma once

#include <cstdint>

#include <sumac/blas/operands.hpp>
#include <sumac/call_options.hpp>

namespace sumac {

template <class T>
struct DotWithNorms {
    T dot;
    double x_norm_squared;
    double y_norm_squared;
};

struct CgStepSums {
    double r_norm_squared;
    double r_dot_change;  ///< Re⟨r_new, r_new - r_old⟩, with the difference taken in double.
};

struct CgThreeSums {
    double r_norm_squared;
    double ap_norm_squared;
    double p_dot_ap;  ///< Its real part.
};

struct CgFourSums {
    double r_norm_squared;
    double ap_norm_squared;
    double p_dot_ap;  ///< Its real part.
    double p_norm_squared;
};

namespace detail::entry {

FutureHandle axpby_norm_squared(const Call& call, const Factor& a, const VectorView& x, const Factor& b,
                                const VectorView& y, const VectorView& out);
FutureHandle axpy_dot(const Call& call, const Factor& a, const VectorView& x, const VectorView& y, const VectorView& z);
FutureHandle cg_step(const Call& call, const Factor& alpha, const VectorView& p, const VectorView& ap,
                     const VectorView& x, const VectorView& r);
FutureHandle dot_with_norms(const Call& call, const VectorView& x, const VectorView& y);
FutureHandle cg_sums(const Call& call, bool four, const VectorView& r, const VectorView& ap, const VectorView& p);
FutureHandle heavy_quark_residual(const Call& call, const VectorView& x, const VectorView& r, std::int64_t site_size);

}  // namespace detail::entry

/// y += a x, and |y|² as a `Future<double>`.
template <Backend B, Vector X, OutputLike<X> Y, CallOption... Options>
auto axpy_norm_squared(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, Y&& y, Options... options) {
    return detail::call_for<double>(reducer, "axpy_norm_squared", options...)(
        detail::entry::axpby_norm_squared, a.factor, detail::view_of("x", x), detail::Factor{}, detail::view_of("y", y),
        detail::view_of("y", y));
}

/// y = a x + b y, and |y|² as a `Future<double>`.
template <Backend B, Vector X, OutputLike<X> Y, CallOption... Options>
auto axpby_norm_squared(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, CoefficientOf<X> b, Y&& y,
                        Options... options) {
    return detail::call_for<double>(reducer, "axpby_norm_squared", options...)(
        detail::entry::axpby_norm_squared, a.factor, detail::view_of("x", x), b.factor, detail::view_of("y", y),
        detail::view_of("y", y));
}

/// out = x - y, and |out|² as a `Future<double>`.
template <Backend B, Vector X, VectorLike<X> Y, OutputLike<X> Out, CallOption... Options>
auto subtract_norm_squared(Reducer<B>& reducer, const X& x, const Y& y, Out&& out, Options... options) {
    return detail::call_for<double>(reducer, "subtract_norm_squared", options...)(
        detail::entry::axpby_norm_squared, detail::Factor{}, detail::view_of("x", x), detail::Factor{{-1, 0}},
        detail::view_of("y", y), detail::view_of("out", out));
}

/// y += a x, and then `dot(z, y)` as a `Future<Wide<T>>`. If z is y, it too has the new values.
template <Backend B, Vector X, OutputLike<X> Y, VectorLike<X> Z, CallOption... Options>
auto axpy_dot(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, Y&& y, const Z& z, Options... options) {
    return detail::call_for<Wide<ElementOf<X>>>(reducer, "axpy_dot", options...)(
        detail::entry::axpy_dot, a.factor, detail::view_of("x", x), detail::view_of("y", y), detail::view_of("z", z));
}

/// x += alpha p and r -= alpha ap, with a `Future<CgStepSums>`. x and r are different vectors.
template <Backend B, Vector P, VectorLike<P> Ap, OutputLike<P> X, OutputLike<P> R, CallOption... Options>
auto cg_step(Reducer<B>& reducer, Coefficient<double> alpha, const P& p, const Ap& ap, X&& x, R&& r,
             Options... options) {
    return detail::call_for<CgStepSums>(reducer, "cg_step", options...)(
        detail::entry::cg_step, alpha.factor, detail::view_of("p", p), detail::view_of("ap", ap),
        detail::view_of("x", x), detail::view_of("r", r));
}

/// `dot(x, y)`, |x|² and |y|², as a `Future<DotWithNorms<Wide<T>>>`.
template <Backend B, Vector X, VectorLike<X> Y, CallOption... Options>
auto dot_with_norms(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_for<DotWithNorms<Wide<ElementOf<X>>>>(reducer, "dot_with_norms", options...)(
        detail::entry::dot_with_norms, detail::view_of("x", x), detail::view_of("y", y));
}

/// The sums of an iteration of pipelined CG, as a `Future<CgThreeSums>`.
template <Backend B, Vector R, VectorLike<R> Ap, VectorLike<R> P, CallOption... Options>
auto cg_three_sums(Reducer<B>& reducer, const R& r, const Ap& ap, const P& p, Options... options) {
    return detail::call_for<CgThreeSums>(reducer, "cg_three_sums", options...)(
        detail::entry::cg_sums, false, detail::view_of("r", r), detail::view_of("ap", ap), detail::view_of("p", p));
}

/// The same with |p|², which reliable updates need, as a `Future<CgFourSums>`.
template <Backend B, Vector R, VectorLike<R> Ap, VectorLike<R> P, CallOption... Options>
auto cg_four_sums(Reducer<B>& reducer, const R& r, const Ap& ap, const P& p, Options... options) {
    return detail::call_for<CgFourSums>(reducer, "cg_four_sums", options...)(
        detail::entry::cg_sums, true, detail::view_of("r", r), detail::view_of("ap", ap), detail::view_of("p", p));
}

/// The mean over sites of |r|² / |x|², as a `Future<double>`. A site is `site_size` consecutive elements, at most 1024,
/// and its ratio is found in double. A site where |x|² is 0 counts as 1, and no sites give 0.
template <Backend B, Vector X, VectorLike<X> R, CallOption... Options>
auto heavy_quark_residual(Reducer<B>& reducer, const X& x, const R& r, std::int64_t site_size, Options... options) {
    return detail::call_for<double>(reducer, "heavy_quark_residual", options...)(
        detail::entry::heavy_quark_residual, detail::view_of("x", x), detail::view_of("r", r), site_size);
}

}  // namespace sumac
