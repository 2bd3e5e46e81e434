// What only the CPU back end promises: threads, instruction sets and floating-point modes change no bit.
#include <cfenv>
#include <complex>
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
                              reduce(reducer, n, Sum<double>{}, Read{x.data()}).get()};
        };
        for (const int threads : {0, 2, 3, 7, 16}) EXPECT_EQ(results(threads), results(1)) << threads;
    }
}

TEST(CpuEngine, TheInstructionSetChangesNoBit) {
    using detail::Instructions;
    const auto x = random_vector<double>(5003, 3, 40);
    const auto results = [&](Instructions instructions) {
        const All op{Sum<double>{}, UnroundedSum<double>{}};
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
