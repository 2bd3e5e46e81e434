// The compiled calls, from a program that is built and linked with -ffast-math.
#include <sumac/sumac.hpp>

#include "support/backends.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Caller, BothBackends);

TYPED_TEST(Caller, CompiledCallsKeepErrorTermsInfinitiesAndSubnormals) {
    // The link has made this process flush subnormals.
    const volatile double tiny = 0x1p-1070;
    ASSERT_EQ(bits(tiny + tiny), 0);

    const auto cancelling = this->buffer({0x1p80, 1.0, -0x1p80});
    EXPECT_EQ(sum(this->reducer(), cancelling, Accuracy::double_double).get(), 1);
    const auto words = this->buffer(std::vector<std::uint64_t>(50'000, 1));
    const auto* const subnormals = reinterpret_cast<const double*>(words.data());
    for (const Accuracy accuracy : accuracies)
        EXPECT_EQ(bits(sum(this->reducer(), subnormals, 50'000, accuracy).get()), 50'000);
    EXPECT_EQ(bits(sum(this->reducer(), this->buffer({1e308, 1e308})).get()), 0x7ff0'0000'0000'0000);
    EXPECT_EQ(bits(tiny + tiny), 0);
}

TYPED_TEST(Caller, ASubnormalCoefficientIsKept) {
    auto x = this->template buffer<float>({0x1p100F});
    auto y = this->template buffer<float>({0});
    axpy(this->reducer(), 0x1p-140, x, y);
    block_axpy(this->reducer(), std::array{0x1p-140}, x, y);
    EXPECT_EQ(axpy_norm_squared(this->reducer(), 0x1p-140, x, y).get(), 0x9p-80);
    fill(this->reducer(), 0x1p-149, y);
    EXPECT_EQ(std::bit_cast<std::uint32_t>(y.to_vector()[0]), 1);
}

TEST(CallerHost, AnExactSumKeepsErrorTermsInfinitiesAndSubnormals) {
    const volatile std::uint64_t three = 3;
    const auto tiny = std::bit_cast<double>(std::uint64_t{three});
    ExactSum total;
    total.add(0x1p80);
    total.add(tiny);
    total.add(Product{tiny, 5.0});
    total.add(std::bit_cast<float>(static_cast<std::uint32_t>(three)));
    total.add(-0x3p-149);
    total.add(-0x1p80);
    EXPECT_EQ(bits(total.rounded()), 18);
    total.add(Product{1e300, -1e300});
    EXPECT_EQ(bits(total.rounded()), 0xfff0'0000'0000'0000);
}

}  // namespace
