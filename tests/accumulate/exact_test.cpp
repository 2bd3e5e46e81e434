// `ExactSum` as a value on the host.
#include <cfenv>
#include <cmath>

#include <sumac/ops.hpp>

#include "support/backends.hpp"

namespace {

using namespace sumac;

static_assert(std::is_trivially_copyable_v<ExactSum> && sizeof(ExactSum) == 1024);

template <class... Terms>
ExactSum sum_of(const Terms&... terms) {
    ExactSum total;
    (total.add(terms), ...);
    return total;
}

TEST(ExactValue, ItStartsAtPositiveZeroAndCanGoOnAfterRounding) {
    ExactSum total;
    EXPECT_EQ(bits(total.rounded()), 0);
    total.add(0x1p200);
    total.add(-0.75F);
    EXPECT_EQ(total.rounded(), 0x1p200);
    total.add(Product{-0x1p100, 0x1p100F});
    EXPECT_EQ(total.rounded(), -0.75);
}

TEST(ExactValue, ItTakesPairsAndCanBeNegated) {
    EXPECT_TRUE(-sum_of(DoubleDouble{1, 0x1p-300}) == sum_of(-0x1p-300, -1));
    EXPECT_EQ((-sum_of(infinity)).rounded(), -infinity);
    EXPECT_EQ(bits((-sum_of(not_a_number)).rounded()), bits(not_a_number));
}

TEST(ExactValue, IntegersKeepAll64Bits) {
    EXPECT_EQ(sum_of(INT64_MAX, INT64_MIN).rounded(), -1);
    EXPECT_EQ(sum_of(UINT64_MAX, -0x1p64).rounded(), -1);
    EXPECT_EQ(sum_of(Product{INT64_MAX, -INT64_MAX}, 0x1p126, -0x1p64).rounded(), -1);
}

TEST(ExactValue, AnIntegerFactorNeitherOverflowsEarlyNorSpoilsAnInfinity) {
    EXPECT_EQ(sum_of(Product{std::int64_t{-5}, 0x1p1000}).rounded(), -0x5p1000);
    for (const std::int64_t factor : {5LL, -5LL, 1LL << 32}) {
        EXPECT_EQ(sum_of(Product{infinity, factor}).rounded(), static_cast<double>(factor) * infinity);
    }
    EXPECT_EQ(bits(sum_of(Product{std::int64_t{0}, infinity}).rounded()), bits(not_a_number));
}

TEST(ExactValue, EqualityIsOfValuesAndNotOfHowTheyWereReached) {
    EXPECT_TRUE(sum_of(0x1p40, -0x1p-1074) == sum_of(0x1p39, -0x1p-1073, 0x1p39, 0x1p-1074));
    EXPECT_FALSE(sum_of(0x1p40, -0x1p-1074) == sum_of(0x1p40));
    EXPECT_TRUE(sum_of(infinity, 1) == sum_of(2, infinity, infinity));
    EXPECT_TRUE(sum_of(infinity, -infinity) == sum_of(not_a_number));
    EXPECT_FALSE(sum_of(infinity) == sum_of(-infinity));
    EXPECT_FALSE(sum_of(infinity) == sum_of(0x1p1023, 0x1p1023));
}

TEST(ExactValue, MergingWithItselfDoublesUntilTheDocumentedLimit) {
    for (const double sign : {1, -1}) {
        ExactSum total = sum_of(sign * 0x1.fffffffffffffp1023, 0x1p-1074);
        ExactSum opposite = sum_of(-sign * 0x1.fffffffffffffp1023);
        for (int doublings = 1; doublings <= 150; ++doublings) {
            total.merge(total);
            opposite.merge(opposite);
            ASSERT_EQ(total.rounded(), sign * infinity);
            ExactSum difference = total;
            difference.merge(opposite);
            ASSERT_EQ(difference.rounded(), std::ldexp(1, doublings - 1074));
        }
        for (int i = 0; i < 100; ++i) total.merge(total);
        EXPECT_TRUE(total == sum_of(sign * infinity));
    }
}

TEST(ExactValue, TheRoundingModeChangesNoBit) {
    const volatile double third = 1.0 / 3;
    for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
        std::fesetround(mode);
        const double total = sum_of(Product{double{third}, 3.0}).rounded();
        const double error = sum_of(Product{double{third}, 3.0}, -1).rounded();
        std::fesetround(FE_TONEAREST);
        EXPECT_EQ(total, 1);
        EXPECT_EQ(error, -0x1p-54);
    }
}

TEST(ExactValueLarge, TheWorstTermIsCarriedBeforeItOverflowsALimb) {
    // Each puts 2^36 - 1 into one limb, so with no carry it would pass 2^63.
    constexpr double worst = -0x1.fffffffffffffp-1022;
    constexpr int n = (1 << 27) + 99;
    ExactSum total;
    for (int i = 0; i < n; ++i) total.add(worst);
    total.add(Product{-worst, n});
    EXPECT_EQ(total.rounded(), 0);
}

}  // namespace
