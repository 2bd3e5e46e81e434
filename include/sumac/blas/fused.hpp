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

FutureHandle axpby_norm_squared(const Call& call, const Formula& a, const Operand& x, const Formula& b,
                                const Operand& y, const Operand& out);
FutureHandle axpy_dot(const Call& call, const Formula& a, const Operand& x, const Operand& y, const Operand& z);
FutureHandle cg_step(const Call& call, const Formula& alpha, const Operand& p, const Operand& ap, const Operand& x,
                     const Operand& r);
FutureHandle dot_with_norms(const Call& call, const Operand& x, const Operand& y);
FutureHandle cg_sums(const Call& call, bool four, const Operand& r, const Operand& ap, const Operand& p);
FutureHandle heavy_quark_residual(const Call& call, const Operand& x, const Operand& r, std::int64_t site_size);

}  // namespace detail::entry

/// y += a x, and |y|² as a `Future<double>`.
template <Backend B, AnyVector X, AnyOutput<X> Y, CallOption... Options>
auto axpy_norm_squared(Reducer<B>& reducer, const CoefficientOf<Y>& a, const X& x, Y&& y, Options... options) {
    return detail::call_for_members<double, detail::any_batch<X, Y>>(reducer, "axpy_norm_squared", options...)(
        detail::entry::axpby_norm_squared, a.formula, detail::operand_of("x", x), detail::Formula{},
        detail::operand_of("y", y), detail::operand_of("y", y));
}

/// y = a x + b y, and |y|² as a `Future<double>`.
template <Backend B, AnyVector X, AnyOutput<X> Y, CallOption... Options>
auto axpby_norm_squared(Reducer<B>& reducer, const CoefficientOf<Y>& a, const X& x, const CoefficientOf<Y>& b, Y&& y,
                        Options... options) {
    return detail::call_for_members<double, detail::any_batch<X, Y>>(reducer, "axpby_norm_squared", options...)(
        detail::entry::axpby_norm_squared, a.formula, detail::operand_of("x", x), b.formula, detail::operand_of("y", y),
        detail::operand_of("y", y));
}

/// out = x - y, and |out|² as a `Future<double>`.
template <Backend B, AnyVector X, AnyVector Y, AnyOutput<X, Y> Out, CallOption... Options>
auto subtract_norm_squared(Reducer<B>& reducer, const X& x, const Y& y, Out&& out, Options... options) {
    return detail::call_for_members<double, detail::any_batch<X, Y, Out>>(reducer, "subtract_norm_squared", options...)(
        detail::entry::axpby_norm_squared, detail::Formula{}, detail::operand_of("x", x), -detail::Formula{},
        detail::operand_of("y", y), detail::operand_of("out", out));
}

/// y += a x, and then `dot(z, y)` as a `Future<Wide<T>>`. If z is y, it too has the new values.
template <Backend B, AnyVector X, AnyOutput<X> Y, AnyVector Z, CallOption... Options>
auto axpy_dot(Reducer<B>& reducer, const CoefficientOf<Y>& a, const X& x, Y&& y, const Z& z, Options... options) {
    return detail::call_for_members<detail::DotOf<Y, Z>, detail::any_batch<X, Y, Z>>(reducer, "axpy_dot", options...)(
        detail::entry::axpy_dot, a.formula, detail::operand_of("x", x), detail::operand_of("y", y),
        detail::operand_of("z", z));
}

/// x += alpha p and r -= alpha ap, with a `Future<CgStepSums>`. x and r are different vectors.
template <Backend B, AnyVector P, AnyVector Ap, AnyOutput<P> X, AnyOutput<Ap> R, CallOption... Options>
auto cg_step(Reducer<B>& reducer, const Coefficient<double>& alpha, const P& p, const Ap& ap, X&& x, R&& r,
             Options... options) {
    return detail::call_for_members<CgStepSums, detail::any_batch<P, Ap, X, R>>(reducer, "cg_step", options...)(
        detail::entry::cg_step, alpha.formula, detail::operand_of("p", p), detail::operand_of("ap", ap),
        detail::operand_of("x", x), detail::operand_of("r", r));
}

/// `dot(x, y)`, |x|² and |y|², as a `Future<DotWithNorms<Wide<T>>>`.
template <Backend B, AnyVector X, AnyVector Y, CallOption... Options>
auto dot_with_norms(Reducer<B>& reducer, const X& x, const Y& y, Options... options) {
    return detail::call_for_members<DotWithNorms<detail::DotOf<X, Y>>, detail::any_batch<X, Y>>(
        reducer, "dot_with_norms", options...)(detail::entry::dot_with_norms, detail::operand_of("x", x),
                                               detail::operand_of("y", y));
}

/// The sums of an iteration of pipelined CG, as a `Future<CgThreeSums>`.
template <Backend B, AnyVector R, AnyVector Ap, AnyVector P, CallOption... Options>
auto cg_three_sums(Reducer<B>& reducer, const R& r, const Ap& ap, const P& p, Options... options) {
    return detail::call_for_members<CgThreeSums, detail::any_batch<R, Ap, P>>(reducer, "cg_three_sums", options...)(
        detail::entry::cg_sums, false, detail::operand_of("r", r), detail::operand_of("ap", ap),
        detail::operand_of("p", p));
}

/// The same with |p|², which reliable updates need, as a `Future<CgFourSums>`.
template <Backend B, AnyVector R, AnyVector Ap, AnyVector P, CallOption... Options>
auto cg_four_sums(Reducer<B>& reducer, const R& r, const Ap& ap, const P& p, Options... options) {
    return detail::call_for_members<CgFourSums, detail::any_batch<R, Ap, P>>(reducer, "cg_four_sums", options...)(
        detail::entry::cg_sums, true, detail::operand_of("r", r), detail::operand_of("ap", ap),
        detail::operand_of("p", p));
}

/// The mean over sites of |r|² / |x|², as a `Future<double>`. A site is `site_size` consecutive elements, at most 1024,
/// and its ratio is found in double. A site where |x|² is 0 counts as 1, and no sites give 0.
template <Backend B, AnyVector X, AnyVector R, CallOption... Options>
    requires(detail::parts_in<ElementOf<X>> == detail::parts_in<ElementOf<R>>)
auto heavy_quark_residual(Reducer<B>& reducer, const X& x, const R& r, std::int64_t site_size, Options... options) {
    return detail::call_for_members<double, detail::any_batch<X, R>>(reducer, "heavy_quark_residual", options...)(
        detail::entry::heavy_quark_residual, detail::operand_of("x", x), detail::operand_of("r", r), site_size);
}

}  // namespace sumac
