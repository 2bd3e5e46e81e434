// The updates of vectors.
#include <cstdint>

#include <sumac/blas/updates.hpp>
#include <sumac/detail/ops/elementwise.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/factors.hpp"
#include "algorithms/fuse/fusion.hpp"
#include "algorithms/vectors.hpp"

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
        out = axpby_of(a, x, b, y);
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

void entry::fill(const Call& call, const Formula& value, const Operand& x) {
    if (!are_plain({&x}, {&value})) {
        Fusion{call}.fill(x, value).update();
        return;
    }
    const auto check = [&] { require_vectors(call, {}, {x}, {{"value", value.factor()}}); };
    with_scalar(call, x, [&]<class T>(Tag<T>) {
        update_elements(call, check, x.size * parts_in<T>,
                        Fill<T>{const_cast<RealOf<T>*>(elements<RealOf<T>>(x)), value.factor()});
    });
}

void entry::copy(const Call& call, const Operand& x, const Operand& y) {
    if (!are_plain({&x, &y})) {
        Fusion{call}.assign(y, {{Fusion::one, x}}).update();
        return;
    }
    const auto check = [&] { require_vectors(call, {x}, {y}); };
    with_parts(call, x, [&]<class T>(Tag<T>, int parts) {
        update_elements(call, check, x.size * parts, elementwise<1>(Copy{}, elements<T>(x), elements<T>(y)));
    });
}

void entry::scale(const Call& call, const Formula& a, const Operand& x) {
    if (!are_plain({&x}, {&a})) {
        Fusion{call}.assign(x, {{a, x}}).update();
        return;
    }
    const auto check = [&] { require_vectors(call, {}, {x}, {{"a", a.factor()}}); };
    with_parts_unless(a.factor().may_be_complex(), call, x, [&]<class T>(Tag<T>, std::int64_t n) {
        update_elements(call, check, n,
                        elementwise<1>(WithFactors<Scale, T>{{a.factor()}}, elements<T>(x), elements<T>(x)));
    });
}

void entry::axpby(const Call& call, const Formula& a, const Operand& x, const Formula& b, const Operand& y) {
    if (!are_plain({&x, &y}, {&a, &b})) {
        Fusion{call}.assign(y, {{b, y}, {a, x}}).update();
        return;
    }
    const auto check = [&] { require_vectors(call, {x}, {y}, {{"a", a.factor()}, {"b", b.factor()}}); };
    with_parts_unless(
        a.factor().may_be_complex() || b.factor().may_be_complex(), call, x, [&]<class T>(Tag<T>, std::int64_t n) {
            const WithFactors<Axpby, T, 2> step{{a.factor(), b.factor()}};
            update_elements(call, check, n, elementwise<1>(step, elements<T>(x), elements<T>(y), elements<T>(y)));
        });
}

void entry::cg_direction(const Call& call, const Formula& alpha, const Formula& beta, const Operand& r,
                         const Operand& p, const Operand& x) {
    if (!are_plain({&r, &p, &x}, {&alpha, &beta})) {
        Fusion{call}
            .with_real_coefficients()
            .assign(x, {{Fusion::one, x}, {alpha, p}})
            .assign(p, {{Fusion::one, r}, {beta, p}})
            .update();
        return;
    }
    const auto check = [&] {
        require_vectors(call, {r}, {p, x}, {{"alpha", alpha.factor(), true}, {"beta", beta.factor(), true}});
    };
    with_parts(call, r, [&]<class T>(Tag<T>, int parts) {
        const WithFactors<CgDirection, T, 2> step{{alpha.factor(), beta.factor()}};
        update_elements(
            call, check, r.size * parts,
            elementwise<2>(step, elements<T>(r), elements<T>(p), elements<T>(x), elements<T>(p), elements<T>(x)));
    });
}

}  // namespace sumac::detail
