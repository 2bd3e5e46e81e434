// Seeded properties of exact and double-double sums, against MPFR.
#include <complex>

#include <sumac/sumac.hpp>

#include "exact/problems.hpp"
#include "exact/ways.hpp"
#include "reference/mpfr_sum.hpp"
#include "support/backends.hpp"
#include "support/data.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Mpfr, BothBackends);
SUMAC_SUITE(MpfrLarge, BothBackends);

struct Truth : MpfrSum {
    explicit Truth(const Problem& problem) {
        for (std::size_t i = 0; i < problem.x.size(); ++i) add_product(problem.x[i], problem.is_dot ? problem.y[i] : 1);
    }
};

/// Returns the true sum, rounded.
template <class Fixture>
double expect_every_way(Fixture& test, const Problem& problem) {
    const double expected = Truth{problem}.rounded();
    for (const Way way : ways) {
        const double found = exactly(test.reducer(), problem, way);
        EXPECT_EQ(bits(found), bits(expected)) << std::hexfloat << found << " for " << expected << " by " << way;
    }
    return expected;
}

/// The bounds of docs/guides/accuracy.md, with room for the rounding of the bound itself.
template <class Fixture>
void expect_double_double_bound(Fixture& test, const Problem& problem) {
    const Truth truth{problem};
    const auto x = test.buffer(problem.x);
    const auto y = test.buffer(problem.y);
    constexpr auto pair = unrounded<Accuracy::double_double>;
    const auto [high, low] = (problem.is_dot ? dot(test.reducer(), x, y, pair) : sum(test.reducer(), x, pair)).get();
    constexpr double u = 0x1p-53;
    const double nu = static_cast<double>(x.size() + 1) * u;
    const double second_order = nu / (1 - nu) * nu / (1 - nu) * truth.magnitude();
    EXPECT_LE(truth.distance_to(high, low), second_order);
    EXPECT_LE(truth.distance_to(high), (u * std::abs(truth.rounded())) + second_order);
}

template <class Fixture>
void expect_cancellation(Fixture& test, int step) {
    Problems problems{1};
    double worst_condition = 0;
    for (int lost_bits = 1010; lost_bits >= 0; lost_bits -= step) {
        for (const bool is_dot : {false, true}) {
            SCOPED_TRACE(testing::Message() << lost_bits << " bits lost, dot " << is_dot);
            const Problem problem = problems.cancelling(is_dot, problems.between(300, 3000), lost_bits, -lost_bits / 2);
            const double total = expect_every_way(test, problem);
            expect_double_double_bound(test, problem);
            worst_condition = std::max(worst_condition, Truth{problem}.magnitude() / std::abs(total));
        }
    }
    EXPECT_GT(worst_condition, 1e300);
}

TYPED_TEST(Mpfr, ConditionNumbersTo1e300) {
    expect_cancellation(*this, 333);
}

TYPED_TEST(MpfrLarge, ConditionNumbersTo1e300) {
    expect_cancellation(*this, 7);
}

TYPED_TEST(MpfrLarge, TiesAndNearTiesRoundRightAtEveryExponent) {
    Problems problems{2};
    for (int i = 0; i < 2500 && !this->HasFailure(); ++i) expect_every_way(*this, problems.near_tie());
}

TYPED_TEST(MpfrLarge, EveryExponentLandsInItsLimbs) {
    Problems problems{3};
    for (int exponent = -1074; exponent <= 1023 && !this->HasFailure(); ++exponent) {
        expect_every_way(*this, problems.spread(exponent % 2 == 0, 33, exponent, exponent));
    }
}

TYPED_TEST(MpfrLarge, SubnormalTermsFactorsAndResultsCount) {
    Problems problems{4};
    int subnormal = 0;
    for (int i = 0; i < 100; ++i) {
        const int most = problems.between(-1070, -960);
        for (const Problem& problem :
             {problems.spread(false, 70, -1074, most), problems.spread(true, 70, -1200, most),
              problems.spread(true, 70, -1077, -1072), problems.cancelling(false, 70, 2000, -1060)}) {
            subnormal += std::fpclassify(expect_every_way(*this, problem)) == FP_SUBNORMAL ? 1 : 0;
            if (!problem.is_dot) expect_double_double_bound(*this, problem);
        }
    }
    EXPECT_GT(subnormal, 200);
}

TYPED_TEST(MpfrLarge, OverflowCountsOnlyInTheResultOrInAProduct) {
    Problems problems{5};
    int finite = 0;
    int infinite = 0;
    for (int i = 0; i < 100; ++i) {
        for (const Problem& problem :
             {problems.cancelling(false, 200, 3, 1020), problems.cancelling(true, 200, 2, 1020),
              problems.spread(false, 40, 1020, 1023), problems.spread(true, 33, 1000, 1023)}) {
            ++(std::isfinite(expect_every_way(*this, problem)) ? finite : infinite);
        }
    }
    EXPECT_GT(finite, 200);
    EXPECT_GT(infinite, 30);
}

TYPED_TEST(MpfrLarge, InfinitiesAndNanFollowIeee754) {
    Problems problems{6};
    int nans = 0;
    int infinities = 0;
    for (int i = 0; i < 300; ++i) {
        Problem problem = problems.spread(i % 2 == 0, problems.between(1, 3000), -1000, 1000);
        problems.sprinkle(problem);
        const double total = expect_every_way(*this, problem);
        nans += std::isnan(total) ? 1 : 0;
        infinities += std::isinf(total) ? 1 : 0;
    }
    EXPECT_GT(nans, 50);
    EXPECT_GT(infinities, 50);
}

TYPED_TEST(MpfrLarge, NoPermutationSplitOrLaunchChangesABit) {
    Problems problems{7};
    for (const bool is_dot : {false, true}) {
        Problem problem = problems.cancelling(is_dot, 60'000, 400);
        const double expected = Truth{problem}.rounded();
        for (int trial = 0; trial < 30; ++trial) {
            problems.shuffle(problem);
            const auto width = static_cast<unsigned>(problems.between(1, trial % 2 == 0 ? 40 : 1024));
            const Launch launch{.blocks = static_cast<unsigned>(problems.between(1, 700)),
                                .threads_x = width,
                                .threads_y = static_cast<unsigned>(problems.between(1, 1024 / static_cast<int>(width))),
                                .shared_limit = 300 << problems.between(0, 6)};
            EXPECT_EQ(exactly(this->reducer(), problem, Way::own_kernel, launch), expected);
            Reducer cpu{Cpu{problems.between(1, 9)}};
            EXPECT_EQ(exactly(cpu, problem, trial % 2 == 0 ? Way::compiled : Way::functor), expected);

            const auto x = this->buffer(problem.x);
            const auto y = this->buffer(problem.y);
            constexpr auto whole = unrounded<Accuracy::exact>;
            ExactSum merged;
            for (std::int64_t begin = 0, n = 0; begin < x.size(); begin += n) {
                n = std::min<std::int64_t>(problems.between(0, 25'000), x.size() - begin);
                merged.merge((is_dot ? dot(this->reducer(), x.data() + begin, y.data() + begin, n, whole)
                                     : sum(this->reducer(), x.data() + begin, n, whole))
                                 .get());
            }
            EXPECT_EQ(merged.rounded(), expected);
        }
    }
}

template <class T, class Fixture>
void expect_compiled_calls(Fixture& test, std::int64_t n) {
    SCOPED_TRACE(testing::Message() << n << " elements of " << sizeof(T) << " bytes");
    // Down to subnormal floats. The vectors start one element in, so that floats and doubles are not aligned.
    const auto host_x = random_vector<T>(n + 1, 1 + n, 150);
    const auto host_y = random_vector<T>(n + 1, 2 + n, 150);
    Parts<MpfrSum> total;
    Parts<MpfrSum> product;
    MpfrSum square;
    for (std::int64_t i = 1; i <= n; ++i) {
        const std::complex<double> x{std::real(host_x[i]), std::imag(host_x[i])};
        const std::complex<double> y{std::real(host_y[i]), std::imag(host_y[i])};
        total.real.add(x.real());
        total.imag.add(x.imag());
        product.real.add_product(x.real(), y.real());
        product.real.add_product(x.imag(), y.imag());
        product.imag.add_product(x.real(), y.imag());
        product.imag.add_product(-x.imag(), y.real());
        square.add_product(x.real(), x.real());
        square.add_product(x.imag(), x.imag());
    }
    const auto x = test.buffer(host_x);
    const auto y = test.buffer(host_y);
    const auto expect = [](const auto& call, double real, double imag) {
        EXPECT_EQ(std::complex<double>{call(Accuracy::exact).get()}, std::complex(real, imag));
        const auto whole = call(unrounded<Accuracy::exact>).get();
        if constexpr (requires { whole.imag; }) {
            EXPECT_EQ(std::complex(whole.real.rounded(), whole.imag.rounded()), std::complex(real, imag));
        } else {
            EXPECT_EQ(whole.rounded(), real);
        }
    };
    auto& reducer = test.reducer();
    expect([&](auto how) { return sum(reducer, x.data() + 1, n, how); }, total.real.rounded(), total.imag.rounded());
    expect([&](auto how) { return dot(reducer, x.data() + 1, y.data() + 1, n, how); }, product.real.rounded(),
           product.imag.rounded());
    expect([&](auto how) { return norm_squared(reducer, x.data() + 1, n, how); }, square.rounded(), 0);
}

template <class Fixture>
void expect_each_type(Fixture& test, std::int64_t n) {
    expect_compiled_calls<float>(test, n);
    expect_compiled_calls<double>(test, n);
    expect_compiled_calls<std::complex<float>>(test, n);
    expect_compiled_calls<std::complex<double>>(test, n);
}

TYPED_TEST(Mpfr, CompiledCallsAreExactForEachType) {
    for (const std::int64_t n : {0, 1, 35, 9001}) expect_each_type(*this, n);
}

TYPED_TEST(MpfrLarge, CompiledCallsAreExactPastAFullGrid) {
    expect_compiled_calls<double>(*this, 1'300'001);
    expect_compiled_calls<std::complex<float>>(*this, 600'001);
}

TEST(MpfrHost, EveryInstructionSetIsExact) {
    using detail::Instructions;
    Problems problems{8};
    Problem problem = problems.cancelling(true, 9000, 1900, -950);
    const auto term = [&](std::int64_t i) { return Product{problem.x[i], problem.y[i]}; };
    const auto value = [&](std::int64_t i) { return problem.x[i]; };
    const auto lanes = std::make_unique<detail::ExactLanes>();
    for (const Instructions instructions : {Instructions::baseline, Instructions::avx2, Instructions::avx512}) {
        if (instructions > detail::widest_instructions()) break;
        const auto total = [&](const auto& functor) {
            lanes->reset(instructions);
            detail::reduce_chunk(Sum<double, Accuracy::exact>{}, functor, 0, std::ssize(problem.x), lanes.get());
            lanes->fold();
            return lanes->rounded();
        };
        EXPECT_EQ(total(term), Truth{problem}.rounded());
        EXPECT_EQ(total(value), Truth{{problem.x}}.rounded());
    }
}

}  // namespace
