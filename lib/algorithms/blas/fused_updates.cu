// The updates that also give sums.
#include <cstdint>

#include <cuda/std/array>

#include <sumac/blas/fused.hpp>
#include <sumac/detail/ops/elementwise.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/factors.hpp"
#include "algorithms/fuse/fusion.hpp"
#include "algorithms/vectors.hpp"

namespace sumac::detail {

template <class T>
struct AxpbyThenSquare {
    T a;
    T b;

    SUMAC_HOST_DEVICE auto operator()(T x, T y, T& out) const {
        out = axpby_of(a, x, b, y);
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

FutureHandle entry::axpby_norm_squared(const Call& call, const Formula& a, const Operand& x, const Formula& b,
                                       const Operand& y, const Operand& out) {
    if (!are_plain({&x, &y, &out}, {&a, &b})) {
        const Operand& old = is_same_memory(y, out) ? out : y;
        return Fusion{call}.assign(out, {{b, old}, {a, x}}).sum(SumKind::norm_squared, out).reduce();
    }
    const auto check = [&] { require_vectors(call, {x, y}, {out}, {{"a", a.factor()}, {"b", b.factor()}}); };
    return with_parts_unless(
        a.factor().may_be_complex() || b.factor().may_be_complex(), call, x, [&]<class T>(Tag<T>, std::int64_t n) {
            const WithFactors<AxpbyThenSquare, T, 2> step{{a.factor(), b.factor()}};
            return reduce_sums(call, check, n, OneSum{},
                               elementwise<1>(step, elements<T>(x), elements<T>(y), elements<T>(out)));
        });
}

FutureHandle entry::axpy_dot(const Call& call, const Formula& a, const Operand& x, const Operand& y, const Operand& z) {
    if (!are_plain({&x, &y, &z}, {&a}))
        return Fusion{call}
            .assign(y, {{Fusion::one, y}, {a, x}})
            .sum(SumKind::dot, is_same_memory(z, y) ? y : z, y)
            .reduce();
    const auto check = [&] { require_vectors(call, {x, z}, {y}, {{"a", a.factor()}}); };
    return with_scalar(call, x, [&]<class T>(Tag<T>) {
        const AxpyThenDotWithFactor<T> step{a.factor(), z.data == y.data};
        return reduce_sums<T>(call, check, x.size, OneSum{},
                              elementwise<1>(step, elements<T>(x), elements<T>(y), elements<T>(z), elements<T>(y)));
    });
}

FutureHandle entry::cg_step(const Call& call, const Formula& alpha, const Operand& p, const Operand& ap,
                            const Operand& x, const Operand& r) {
    if (!are_plain({&p, &ap, &x, &r}, {&alpha})) {
        const GlobalScope scope{call};
        const Formula minus_alpha = -alpha;
        const Operand old_r = r;  // NOLINT(performance-unnecessary-copy-initialization): it keeps the old values.
        return Fusion{call}
            .with_real_coefficients()
            .assign(x, {{Fusion::one, x}, {alpha, p}})
            .assign(r, {{Fusion::one, old_r}, {minus_alpha, ap}})
            .sum(SumKind::norm_squared, r)
            .sum(SumKind::change, r, old_r)
            .reduce();
    }
    const auto check = [&] { require_vectors(call, {p, ap}, {x, r}, {{"alpha", alpha.factor(), true}}); };
    return with_parts(call, p, [&]<class T>(Tag<T>, int parts) {
        const auto step = elementwise<2>(WithFactors<CgStep, T>{{alpha.factor()}}, elements<T>(p), elements<T>(ap),
                                         elements<T>(x), elements<T>(r), elements<T>(x), elements<T>(r));
        return reduce_sums(call, check, p.size * parts, SumsOf<2>{}, step);
    });
}

}  // namespace sumac::detail
