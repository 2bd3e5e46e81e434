// The compiled calls that only read their vectors, beyond a plain sum or dot.
#include <cmath>
#include <limits>

#include <sumac/blas.hpp>

#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;
using Z = std::complex<double>;

SUMAC_SUITE(Norms, BothBackends);

constexpr double largest = std::numeric_limits<double>::max();
constexpr double smallest = std::numeric_limits<double>::denorm_min();

TYPED_TEST(Norms, DotsAgreeWithTheSerialOnes) {
    auto& reducer = this->reducer();
    for_each_scalar([&]<class T>(T) {
        for (const std::int64_t n : awkward_sizes) {
            Placed<T> x{this->backend, n, 1, n % 2};
            Placed<T> y{this->backend, n, 2, n % 3};
            Placed<T> z{this->backend, n, 3};
            const TrueComplexSum xy = true_dot(x, y, n);
            const TrueSum xx = true_dot(x, x, n).real;
            const TrueSum yy = true_dot(y, y, n).real;
            const TrueSum zy = true_dot(z, y, n).real;
            const TrueSum zz = true_dot(z, z, n).real;
            TrueComplexSum plain;
            for (std::int64_t i = 0; i < n; ++i) plain.add_product(x[i], y[i]);
            for (const Accuracy accuracy : accuracies) {
                expect_sum(xy.real, accuracy, real_dot(reducer, x.span(), y.span(), accuracy).get());
                expect_sum(plain, accuracy, as_complex(unconjugated_dot(reducer, x.span(), y.span(), accuracy).get()));
                const auto both = dot_with_norms(reducer, x.span(), y.span(), accuracy).get();
                expect_sum(xy, accuracy, as_complex(both.dot));
                expect_sum(xx, accuracy, both.x_norm_squared);
                expect_sum(yy, accuracy, both.y_norm_squared);
                const CgThreeSums three = cg_three_sums(reducer, x.span(), y.span(), z.span(), accuracy).get();
                expect_sum(xx, accuracy, three.r_norm_squared);
                expect_sum(yy, accuracy, three.ap_norm_squared);
                expect_sum(zy, accuracy, three.p_dot_ap);
                const CgFourSums four = cg_four_sums(reducer, x.span(), y.span(), z.span(), accuracy).get();
                expect_sum(xx, accuracy, four.r_norm_squared);
                expect_sum(yy, accuracy, four.ap_norm_squared);
                expect_sum(zy, accuracy, four.p_dot_ap);
                expect_sum(zz, accuracy, four.p_norm_squared);
            }
        }
    });
}

/// The modulus as the manual has it, for numbers of middling size.
double modulus(Z z) {
    return z.imag() == 0 ? std::abs(z.real()) : std::sqrt(std::fma(z.real(), z.real(), z.imag() * z.imag()));
}

TYPED_TEST(Norms, NormsAgreeWithTheSerialOnes) {
    auto& reducer = this->reducer();
    for_each_scalar([&]<class T>(T) {
        for (const std::int64_t n : awkward_sizes) {
            Placed<T> x{this->backend, n, 4, n % 2};
            Placed<RealOf<T>> weights{this->backend, n, 5, 1};
            Placed<RealOf<T>> mask{this->backend, n, 6};
            TrueSum moduli;
            TrueSum weighted;
            TrueSum masked;
            for (std::int64_t i = 0; i < n; ++i) {
                moduli.add(modulus(x[i]));
                for (const double part : {x[i].real() * weights[i].real(), x[i].imag() * weights[i].real()}) {
                    weighted.add_product(part, part);
                    if (mask[i].real() > 0) masked.add_product(part, part);
                }
            }
            const double root = std::sqrt(true_dot(x, x, n).real.nearest());
            for (const Accuracy accuracy : accuracies) {
                const double limit = accuracy == Accuracy::exact ? 0 : root * static_cast<double>(n + 2) * 0x1p-53;
                EXPECT_NEAR(norm(reducer, x.span(), accuracy).get(), root, limit);
                expect_sum(moduli, accuracy, norm1(reducer, x.span(), accuracy).get());
                expect_sum(weighted, accuracy,
                           weighted_norm_squared(reducer, x.span(), weights.span(), accuracy).get());
                expect_sum(masked, accuracy,
                           weighted_norm_squared(reducer, x.span(), weights.span(), mask.span(), accuracy).get());
            }
        }
    });
}

TYPED_TEST(Norms, ExtremesAgreeWithTheSerialOnes) {
    auto& reducer = this->reducer();
    for_each_scalar([&]<class T>(T) {
        for (const std::int64_t n : awkward_sizes) {
            Placed<T> x{this->backend, n, 7, n % 2};
            Placed<T> y{this->backend, n, 8};
            Indexed<double> peak{0, -1};
            std::array expected{0.0, 0.0, infinity, -infinity};
            for (std::int64_t i = 0; i < n; ++i) {
                if (modulus(x[i]) > peak.value) peak = {modulus(x[i]), i};
                const double other = Complex<T> ? x[i].imag() : x[i].real();
                expected = {peak.value, std::max(expected[1], modulus(x[i] - y[i])),
                            std::min({expected[2], x[i].real(), other}), std::max({expected[3], x[i].real(), other})};
            }
            const std::array found{max_abs(reducer, x.span()).get(), max_deviation(reducer, x.span(), y.span()).get(),
                                   min(reducer, x.span()).get(), max(reducer, x.span(), Accuracy::exact).get()};
            EXPECT_EQ(found, expected) << n;
            EXPECT_EQ(argmax_abs(reducer, x.span()).get(), peak) << n;
        }
    });
}

TYPED_TEST(Norms, ANormNeitherOverflowsNorUnderflowsEarly) {
    auto& reducer = this->reducer();
    for (const Accuracy accuracy : accuracies) {
        // 3 and 4 fall on the two sides of each threshold for some exponent.
        for (const int exponent : {-1074, -1000, -540, -482, -481, -480, 0, 478, 479, 480, 540, 1021}) {
            const double unit = std::ldexp(1.0, exponent);
            const auto z = this->template buffer<Z>({{3 * unit, -4 * unit}, {}});
            const std::array found{norm(reducer, z, accuracy).get(), norm1(reducer, z, accuracy).get(),
                                   max_abs(reducer, z).get()};
            EXPECT_EQ(found, (std::array{5 * unit, 5 * unit, 5 * unit})) << exponent;
        }
        // 3 × 2^478 and 4 × 2^478 are both middling, so these straddle the thresholds.
        EXPECT_EQ(norm(reducer, this->buffer({0x5p477, 0xcp477}), accuracy).get(), 0xdp477);
        EXPECT_EQ(norm(reducer, this->buffer({0x5p-483, 0xcp-483}), accuracy).get(), 0xdp-483);
        EXPECT_EQ(norm(reducer, this->buffer({smallest, 1, largest}), accuracy).get(), largest);
        EXPECT_EQ(norm(reducer, this->buffer({largest, largest}), accuracy).get(), infinity);
        EXPECT_EQ(norm(reducer, this->template buffer<float>({0x3p125F, 0x4p125F}), accuracy).get(), 0x5p125);
        EXPECT_EQ(norm(reducer, this->template buffer<float>({0x3p-149F, 0x4p-149F}), accuracy).get(), 0x5p-149);
    }
}

TYPED_TEST(Norms, InfinitiesAndNaNComeThrough) {
    auto& reducer = this->reducer();
    const auto infinite = this->buffer({1, -infinity, smallest});
    const auto broken = this->buffer({infinity, 1, -not_a_number, not_a_number});
    for (const Accuracy accuracy : accuracies) {
        EXPECT_EQ(norm(reducer, infinite, accuracy).get(), infinity);
        EXPECT_EQ(norm1(reducer, infinite, accuracy).get(), infinity);
        EXPECT_EQ(bits(norm(reducer, broken, accuracy).get()), bits(not_a_number));
        EXPECT_EQ(weighted_norm_squared(reducer, broken, this->buffer({1, 3, 1, 1}),
                                        this->buffer({0, 2, -1, not_a_number}), accuracy)
                      .get(),
                  9);
    }
    for (const double found : {max_abs(reducer, broken).get(), min(reducer, broken).get(), max(reducer, broken).get(),
                               max_deviation(reducer, infinite, infinite).get()}) {
        EXPECT_EQ(bits(found), bits(not_a_number));
    }
    EXPECT_EQ(argmax_abs(reducer, broken).get().index, 2);
    EXPECT_EQ(argmax_abs(reducer, this->buffer({1, -7, 7, -7})).get(), (Indexed{7.0, 1}));
    EXPECT_EQ(max(reducer, this->buffer({-3, -2, -5})).get(), -2);
}

TYPED_TEST(Norms, TheHeavyQuarkResidualIsTheMeanRatioOfSites) {
    auto& reducer = this->reducer();
    for_each_scalar([&]<class T>(T) {
        for (const auto& [sites, size] : {std::pair{1, 1}, {1031, 12}, {300, 3}}) {
            Placed<T> x{this->backend, sites * size, 9, 1};
            Placed<T> r{this->backend, sites * size, 10};
            TrueSum ratios;
            for (int first = 0; first < sites * size; first += size) {
                const auto site_norm = [&](const Placed<T>& field) {
                    double total = 0;
                    for (int i = first; i < first + size; ++i) {
                        total = std::fma(field[i].imag(), field[i].imag(),
                                         std::fma(field[i].real(), field[i].real(), total));
                    }
                    return total;
                };
                ratios.add(site_norm(r) / site_norm(x));
            }
            const double mean = ratios.nearest() / sites;
            for (const Accuracy accuracy : accuracies) {
                EXPECT_NEAR(heavy_quark_residual(reducer, x.span(), r.span(), size, accuracy).get(), mean,
                            accuracy == Accuracy::exact ? 0 : mean * 1e-13);
            }
        }
    });
    const auto x = this->buffer({0, 0, 1, 1});
    const auto r = this->buffer({5, 5, 2, 0});
    EXPECT_EQ(heavy_quark_residual(reducer, x, r, 2).get(), (1 + 2) / 2.0);
    EXPECT_EQ(heavy_quark_residual(reducer, x.data(), r.data(), 0, 2).get(), 0);
    EXPECT_TRUE(
        throws<InvalidArgument>("no whole number of sites of 3", [&] { heavy_quark_residual(reducer, x, r, 3); }));
    EXPECT_TRUE(throws<InvalidArgument>("site_size is 0", [&] { heavy_quark_residual(reducer, x, r, 0); }));
}

TYPED_TEST(Norms, PointersAndDestinationsWorkAsForASum) {
    auto& reducer = this->reducer();
    const auto x = this->buffer({3, -4});
    const auto y = this->buffer({1, 2});
    const auto mask = this->buffer({0, 1});
    const double* const p = x.data();
    const double* const q = y.data();
    const std::array found{norm(reducer, p, 2).get(),
                           norm1(reducer, p, 2).get(),
                           max_abs(reducer, p, 2).get(),
                           argmax_abs(reducer, p, 2).get().value,
                           min(reducer, p, 2).get(),
                           max(reducer, p, 2).get(),
                           max_deviation(reducer, p, q, 2).get(),
                           real_dot(reducer, p, q, 2).get(),
                           unconjugated_dot(reducer, p, q, 2).get(),
                           weighted_norm_squared(reducer, p, q, 2).get(),
                           weighted_norm_squared(reducer, p, q, mask.data(), 2).get(),
                           dot_with_norms(reducer, p, q, 2).get().y_norm_squared,
                           cg_three_sums(reducer, p, q, mask.data(), 2).get().p_dot_ap,
                           cg_four_sums(reducer, p, q, mask.data(), 2).get().p_norm_squared};
    EXPECT_EQ(found, (std::array<double, 14>{5, 7, 4, 4, -4, 3, 6, -5, -5, 73, 64, 5, 2, 1}));

    Buffer<double> kept{this->backend, 1};
    Buffer<CgThreeSums> three{this->backend, 1};
    for (const Accuracy accuracy : accuracies) {
        kept.copy_from(std::array{0.0});
        norm(reducer, x, accuracy, Into{kept}).get();
        EXPECT_EQ(kept.to_vector()[0], 5);
        cg_three_sums(reducer, x, y, mask, Into{three}, accuracy).get();
        EXPECT_EQ(three.to_vector()[0].ap_norm_squared, 5);
    }
    const auto z = this->template buffer<Z>({{3, -4}});
    EXPECT_EQ(norm1(reducer, as_reals(z)).get(), 7);
    EXPECT_TRUE(
        throws<InvalidArgument>("x has 1 elements and weights has 2", [&] { weighted_norm_squared(reducer, z, y); }));
    EXPECT_TRUE(throws<InvalidArgument>("negative size", [&] { norm(reducer, p, -1); }));
}

}  // namespace
