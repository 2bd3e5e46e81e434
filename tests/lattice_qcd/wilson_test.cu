// The Wilson operator, against a serial one and its own symmetries.
#include "lattice_qcd/generate.hpp"
#include "lattice_qcd/operator.hpp"
#include "lattice_qcd/tiles.hpp"
#include "lattice_qcd/wilson_sweep.hpp"
#ifdef SUMAC_WITH_CUDA
#include "lattice_qcd/wilson_sweep.cuh"
#endif
#include "reference/wilson.hpp"
#include "support/data.hpp"

namespace {

using reference::Number;
using reference::Quarks;

SUMAC_SUITE(WilsonOperator, BothBackends);

constexpr double kappa = 0.13;

Quarks random_quarks(int sites, std::uint64_t seed) {
    const auto values = random_vector<std::complex<double>>(12L * sites, seed, 1);
    Quarks quarks(sites);
    for (int i = 0; i < 12 * sites; ++i) quarks[i / 12][i / 3 % 4][i % 3] = values[i];
    return quarks;
}

Number inner(const Quarks& a, const Quarks& b) {
    Number sum = 0;
    for (std::size_t i = 0; i < 12 * a.size(); ++i)
        sum += conj(a[i / 12][i / 3 % 4][i % 3]) * b[i / 12][i / 3 % 4][i % 3];
    return sum;
}

void expect_close(const Quarks& a, const Quarks& b, double limit = 4e-15) {
    for (std::size_t i = 0; i < 12 * a.size(); ++i) {
        ASSERT_LT(abs(a[i / 12][i / 3 % 4][i % 3] - b[i / 12][i / 3 % 4][i % 3]), limit) << i;
    }
}

template <class Real>
void put(const Quarks& quarks, const qcd::Lattice& lattice, qcd::Parity parity, qcd::ComplexOf<Real>* field) {
    for (int i = 0; i < 12 * lattice.sites(parity); ++i) {
        const Number z = quarks[lattice.site_at(i / 12, parity)][i / 3 % 4][i % 3];
        qcd::component(field, i / 12, i % 12) = {static_cast<Real>(z.real()), static_cast<Real>(z.imag())};
    }
}

/// The sites of the other parity are zero.
template <class Real>
Quarks taken(const qcd::ComplexOf<Real>* field, const qcd::Lattice& lattice, qcd::Parity parity) {
    Quarks quarks(lattice.sites());
    for (int i = 0; i < 12 * lattice.sites(parity); ++i) {
        const auto z = qcd::component(field, i / 12, i % 12);
        quarks[lattice.site_at(i / 12, parity)][i / 3 % 4][i % 3] = {z.real, z.imag};
    }
    return quarks;
}

/// M in or M† in, by the example's code. It also checks the fused norm, and the sweep that has none.
template <class B>
Quarks applied(sumac::Reducer<B>& reducer, const reference::Field& field, const Quarks& in, bool dagger = false) {
    const qcd::GaugeField links = stored(reducer.backend(), field);
    std::vector<qcd::Complex> numbers(qcd::elements_in_field(links.lattice));
    put(in, links.lattice, qcd::Parity::both, numbers.data());
    const qcd::QuarkField<double> from{reducer.backend(), numbers};
    qcd::QuarkField<double> fused{reducer.backend(), from.size()};
    qcd::QuarkField<double> plain{reducer.backend(), from.size()};
    const qcd::Wilson forward{links.links(), kappa};
    const qcd::Wilson wilson = dagger ? forward.dagger() : forward;
    const qcd::WilsonSite<double> to_fused{wilson, {from.data(), fused.data()}};
    qcd::WilsonSweep sweep{reducer};
    sweep(qcd::WilsonSite<double>{wilson, {from.data(), plain.data()}});
    const double norm = sweep.with_norm(to_fused).get();
    EXPECT_EQ(sweep.with_norm(to_fused).get(), norm);
    EXPECT_TRUE(reals_of(plain) == reals_of(fused));
    Quarks out = taken(fused.to_vector().data(), links.lattice, qcd::Parity::both);
    EXPECT_NEAR(norm / inner(out, out).real(), 1, 1e-15);
    return out;
}

/// A in, from M alone. On even sites M in has -κ H in on the odd ones, and M of those has κ² H H in on the even.
Quarks preconditioned(const reference::Field& field, const Quarks& in, bool is_even_odd) {
    if (!is_even_odd) return reference::wilson(field, kappa, in);
    const auto only = [&](int parity, Quarks quarks) {
        for (int site = 0; site < field.sites(); ++site) {
            const reference::Point x = field.point(site);
            if ((x[0] + x[1] + x[2] + x[3]) % 2 != parity) quarks[site] = {};
        }
        return quarks;
    };
    Quarks out = only(0, in);
    const Quarks twice = only(0, reference::wilson(field, kappa, only(1, reference::wilson(field, kappa, out))));
    for (int i = 0; i < 12 * field.sites(); ++i) out[i / 12][i / 3 % 4][i % 3] -= twice[i / 12][i / 3 % 4][i % 3];
    return out;
}

template <class Real, class B>
void expect_operator(sumac::Reducer<B>& reducer, reference::Point extents, bool is_even_odd, int fields, double limit) {
    const reference::Field field{extents, 9};
    const qcd::GaugeField links = stored(reducer.backend(), field);
    qcd::Operator<B, Real> a{reducer, {links.links(), kappa}, {}, fields};
    std::vector<qcd::ComplexOf<Real>> numbers(fields * a.elements());
    for (int k = 0; k < fields; ++k)
        put(random_quarks(field.sites(), k), links.lattice, a.parity(), &numbers[k * a.elements()]);
    const qcd::QuarkField<Real> in{reducer.backend(), numbers};
    qcd::QuarkField<Real> out{reducer.backend(), in.size()};
    a.apply(in.data(), out.data());
    numbers = out.to_vector();
    for (int k = 0; k < fields; ++k) {
        expect_close(taken(&numbers[k * a.elements()], links.lattice, a.parity()),
                     preconditioned(field, random_quarks(field.sites(), k), is_even_odd), limit);
    }
}

constexpr reference::Point shapes[] = {{1, 1, 1, 1}, {2, 3, 5, 4}, {33, 2, 2, 1}, {1, 2, 1, 37}};

TYPED_TEST(WilsonOperator, AnyExtentsAgreeWithTheReference) {
    for (const reference::Point extents : shapes) {
        const reference::Field field{extents, 1};
        const Quarks in = random_quarks(field.sites(), 2);
        expect_close(applied(this->reducer(), field, in), reference::wilson(field, kappa, in));
    }
}

TYPED_TEST(WilsonOperator, TheSolversOperatorIsTheSchurComplementUnlessAnExtentIsOdd) {
    for (const auto& [extents, is_even_odd] :
         {std::pair{reference::Point{2, 2, 2, 2}, true}, {{6, 2, 4, 2}, true}, {{2, 3, 2, 4}, false}}) {
        expect_operator<double>(this->reducer(), extents, is_even_odd, 1, 1e-14);
        expect_operator<float>(this->reducer(), extents, is_even_odd, 3, 5e-6);
    }
}

TYPED_TEST(WilsonOperator, ItIsGamma5HermitianAndItsDaggerIsItsAdjoint) {
    const auto gamma5 = [](Quarks quarks) {
        for (std::size_t i = 0; i < 6 * quarks.size(); ++i) quarks[i / 6][2 + (i / 3 % 2)][i % 3] *= -1;
        return quarks;
    };
    for (const reference::Point extents : shapes) {
        const reference::Field field{extents, 3};
        const Quarks u = random_quarks(field.sites(), 4);
        const Quarks v = random_quarks(field.sites(), 5);
        const Quarks adjoint = applied(this->reducer(), field, u, true);
        expect_close(adjoint, gamma5(applied(this->reducer(), field, gamma5(u))));
        EXPECT_LT(abs(inner(adjoint, v) - inner(u, applied(this->reducer(), field, v))), 1e-13);
    }
}

TYPED_TEST(WilsonOperator, ItCommutesWithAGaugeTransformation) {
    for (const reference::Point extents : shapes) {
        const reference::Field field{extents, 6};
        const reference::Field rotations{extents, 7};
        const auto rotated = [&](const Quarks& quarks) {
            Quarks turned(quarks.size());
            for (int i = 0; i < 36 * field.sites(); ++i) {
                const reference::Link& g = rotations.at(field.point(i / 36), 0);
                turned[i / 36][i / 9 % 4][i / 3 % 3] += g[i / 3 % 3][i % 3] * quarks[i / 36][i / 9 % 4][i % 3];
            }
            return turned;
        };
        const Quarks in = random_quarks(field.sites(), 8);
        expect_close(applied(this->reducer(), field.transformed(rotations), rotated(in)),
                     rotated(applied(this->reducer(), field, in)));
    }
}

#ifdef SUMAC_WITH_CUDA
SUMAC_SUITE(WilsonOperatorLarge, OnGpu);

TYPED_TEST(WilsonOperatorLarge, SeveralRaggedBandsHaveTheBitsOfTheCpu) {
    const qcd::Lattice lattice{{27, 25, 26, 5}};
    const auto results = [&](auto& reducer) {
        const qcd::GaugeField field = qcd::generate(reducer, lattice, 2);
        const auto in = random_field<double>(reducer.backend(), qcd::elements_in_field(lattice));
        qcd::QuarkField<double> between{reducer.backend(), in.size()};
        qcd::QuarkField<double> out{reducer.backend(), in.size()};
        const qcd::Wilson wilson{field.links(), kappa};
        qcd::WilsonSweep sweep{reducer};
        const auto norm = sweep.with_norm(qcd::WilsonSite<double>{wilson, {in.data(), between.data()}});
        sweep(qcd::WilsonSite<double>{wilson.dagger(), {between.data(), out.data()}});
        return std::pair{norm.get(), reals_of(out)};
    };
    sumac::Reducer cpu{sumac::Cpu{}};
    EXPECT_TRUE(results(this->reducer()) == results(cpu));
}

TYPED_TEST(WilsonOperatorLarge, HalfFieldsInSinglePrecisionHaveTheBitsOfTheCpu) {
    const auto results = [&]<class B>(sumac::Reducer<B>& reducer) {
        const qcd::GaugeField field = qcd::generate(reducer, {{22, 26, 18, 8}}, 2);
        qcd::Operator<B, float> a{reducer, {field.links(), kappa}, {}, 3};
        const auto in = random_field<float>(reducer.backend(), 3 * a.elements());
        qcd::QuarkField<float> out{reducer.backend(), in.size()};
        a.apply(in.data(), out.data());
        return reals_of(out);
    };
    sumac::Reducer cpu{sumac::Cpu{}};
    EXPECT_TRUE(results(this->reducer()) == results(cpu));
}
#endif

}  // namespace
