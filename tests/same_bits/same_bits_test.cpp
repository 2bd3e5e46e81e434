// The CPU's arithmetic rounds as it is written, whatever the compiler: each result against one operation at a time.
#include <cmath>
#include <complex>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include <sumac/sumac.hpp>

namespace {

using namespace sumac;

constexpr int n = 1000;

template <class T>
class SameBits : public testing::Test {
public:
    using Z = std::complex<T>;

    std::vector<Z> draw(int count = n) {
        std::uniform_real_distribution<T> part{-1, 1};
        std::vector<Z> values(count);
        for (Z& z : values) z = {part(engine), part(engine)};
        return values;
    }

    // No compiler can fuse or reorder operations across a volatile.
    static T rounded(T x) {
        const volatile T kept = x;
        return kept;
    }

    static Z times(Z a, Z b) {
        return {rounded(rounded(a.real() * b.real()) - rounded(a.imag() * b.imag())),
                rounded(rounded(a.real() * b.imag()) + rounded(a.imag() * b.real()))};
    }

    /// a x + y, as the manual defines it.
    static Z update(Z a, Z x, Z y) {
        return {rounded(std::fma(a.real(), x.real(), rounded(std::fma(-a.imag(), x.imag(), y.real())))),
                rounded(std::fma(a.real(), x.imag(), rounded(std::fma(a.imag(), x.real(), y.imag()))))};
    }

    static int differences(const std::vector<Z>& found, const auto& expected) {
        int count = 0;
        for (int i = 0; i < std::ssize(found); ++i) count += found[i] == expected(i) ? 0 : 1;
        return count;
    }

    std::mt19937_64 engine{1};
    Reducer<Cpu> reducer;
    std::vector<Z> left = draw();
    std::vector<Z> right = draw();
    std::vector<Z> written = right;
};

using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(SameBits, Precisions);

template <class Z>
Z by_hand(Z a, Z b) {
    return {(a.real() * b.real()) - (a.imag() * b.imag()), (a.real() * b.imag()) + (a.imag() * b.real())};
}

TYPED_TEST(SameBits, AFunctorsComplexProductsAreNotFused) {
    using C = std::complex<TypeParam>;
    const C* const x = this->left.data();
    const C* const y = this->right.data();
    C* const out = this->written.data();
    const auto expected = [&](int i) { return TestFixture::times(x[i], y[i]); };

    for_each(this->reducer, n, [=](std::int64_t i) { out[i] = by_hand(x[i], y[i]); });
    EXPECT_EQ(this->differences(this->written, expected), 0) << "by hand";
    for_each(this->reducer, n, [=](std::int64_t i) { out[i] = x[i] * y[i]; });
    EXPECT_EQ(this->differences(this->written, expected), 0) << "std::complex";
    const auto product = [](const Window<C, 2, 1>& in, C& value) { value = by_hand(in(0, 0), in(0, 1)); };
    stencil<1>(this->reducer, pitched(x, 5, n / 5, n / 5), pitched(out, 5, n / 5, n / 5), Boundary::periodic, product);
    const auto with_next = [&](int i) {
        return TestFixture::times(x[i], x[i + 1 - ((i + 1) % (n / 5) == 0 ? n / 5 : 0)]);
    };
    EXPECT_EQ(this->differences(this->written, with_next), 0) << "a stencil";

    ExactSum real;
    for (int i = 0; i < n; ++i) real.add(expected(i).real());
    const auto term = [=](std::int64_t i) { return by_hand(x[i], y[i]); };
    EXPECT_EQ(reduce(this->reducer, n, Sum<C, Accuracy::exact>{}, term).get().real(), real.rounded());
}

TYPED_TEST(SameBits, TheCompiledUpdatesAreTheirChainsOfFma) {
    using C = std::complex<TypeParam>;
    const auto a = this->draw(2);
    const auto& x = this->left;
    const auto& y = this->right;
    const auto scaled = [&](C factor, C z) { return TestFixture::update(factor, z, {}); };
    const auto check = [&](const char* call, const auto& expected) {
        EXPECT_EQ(this->differences(this->written, expected), 0) << call;
        this->written = y;
    };
    scale(this->reducer, a[0], this->written);
    check("scale", [&](int i) { return scaled(a[0], y[i]); });
    axpby(this->reducer, a[0], x, a[1], this->written);
    check("axpby", [&](int i) { return TestFixture::update(a[0], x[i], scaled(a[1], y[i])); });
    axpy_dot(this->reducer, a[0], x, this->written, y);
    check("axpy_dot", [&](int i) { return TestFixture::update(a[0], x[i], y[i]); });
    block_axpy(this->reducer, a, list_of(x, y), this->written);
    check("block_axpy", [&](int i) { return TestFixture::update(a[1], y[i], TestFixture::update(a[0], x[i], y[i])); });
}

TYPED_TEST(SameBits, AnExactDotIsTheSumOfItsUnroundedProducts) {
    ExactSum imag;
    for (int i = 0; i < n; ++i) {
        imag.add(Product{this->left[i].real(), this->right[i].imag()});
        imag.add(Product{-this->left[i].imag(), this->right[i].real()});
    }
    EXPECT_EQ(dot(this->reducer, this->left, this->right, Accuracy::exact).get().imag(), imag.rounded());
    EXPECT_EQ(block_dot(this->reducer, this->left, this->right, Accuracy::exact).get()(0, 0).imag(), imag.rounded());
}

}  // namespace
