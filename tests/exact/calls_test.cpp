// Exact sums against known results: the published cases, and terms that are repeated past every carry.
#include <cmath>
#include <complex>
#include <fstream>
#include <sstream>

#include <sumac/sumac.hpp>

#include "exact/ways.hpp"
#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/data.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(ExactCalls, Everywhere);
SUMAC_SUITE(ExactCallsLarge, BothBackends);

template <class Where>
using ExactCases = WithReferenceData<Where>;
TYPED_TEST_SUITE(ExactCases, Everywhere);

double read_number(std::istream& words) {
    std::string word;
    EXPECT_TRUE(words >> word);
    return std::strtod(word.c_str(), nullptr);
}

TYPED_TEST(ExactCases, EachMatchesBitForBitThroughEveryWayIn) {
    std::ifstream file{reference_data() / "exact_sums.txt"};
    int cases = 0;
    for (std::string line; std::getline(file, line); ++cases) {
        std::istringstream words{line};
        std::string kind;
        std::string name;
        words >> kind >> name;
        const double expected = read_number(words);
        const auto n = static_cast<std::size_t>(read_number(words));
        Problem problem{std::vector<double>(n), std::vector<double>(kind == "dot" ? n : 0), kind == "dot"};
        for (double& value : problem.x) value = read_number(words);
        for (double& value : problem.y) value = read_number(words);
        for (const Way way : ways) {
            EXPECT_EQ(bits(exactly(this->reducer(), problem, way)), bits(expected)) << name << " by " << way;
        }
        // Zeros take the short cases through whole vectors of lanes as well.
        problem.x.resize(n + 64);
        problem.y.resize(problem.is_dot ? n + 64 : 0);
        EXPECT_EQ(bits(exactly(this->reducer(), problem, Way::compiled)), bits(expected)) << name << " with zeros";
    }
    EXPECT_GE(cases, 36);
}

/// 2^18 copies put about 2^36 into a limb of a single column, and 2^53 into a cell of a single CPU thread.
TYPED_TEST(ExactCallsLarge, TheWorstTermsSurviveEveryCarryAtEachAlignment) {
    constexpr int n = 1 << 18;
    Reducer one_thread{Cpu{1}};
    const auto expect_only_the_crumb = [&](double x, double y, bool is_dot) {
        constexpr double crumb = 0x1p-1074;
        Problem problem{std::vector(n, x), std::vector(n, y), is_dot};
        problem.x.insert(problem.x.end(), {-x * n, crumb});
        problem.y.insert(problem.y.end(), {y, 1});
        if constexpr (TestFixture::on_gpu) {
            for (const int limit : {0, 600, 32 << 10}) {
                const Launch launch{.blocks = 1, .threads_x = 1024, .shared_limit = limit};
                EXPECT_EQ(exactly(this->reducer(), problem, Way::own_kernel, launch), crumb) << x << ' ' << limit;
            }
        } else {
            EXPECT_EQ(exactly(one_thread, problem, Way::compiled), crumb) << x;
        }
    };
    for (int exponent = 0; exponent < 18; ++exponent) {
        const double sign = exponent % 3 == 0 ? -1 : 1;
        const double ones = std::ldexp(sign * 0x1.fffffffffffffp0, exponent);
        expect_only_the_crumb(ones, 1, false);
        expect_only_the_crumb(std::ldexp(sign * 0x1.ffff7ffffffffp0, exponent), 1, false);
        expect_only_the_crumb(ones, 0x1.7ffffffffffffp0, true);
    }
}

TYPED_TEST(ExactCalls, AProductOverflowsWhereADoubleDoesAndRoundsAtTheSmallestSubnormal) {
    const auto expect = [&](double a, double b, double correction, double expected) {
        Problem problem{std::vector(32, 0.0), std::vector(32, 1.0), true};
        problem.x[0] = a;
        problem.y[0] = b;
        problem.x[1] = correction;
        for (const Way way : ways) EXPECT_EQ(exactly(this->reducer(), problem, way), expected) << a << " by " << way;
    };
    const double largest = std::numeric_limits<double>::max();
    // (2^27 - 1)(2^27 + 1) is the 54 ones that tie between the largest double and 2^1024.
    expect(0x7ff'ffffp500, 0x800'0001p470, -largest, infinity);
    expect(0x1.ffffffffffffep500, 0x1p523, -largest, -0x1p971);
    expect(0x3p-575, 0x1p-500, 0, 0x2p-1074);
    expect(0x5p-575, -0x1p-500, 0, -0x2p-1074);
    expect(0x1.0000000000001p-575, 0x1p-500, 0, 0x1p-1074);
    expect(0x1.0000000000001p-500, 0x1.0000000000001p-469, -0x1.0000000000002p-969, 0x1p-1073);
}

TYPED_TEST(ExactCalls, ResultsStayOnTheBackEndRoundedOrNot) {
    const auto z = this->buffer(std::vector<std::complex<double>>{{0x1p300, 3}, {1, -0x1p400}, {-0x1p300, 0x1p400}});
    Buffer<std::complex<double>> rounded{this->backend, 1};
    Buffer<Parts<ExactSum>> whole{this->backend, 1};
    sum(this->reducer(), z, Accuracy::exact, Into{rounded});
    sum(this->reducer(), z.data(), 2, unrounded<Accuracy::exact>, Into{whole}).get();
    EXPECT_EQ(rounded.to_vector().front(), std::complex(1.0, 3.0));
    Parts<ExactSum> expected;
    for (const double term : {0x1p300, 1.0}) expected.real.add(term);
    for (const double term : {-0x1p400, 3.0}) expected.imag.add(term);
    EXPECT_TRUE(whole.to_vector().front() == expected);
}

TYPED_TEST(ExactCalls, ManyInFlightKeepTheirOwnTermsAmongOtherCalls) {
    const auto x = this->buffer(counting(9000));
    auto reducer = this->new_reducer(Accuracy::exact);
    for (int round = 0; round < 2; ++round) {
        std::vector<Future<double>> totals;
        for (int n = 0; n < 9000; n += 600) {
            totals.push_back(sum(reducer, x.data(), n));
            sum(reducer, x, n % 1200 == 0 ? Accuracy::exact : Accuracy::double_double);
        }
        for (; !totals.empty(); totals.pop_back()) {
            EXPECT_EQ(totals.back().get(), triangle(600 * (std::ssize(totals) - 1)));
        }
    }
}

TYPED_TEST(ExactCallsLarge, TheNextCallStartsFromZeroTheMomentAResultIsSeen) {
    const auto x = this->buffer(counting(9000));
    EXPECT_EQ(sum(this->reducer(), x, Accuracy::exact).get(), triangle(9000));
    const long warm = allocations();
    for (int i = 0; i < (TestFixture::on_gpu ? 100'000 : 1000); ++i) {
        const int n = i * 997 % 9000;
        ASSERT_EQ(sum(this->reducer(), x.data(), n, Accuracy::exact).get(), triangle(n));
    }
    EXPECT_EQ(allocations(), warm);
}

}  // namespace
