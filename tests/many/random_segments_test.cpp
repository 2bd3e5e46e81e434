// Sums by segment, of random lengths and hard terms, against MPFR.
#include <algorithm>

#include <sumac/slices.hpp>

#include "many/hard_terms.hpp"
#include "reference/mpfr_sum.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(RandomSegments, BothBackends);
SUMAC_SUITE(RandomSegmentsLarge, BothBackends);

/// Lengths of one scale, among which a few may be empty or far longer. Values are left over at both ends.
std::vector<int> draw_offsets(std::mt19937_64& engine, int values) {
    const std::uint64_t scale = std::uint64_t{1} << (engine() % 12);
    const bool is_uneven = engine() % 2 == 0;
    std::vector<int> offsets{static_cast<int>(engine() % 3 == 0 ? engine() % values : 0)};
    while (offsets.size() == 1 || (offsets.back() < values - 2 && std::ssize(offsets) < values)) {
        const std::uint64_t odds = is_uneven ? engine() % 64 : 63;
        const std::uint64_t length = odds < 24 ? 0 : engine() % ((odds == 24 ? 200 : 2) * scale);
        offsets.push_back(std::min(offsets.back() + static_cast<int>(length), values));
    }
    return offsets;
}

template <class T, class B>
void check_trial(Reducer<B>& reducer, int seed, int n) {
    constexpr int parts = Complex<T> ? 2 : 1;
    std::mt19937_64 engine{static_cast<std::uint64_t>(seed)};
    const auto kind = static_cast<HardTerms::Kind>(seed % HardTerms::kinds);
    HardTerms draw{float_types[std::same_as<RealOf<T>, float> ? 1 : 0], kind, engine};
    std::vector<RealOf<T>> reals(static_cast<std::size_t>(n) * parts);
    for (auto& real : reals) real = static_cast<RealOf<T>>(draw());
    const std::vector<int> offsets = draw_offsets(engine, n);
    const std::int64_t count = std::ssize(offsets) - 1;
    SCOPED_TRACE(testing::Message() << "trial " << seed << ": " << count << " segments of " << n << " values of "
                                    << sizeof(T));

    const Buffer placed{reducer.backend(), reals};
    const Buffer placed_offsets{reducer.backend(), offsets};
    const auto sums = [&](Accuracy accuracy) {
        return segmented_sums(reducer, reinterpret_cast<const T*>(placed.data()), n, placed_offsets.data(), count,
                              accuracy)
            .get();
    };
    const auto plain = sums(Accuracy::double_precision);
    const auto exact = sums(accuracies[1 + (seed % 2)]);
    for (std::int64_t k = 0; k < count * parts; ++k) {
        MpfrSum sum;
        for (std::int64_t i = offsets[k / parts]; i < offsets[(k / parts) + 1]; ++i)
            sum.add(reals[(i * parts) + (k % parts)]);
        ASSERT_EQ(bits(reinterpret_cast<const double*>(exact.data())[k]), bits(sum.rounded())) << "sum " << k;
        if (std::isfinite(sum.magnitude())) {
            ASSERT_NEAR(reinterpret_cast<const double*>(plain.data())[k], sum.rounded(),
                        n * (0x1p-53 * sum.magnitude()));
        }
    }
}

template <class B>
void run_trials(Reducer<B>& reducer, int count, int least_values) {
    for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
        const int n = (least_values << (seed % 5)) + seed;
        std::array{check_trial<double, B>, check_trial<float, B>, check_trial<std::complex<double>, B>}[seed % 3](
            reducer, seed, n);
    }
}

TYPED_TEST(RandomSegments, EveryResultIsTheTrueOneRoundedOnce) {
    run_trials(this->reducer(), 63, 500);
}

TYPED_TEST(RandomSegmentsLarge, EveryResultIsTheTrueOneRoundedOnce) {
    run_trials(this->reducer(), 42, 12'000);
}

}  // namespace
