// Calls whose results fit a double, on elements whose squares or moduli do not.
#include <cmath>
#include <complex>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"

namespace {

using namespace sumac;
using Z = std::complex<double>;

SUMAC_SUITE(Scales, BothBackends);

TYPED_TEST(Scales, TheHeavyQuarkResidualIsTheSameAtAnyScale) {
    const auto residual = [&](double x, double r) {
        const auto solution = this->buffer(std::vector(24, Z{x, -x}));
        return heavy_quark_residual(this->reducer(), solution, this->buffer(std::vector(24, Z{r, r})), 12).get();
    };
    for (const double x : {1e-305, 1e-170, 1e-160, 1e-145, 1e-143, 1.0, 1e152, 1e155, 1e160, 1e308}) {
        EXPECT_NEAR(residual(x, x / 1000), 1e-6, 1e-20) << x;
    }
    for (int exponent = -1070; exponent < 1020; exponent += 13) {
        EXPECT_EQ(residual(std::ldexp(1, exponent), std::ldexp(3, exponent - 2)), 9.0 / 16) << exponent;
    }
    EXPECT_EQ(residual(0x1p-600, 0x1p-200), 0x1p800);
    EXPECT_EQ(residual(0x1p700, 0x1p300), 0x1p-800);
    EXPECT_EQ(residual(1e-160, 0), 0);
    EXPECT_EQ(residual(0, 1e-160), 1);
    EXPECT_TRUE(std::isnan(residual(1e-160, not_a_number)));
}

TYPED_TEST(Scales, TheGreatestModulusIsFoundWhereModuliOverflowOrUnderflow) {
    const auto greatest = [&](const std::vector<Z>& x) { return argmax_abs(this->reducer(), this->buffer(x)).get(); };
    EXPECT_EQ(greatest({{1.3e308, 1.3e308}, {1.7e308, 1.7e308}}), (Indexed{infinity, 1}));
    EXPECT_EQ(greatest({{1.7e308, 1.7e308}, {infinity, 0}, {infinity, infinity}}), (Indexed{infinity, 1}));
    EXPECT_EQ(greatest({{infinity, 0}, {0, not_a_number}, {-not_a_number, 0}}).index, 1);
    constexpr double least = 0x1p-1074;
    EXPECT_EQ(greatest({{4 * least, 0}, {3 * least, 3 * least}}), (Indexed{4 * least, 1}));
    EXPECT_EQ(greatest({{0, 0}, {0, 0}}), (Indexed{0.0, 0}));
    for (int exponent = -1072; exponent < 1020; exponent += 7) {
        const double unit = std::ldexp(1, exponent);
        EXPECT_EQ(greatest({{4.5 * unit, 0}, {3 * unit, -4 * unit}, {0, 5 * unit}}), (Indexed{5 * unit, 1}))
            << exponent;
    }
}

TYPED_TEST(Scales, AResidentQuotientIsTheSameAtAnyScale) {
    const auto quotient = [&](Z a, Z b) {
        const auto numbers = this->template buffer<Z>({a, b});
        Buffer<Z> result{this->backend, 1};
        fill(this->reducer(), Resident{numbers.data()} / Resident{numbers.data() + 1}, result);
        return result.to_vector()[0];
    };
    for (const double unit : {0x1p-1074, 1.0, 0x1p1021}) {
        EXPECT_EQ(quotient({7 * unit, unit}, {6 * unit, 3 * unit}), Z(1, -1.0 / 3)) << unit;
    }
    EXPECT_EQ(quotient({7 * 0x1p-800, 0x1p-800}, {6 * 0x1p-1074, 3 * 0x1p-1074}), Z(0x1p274, -0x1p274 / 3));
    EXPECT_EQ(quotient({1.5e308, 0}, {1.5e308, 1.5e308}), Z(0.5, -0.5));
}

}  // namespace
