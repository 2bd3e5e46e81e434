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

namespace detail {

/// The calls that update.
template <Backend B, class T>
struct CompiledSteps {
    static FutureHandle axpby_norm_squared(Reducer<B>& reducer, const char* call, const Factor& a, const VectorView& x,
                                           const Factor& b, const VectorView& y, const VectorView& out,
                                           const Request& request);
    static FutureHandle axpy_dot(Reducer<B>& reducer, const Factor& a, const VectorView& x, const VectorView& y,
                                 const VectorView& z, const Request& request);
    static FutureHandle cg_step(Reducer<B>& reducer, const Factor& alpha, const VectorView& p, const VectorView& ap,
                                const VectorView& x, const VectorView& r, const Request& request);
};

/// The calls that only read.
template <Backend B, class T>
struct CompiledGauges {
    static FutureHandle dot_with_norms(Reducer<B>& reducer, const VectorView& x, const VectorView& y,
                                       const Request& request);
    static FutureHandle cg_sums(Reducer<B>& reducer, bool four, const VectorView& r, const VectorView& ap,
                                const VectorView& p, const Request& request);
    static FutureHandle heavy_quark_residual(Reducer<B>& reducer, const VectorView& x, const VectorView& r,
                                             std::int64_t site_size, const Request& request);
};

template <Backend B, class X>
using StepsOf = CompiledSteps<B, Stored<ElementOf<X>>>;

template <Backend B, class X>
using GaugesOf = CompiledGauges<B, Stored<ElementOf<X>>>;

template <Backend B, class X, class Y, class... Options>
auto call_axpby(Reducer<B>& reducer, const char* call, CoefficientOf<X> a, const X& x, CoefficientOf<X> b, const Y& y,
                const VectorView& out, Options... options) {
    const auto compiled = [&](const Request& request) {
        return StepsOf<B, X>::axpby_norm_squared(reducer, call, a.factor, view_of("x", x), b.factor, view_of("y", y),
                                                 out, request);
    };
    return call_rounded<double>(reducer, compiled, options...);
}

template <class Sums, Backend B, class R, class Ap, class P, class... Options>
auto call_cg_sums(Reducer<B>& reducer, const R& r, const Ap& ap, const P& p, Options... options) {
    const auto compiled = [&](const Request& request) {
        return GaugesOf<B, R>::cg_sums(reducer, std::same_as<Sums, CgFourSums>, view_of("r", r), view_of("ap", ap),
                                       view_of("p", p), request);
    };
    return call_rounded<Sums>(reducer, compiled, options...);
}

}  // namespace detail

/// y += a x, and |y|² as a `Future<double>`.
template <Backend B, Vector X, OutputLike<X> Y, CallOption... Options>
auto axpy_norm_squared(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, Y&& y, Options... options) {
    return detail::call_axpby(reducer, "axpy_norm_squared", a, x, 1, y, detail::view_of("y", y), options...);
}

/// y = a x + b y, and |y|² as a `Future<double>`.
template <Backend B, Vector X, OutputLike<X> Y, CallOption... Options>
auto axpby_norm_squared(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, CoefficientOf<X> b, Y&& y,
                        Options... options) {
    return detail::call_axpby(reducer, "axpby_norm_squared", a, x, b, y, detail::view_of("y", y), options...);
}

/// out = x - y, and |out|² as a `Future<double>`.
template <Backend B, Vector X, VectorLike<X> Y, OutputLike<X> Out, CallOption... Options>
auto subtract_norm_squared(Reducer<B>& reducer, const X& x, const Y& y, Out&& out, Options... options) {
    return detail::call_axpby(reducer, "subtract_norm_squared", 1, x, -1, y, detail::view_of("out", out), options...);
}

/// y += a x, and then `dot(z, y)` as a `Future<Wide<T>>`. If z is y, it too has the new values.
template <Backend B, Vector X, OutputLike<X> Y, VectorLike<X> Z, CallOption... Options>
auto axpy_dot(Reducer<B>& reducer, CoefficientOf<X> a, const X& x, Y&& y, const Z& z, Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::StepsOf<B, X>::axpy_dot(reducer, a.factor, detail::view_of("x", x), detail::view_of("y", y),
                                               detail::view_of("z", z), request);
    };
    return detail::call_rounded<Wide<ElementOf<X>>>(reducer, compiled, options...);
}

/// x += alpha p and r -= alpha ap, with a `Future<CgStepSums>`. x and r are different vectors.
template <Backend B, Vector P, VectorLike<P> Ap, OutputLike<P> X, OutputLike<P> R, CallOption... Options>
auto cg_step(Reducer<B>& reducer, Coefficient<double> alpha, const P& p, const Ap& ap, X&& x, R&& r,
             Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::StepsOf<B, P>::cg_step(reducer, alpha.factor, detail::view_of("p", p), detail::view_of("ap", ap),
                                              detail::view_of("x", x), detail::view_of("r", r), request);
    };
    return detail::call_rounded<CgStepSums>(reducer, compiled, options...);
}

/// `dot(x, y)`, |x|² and |y|², as a `Future<DotWithNorms<Wide<T>>>`.
template <Backend B, Vector X, VectorLike<X> Y, CallOption... Options>
auto dot_with_norms(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::GaugesOf<B, X>::dot_with_norms(reducer, detail::view_of("x", x), detail::view_of("y", y),
                                                      request);
    };
    return detail::call_rounded<DotWithNorms<Wide<ElementOf<X>>>>(reducer, compiled, options...);
}

/// The sums of an iteration of pipelined CG, as a `Future<CgThreeSums>`.
template <Backend B, Vector R, VectorLike<R> Ap, VectorLike<R> P, CallOption... Options>
auto cg_three_sums(Reducer<B>& reducer, const R& r, const Ap& ap, const P& p, Options... options) {
    return detail::call_cg_sums<CgThreeSums>(reducer, r, ap, p, options...);
}

/// The same with |p|², which reliable updates need, as a `Future<CgFourSums>`.
template <Backend B, Vector R, VectorLike<R> Ap, VectorLike<R> P, CallOption... Options>
auto cg_four_sums(Reducer<B>& reducer, const R& r, const Ap& ap, const P& p, Options... options) {
    return detail::call_cg_sums<CgFourSums>(reducer, r, ap, p, options...);
}

/// The mean over sites of |r|² / |x|², as a `Future<double>`. A site is `site_size` consecutive elements, at most 1024,
/// and its ratio is found in double. A site where |x|² is 0 counts as 1, and no sites give 0.
template <Backend B, Vector X, VectorLike<X> R, CallOption... Options>
auto heavy_quark_residual(Reducer<B>& reducer, const X& x, const R& r, std::int64_t site_size, Options... options) {
    const auto compiled = [&](const detail::Request& request) {
        return detail::GaugesOf<B, X>::heavy_quark_residual(reducer, detail::view_of("x", x), detail::view_of("r", r),
                                                            site_size, request);
    };
    return detail::call_rounded<double>(reducer, compiled, options...);
}

}  // namespace sumac
