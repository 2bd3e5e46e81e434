// The anchored run may refuse any terms, but what it takes it must add exactly, as integer arithmetic does.
#include <cfenv>
#include <cmath>
#include <limits>
#include <vector>

#include <sumac/blas.hpp>
#include <sumac/detail/cpu/anchored_run.hpp>
#include <sumac/detail/cpu/instructions.hpp>

#include "support/data.hpp"

namespace {

using namespace sumac;
using detail::AnchoredRun;

const bool has_avx512 = detail::widest_instructions() == detail::Instructions::avx512;

/// Checks the sum of `x` and its dot with `y`, and returns how many of the two an anchored run takes.
int expect_exact(const std::vector<double>& x, const std::vector<double>& y) {
    const int n = static_cast<int>(x.size());
    const auto serial = [&](bool products, int count) {
        ExactSum total;
        for (int i = 0; i < count; ++i) total.add(Product{x[i], products ? y[i] : 1});
        return total;
    };
    Reducer reducer{Cpu{1}};
    EXPECT_TRUE(sum(reducer, x, unrounded<Accuracy::exact>).get() == serial(false, n));
    EXPECT_TRUE(dot(reducer, x, y, unrounded<Accuracy::exact>).get() == serial(true, n));
    int taken = 0;
    for (const bool products : {false, true}) {
        ExactSum total;
        const int count = has_avx512 ? AnchoredRun{}.take(x.data(), products ? y.data() : nullptr, n, total) : 0;
        EXPECT_TRUE(total == serial(products, count));
        taken += count != 0 ? 1 : 0;
    }
    return taken;
}

TEST(AnchoredRun, ItTakesOrdinaryTermsOfAnySignAndLength) {
    for (const int n : {256, 1001, AnchoredRun::longest}) {
        const auto x = random_vector<double>(n, 1);
        EXPECT_EQ(expect_exact(x, random_vector<double>(n, 2)), has_avx512 ? 2 : 0);
        for (const double value : {1.0 / 3, -1.0 / 3, 0.0}) {
            EXPECT_EQ(expect_exact(std::vector(n, value), std::vector(n, 0.7)), has_avx512 ? 2 : 0);
        }
    }
}

TEST(AnchoredRun, OneOddTermLosesNoBit) {
    constexpr int n = 300;
    const auto y = random_vector<double>(n, 3, 1);
    for (const int scale : {-1060, -1000, -930, 0, 990, 1020}) {
        auto x = random_vector<double>(n, 4, 1);
        for (double& value : x) value = std::ldexp(value / 3, scale);
        const auto check_with = [&](int place, double term) {
            SCOPED_TRACE(testing::Message{} << term << " at " << place << " among 2^" << scale);
            auto odd = x;
            odd[place] = term;
            expect_exact(odd, y);
        };
        for (int shift = -120; shift <= 120; ++shift)
            check_with((shift + 120) * 37 % n, std::ldexp((shift % 2 == 0 ? 1.0 : -1.0) / 7, scale + shift));
        for (const int place : {0, 100, 287}) {
            check_with(place, std::numeric_limits<double>::quiet_NaN());
            check_with(place, -std::numeric_limits<double>::infinity());
            check_with(place, std::numeric_limits<double>::max());
            check_with(place, std::numeric_limits<double>::denorm_min());
        }
    }
}

TEST(AnchoredRun, TermsOfEveryRangeLoseNoBit) {
    for (int binades = 1; binades < 90; ++binades) {
        SCOPED_TRACE(binades);
        expect_exact(random_vector<double>(2000, binades, binades), random_vector<double>(2000, 100 + binades, 2));
    }
}

TEST(AnchoredRun, TheCallersInexactFlagIsKept) {
    const std::vector x(512, 1.0);
    Reducer reducer{Cpu{1}};
    std::feclearexcept(FE_ALL_EXCEPT);
    const volatile double three = 3;
    const volatile double third = 1 / three;
    EXPECT_EQ(sum(reducer, x, Accuracy::exact).get(), 512);
    EXPECT_NE(std::fetestexcept(FE_INEXACT), 0) << third;
}

}  // namespace
