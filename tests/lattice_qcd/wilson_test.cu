// The Wilson operator, against a serial one and its own symmetries.
#include "lattice_qcd/generate.hpp"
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

void expect_close(const Quarks& a, const Quarks& b) {
    for (std::size_t i = 0; i < 12 * a.size(); ++i) {
        ASSERT_LT(abs(a[i / 12][i / 3 % 4][i % 3] - b[i / 12][i / 3 % 4][i % 3]), 4e-15) << i;
    }
}

/// M in or M† in, by the example's code. It also checks the fused norm, and the sweep that has none.
template <class B>
Quarks applied(sumac::Reducer<B>& reducer, const reference::Field& field, const Quarks& in, bool dagger = false) {
    const qcd::GaugeField links = stored(reducer.backend(), field);
    std::vector<double> reals(qcd::reals_in_field(links.lattice));
    for (int i = 0; i < 12 * field.sites(); ++i) {
        qcd::component(reals.data(), i / 12, i / 3 % 4, i % 3) = stored(in[i / 12][i / 3 % 4][i % 3]);
    }
    const sumac::Buffer<double> from{reducer.backend(), reals};
    sumac::Buffer<double> fused{reducer.backend(), from.size()};
    sumac::Buffer<double> plain{reducer.backend(), from.size()};
    const qcd::Wilson forward{links.links(), kappa};
    const qcd::Wilson wilson = dagger ? forward.dagger() : forward;
    qcd::WilsonSweep sweep{reducer};
    sweep({wilson, from.data(), plain.data()});
    const double norm = sweep.with_norm({wilson, from.data(), fused.data()}).get();
    EXPECT_EQ(sweep.with_norm({wilson, from.data(), fused.data()}).get(), norm);
    reals = fused.to_vector();
    EXPECT_EQ(plain.to_vector(), reals);
    Quarks out(field.sites());
    for (int i = 0; i < 12 * field.sites(); ++i) {
        const qcd::Complex z = qcd::component(reals.data(), i / 12, i / 3 % 4, i % 3);
        out[i / 12][i / 3 % 4][i % 3] = {z.real, z.imag};
    }
    EXPECT_NEAR(norm / inner(out, out).real(), 1, 1e-15);
    return out;
}

constexpr reference::Point shapes[] = {{1, 1, 1, 1}, {2, 3, 5, 4}, {33, 2, 2, 1}, {1, 2, 1, 37}};

TYPED_TEST(WilsonOperator, AnyExtentsAgreeWithTheReference) {
    for (const reference::Point extents : shapes) {
        const reference::Field field{extents, 1};
        const Quarks in = random_quarks(field.sites(), 2);
        expect_close(applied(this->reducer(), field, in), reference::wilson(field, kappa, in));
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
    const std::vector<double> values = random_vector<double>(qcd::reals_in_field(lattice), 1);
    const auto results = [&](auto& reducer) {
        const qcd::GaugeField field = qcd::generate(reducer, lattice, 2);
        const sumac::Buffer<double> in{reducer.backend(), values};
        sumac::Buffer<double> between{reducer.backend(), in.size()};
        sumac::Buffer<double> out{reducer.backend(), in.size()};
        const qcd::Wilson wilson{field.links(), kappa};
        qcd::WilsonSweep sweep{reducer};
        const auto norm = sweep.with_norm({wilson, in.data(), between.data()});
        sweep({wilson.dagger(), between.data(), out.data()});
        return std::pair{norm.get(), out.to_vector()};
    };
    sumac::Reducer cpu{sumac::Cpu{}};
    EXPECT_TRUE(results(this->reducer()) == results(cpu));
}
#endif

}  // namespace
