// What only the CPU back end promises: threads, instruction sets and floating-point modes change no bit.
#include <array>
#include <cfenv>
#include <cmath>
#include <complex>
#include <random>
#include <stdexcept>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;

TEST(CpuEngine, TheThreadCountChangesNoBit) {
    for (const int n : {1000, 70'001, 1'200'003}) {
        const auto x = random_vector<double>(n, 1, 40);
        const auto z = random_vector<std::complex<float>>(n, 2, 40);
        const auto results = [&](int threads) {
            Reducer reducer{Cpu{threads}};
            return std::tuple{sum(reducer, x).get(), norm_squared(reducer, x, unrounded<Accuracy::double_double>).get(),
                              dot(reducer, z.data(), z.data() + 1, n - 1).get(),
                              reduce(reducer, n, PlainSum<>{}, Read{x.data()}).get()};
        };
        for (const int threads : {0, 2, 3, 7, 16}) EXPECT_EQ(results(threads), results(1)) << threads;
    }
}

TEST(CpuEngine, TheInstructionSetChangesNoBit) {
    using detail::Instructions;
    const auto x = random_vector<double>(5003, 3, 40);
    const auto results = [&](Instructions instructions) {
        const All op{PlainSum<>{}, UnroundedSum<double>{}};
        const auto term = [&](std::int64_t i) { return Tuple{Product{x[i], x[i + 1]}, Product{x[i], x[i + 1]}}; };
        ValueOf<decltype(op)> value{};
        detail::run_with(instructions, [&] { value = detail::reduce_chunk(op, term, 0, 5002, nullptr); });
        return op.finish(value);
    };
    for (const Instructions instructions : {Instructions::avx2, Instructions::avx512}) {
        if (instructions > detail::widest_instructions()) break;
        EXPECT_TRUE(results(instructions) == results(Instructions::baseline));
    }
}

/// The vector code, for each instruction set, against `ExactSum`'s integer arithmetic.
void expect_exact_lanes(const std::vector<double>& x, const std::vector<double>& y) {
    using detail::Instructions;
    std::array<ExactSum, 2> expected;
    for (std::size_t i = 0; i < x.size(); ++i) {
        expected[0].add(x[i]);
        expected[1].add(Product{x[i], y[i]});
    }
    const UnroundedSum<double, Accuracy::exact> exact;
    const auto term = [&](std::int64_t i) { return Tuple{x[i], Product{x[i], y[i]}}; };
    std::vector<detail::ExactLanes> sums(2);
    for (const Instructions instructions : {Instructions::baseline, Instructions::avx2, Instructions::avx512}) {
        if (instructions > detail::widest_instructions()) break;
        for (auto& sum : sums) sum.reset(instructions);
        detail::reduce_chunk(All{exact, exact}, term, 0, std::ssize(x), sums.data());
        for (int k = 0; k < 2; ++k) {
            sums[k].fold();
            EXPECT_TRUE(sums[k] == expected[k]) << "sum " << k << " from " << x[0];

            // Straight from memory, where only AVX-512 has a way round the window. The first row places it.
            const double* const right = k == 0 ? nullptr : y.data();
            sums[k].reset(instructions);
            sums[k].absorb_run(x.data(), right, 32);
            sums[k].reset(instructions);
            const std::int64_t taken = sums[k].absorb_run(x.data(), right, std::ssize(x));
            sums[k].fold();
            for (std::int64_t i = taken; i < std::ssize(x); ++i) sums[k].add(Product{x[i], k == 0 ? 1 : y[i]});
            EXPECT_TRUE(sums[k] == expected[k]) << "run " << k << " from " << x[0];
        }
    }
    Reducer reducer{Cpu{1}};
    // The exponent window stays where the last call has left it.
    sum(reducer, x.data(), 32, Accuracy::exact);
    EXPECT_TRUE(sum(reducer, x, unrounded<Accuracy::exact>).get() == expected[0]) << "from " << x[0];
    EXPECT_TRUE(dot(reducer, x, y, unrounded<Accuracy::exact>).get() == expected[1]) << "from " << x[0];
}

TEST(CpuEngine, ExactSumsKeepEveryBitAtTheEdgesOfABand) {
    std::mt19937_64 engine{1};
    const auto full = [&] { return std::ldexp(static_cast<double>(engine() >> 11U | 1U | (1ULL << 52U)), -52); };
    for (const int scale : {-1074, -1000, -850, -805, -60, 0, 900, 990, 1010}) {
        // The first row places the window. Each later one has a single size, from above the window to below it.
        for (int drop = -8; drop < 60; ++drop) {
            std::vector<double> x(96);
            std::vector<double> y(96);
            for (std::size_t i = 0; i < x.size(); ++i) {
                x[i] = i % 7 == 0 ? 0 : std::ldexp(i % 3 == 0 ? -full() : full(), i < 32 ? scale : scale - drop);
                y[i] = full();
            }
            expect_exact_lanes(x, y);
        }
    }
}

TEST(CpuEngine, ManyTermsAtTheTopOfABandDoNotOverflowIt) {
    for (const double sign : {1, -1}) {
        std::vector x(300'000, sign * std::nextafter(128.0, 0.0));
        std::fill_n(x.begin(), 32, 1);
        expect_exact_lanes(x, std::vector(x.size(), std::nextafter(1.0, 0.0)));
    }
}

TEST(CpuEngine, TheCallersRoundingModeIsSetAsideAndRestored) {
    const std::vector x{1.0, 0x1p-60};
    Reducer reducer{Cpu{}};
    std::fesetround(FE_UPWARD);
    const double total = sum(reducer, x).get();
    const int afterwards = std::fegetround();
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(total, 1);
    EXPECT_EQ(afterwards, FE_UPWARD);
}

TEST(CpuEngine, AFunctorsExceptionReachesTheCaller) {
    Reducer reducer{Cpu{4}};
    const auto fussy = [](std::int64_t i) { return i == 40'000 ? throw std::domain_error{"no 40000"} : i + 1; };
    EXPECT_TRUE(throws<std::domain_error>("no 40000", [&] { reduce(reducer, 50'000, Sum<int>{}, fussy); }));
    EXPECT_EQ(reduce(reducer, 40'000, Sum<int>{}, fussy).get(), triangle(40'000));
    constexpr Sum<double, Accuracy::exact> exact;
    EXPECT_TRUE(throws<std::domain_error>("no 40000", [&] { reduce(reducer, 50'000, exact, fussy); }));
    EXPECT_EQ(reduce(reducer, 40'000, exact, fussy).get(), triangle(40'000));
}

TEST(CpuEngine, AnImpossibleThreadCountIsRefused) {
    EXPECT_TRUE(throws<InvalidArgument>("threads is -1", [] { return Reducer{Cpu{-1}}; }));
    EXPECT_TRUE(throws<InvalidArgument>("threads is 1000000", [] { return Reducer{Cpu{1'000'000}}; }));
}

}  // namespace
