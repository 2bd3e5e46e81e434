// Arithmetic on coefficients in the back end's memory, against the host's own.
#include <sumac/blas.hpp>
#include <sumac/fuse.hpp>

#include "support/data.hpp"
#include "support/errors.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace {

using namespace sumac;
using Number = std::complex<double>;

SUMAC_SUITE(ResidentArithmetic, BothBackends);

template <class B, class T>
T value_of(Reducer<B>& reducer, const ResidentExpression<T>& expression) {
    Buffer<T> out{reducer.backend(), 1};
    fill(reducer, expression, out);
    return out.to_vector()[0];
}

TYPED_TEST(ResidentArithmetic, RealFormulasHaveTheBitsOfTheHosts) {
    const auto formula = [](const auto& a, const auto& b, const auto& c) {
        using std::abs, std::sqrt;
        return (-((a * b) - 3) / sqrt(abs(c - a) + 0.25)) + (2 / b * -c) - (a / c);
    };
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const auto x = random_vector<double>(3, seed, 40);
        const auto stored = this->buffer(x);
        const Resident r{stored};
        EXPECT_EQ(bits(value_of(this->reducer(), formula(r[0], r[1], r[2]))), bits(formula(x[0], x[1], x[2])));
    }
}

TYPED_TEST(ResidentArithmetic, ComplexOnesAreRightAtAnyScale) {
    auto& reducer = this->reducer();
    const auto stored = this->template buffer<Number>(
        {{3, 4}, {-5, 12}, {-4, -0.0}, {0x1p1023, 0x1p1023}, {0, 0x1p-1073}, 0, {1, infinity}});
    const Resident z{stored};
    EXPECT_EQ(value_of(reducer, (z[0] * z[1]) - conj(z[0]) + Number{0, 1}), (Number{-66, 21}));
    EXPECT_EQ(value_of(reducer, (z[0] * z[1]) / z[0]), (Number{-5, 12}));
    EXPECT_EQ(value_of(reducer, abs(z[1]) + (100 * real(z[0])) + (1000 * imag(z[0]))), 4313);
    EXPECT_EQ(value_of(reducer, sqrt(z[0])), (Number{2, 1}));
    EXPECT_EQ(value_of(reducer, sqrt(z[1])), (Number{2, 3}));
    EXPECT_EQ(value_of(reducer, sqrt(z[2])), (Number{0, -2}));
    EXPECT_LT(std::abs((value_of(reducer, sqrt(z[3])) / 0x1p511) - std::sqrt(Number{2, 2})), 1e-15);
    EXPECT_EQ(value_of(reducer, sqrt(z[4])), (Number{0x1p-537, 0x1p-537}));
    EXPECT_EQ(value_of(reducer, sqrt(z[5])), 0.0);
    EXPECT_EQ(value_of(reducer, sqrt(z[6])), (Number{infinity, infinity}));
    EXPECT_EQ(value_of(reducer, abs(z[4])), 0x1p-1073);
    EXPECT_TRUE(std::isnan(value_of(reducer, sqrt(real(z[2])))));
    // An infinity stays in its own part.
    EXPECT_EQ(value_of(reducer, z[6] * 2), (Number{2, infinity}));
    EXPECT_EQ(value_of(reducer, (imag(z[6]) * 2) + z[5]), infinity);
    EXPECT_EQ(value_of(reducer, (z[5] * 1) / z[5]), 0.0);
}

TYPED_TEST(ResidentArithmetic, AChoiceFollowsItsComparisonAndHidesTheOtherNumber) {
    const std::vector<double> x{1, 2, not_a_number};
    const auto stored = this->buffer(x);
    const Resident r{stored};
    const auto holds = [&](const ResidentCondition& condition) {
        return value_of(this->reducer(), choose(condition, 1, 0)) == 1;
    };
    for (int k = 0; k < 9; ++k) {
        const Resident a = r[k / 3], b = r[k % 3];
        const double p = x[k / 3], q = x[k % 3];
        EXPECT_EQ((std::array{holds(a < b), holds(a <= q), holds(p > b), holds(a >= b), holds(a == b), holds(a != q)}),
                  (std::array{p<q, p <= q, p> q, p >= q, p == q, p != q}))
            << k;
    }
    EXPECT_EQ(value_of(this->reducer(), choose(r[0] < r[1], r[1], r[2])), 2);
}

TYPED_TEST(ResidentArithmetic, AMemberThatHasConvergedStaysWhereItIs) {
    auto& reducer = this->reducer();
    auto values = this->buffer({3, 4, 0.003, 0.004, 6, 8});
    Buffer<double> sums{this->backend, 6};
    const Symbol x{batch_of(columns_of(values.data(), 2, 3, 2))};
    fuse(reducer, {}, {sum_of(x), norm_squared_of(x)}, Into{sums});
    const auto square = Resident{sums}.column(1, 2);
    // The results replace the members' own coefficients.
    fuse(reducer, {assign(x, choose(square > 1, 10 / sqrt(square), 1) * x)}, {sum_of(x), norm_squared_of(x)},
         Into{sums});
    EXPECT_EQ(values.to_vector(), (std::vector<double>{6, 8, 0.003, 0.004, 6, 8}));
    EXPECT_EQ(sums.to_vector()[1], 100);
}

TYPED_TEST(ResidentArithmetic, OneThatIsTooLongOrTooDeepIsRefused) {
    auto& reducer = this->reducer();
    const auto stored = this->buffer({1, 2, 3});
    const Resident one{stored.data()};
    ResidentExpression<double> chain = one + 1;
    ResidentExpression<double> nest = chain;
    for (int k = 2; k < 128; ++k) chain = chain + one;
    for (int k = 2; k < 16; ++k) nest = one + nest;
    EXPECT_EQ(value_of(reducer, -chain), -128);
    EXPECT_EQ(value_of(reducer, nest), 16);
    EXPECT_TRUE(throws<InvalidArgument>("has 257 steps, and may have 256", [&] { value_of(reducer, chain + 1); }));
    EXPECT_TRUE(throws<InvalidArgument>("nested more than 16 deep", [&] { value_of(reducer, one + nest); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("the size of a coefficient is 3", [&] { value_of(reducer, one + Resident{stored}); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("3 numbers are no whole rows of 2", [&] { return Resident{stored}.column(0, 2); }));
    EXPECT_TRUE(throws<InvalidArgument>("the index is 3", [&] { return Resident{stored}[3]; }));
}

}  // namespace
// NOLINTEND(readability-isolate-declaration)
