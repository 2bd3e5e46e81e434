// Sums by key, of random keys and hard terms, against MPFR.
#include <deque>

#include <sumac/slices.hpp>

#include "many/hard_terms.hpp"
#include "reference/mpfr_sum.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(RandomKeys, BothBackends);
SUMAC_SUITE(RandomKeysLarge, BothBackends);

/// Half the values have one of a few common keys. Only every `spacing`th key is used.
template <class T, class B>
void check_trial(Reducer<B>& reducer, int seed, int n, int used, int spacing) {
    constexpr int parts = Complex<T> ? 2 : 1;
    SCOPED_TRACE(testing::Message() << "trial " << seed << ": " << n << " values of " << sizeof(T) << ", " << used
                                    << " keys");
    std::mt19937_64 engine{static_cast<std::uint64_t>(seed)};
    HardTerms draw{float_types[std::same_as<RealOf<T>, float> ? 1 : 0],
                   static_cast<HardTerms::Kind>(seed % HardTerms::kinds), engine};
    std::vector<RealOf<T>> reals;
    std::vector<std::int64_t> keys;
    std::deque<MpfrSum> truths(static_cast<std::size_t>(used) * parts);
    for (int i = 0; i < n; ++i) {
        const std::uint64_t key = engine() % (engine() % 2 == 0 ? used : std::min(used, 1 + (seed % 4)));
        keys.push_back(static_cast<std::int64_t>(key) * spacing);
        for (int part = 0; part < parts; ++part) truths[(key * parts) + part].add(reals.emplace_back(draw()));
    }
    const Buffer placed{reducer.backend(), reals};
    const Buffer placed_keys{reducer.backend(), keys};
    const auto found = keyed_sums(reducer, reinterpret_cast<const T*>(placed.data()), placed_keys.data(), n,
                                  std::int64_t{used} * spacing)
                           .get();
    ASSERT_EQ(found.size(), used * spacing);
    for (std::size_t k = 0; k < found.size() * parts; ++k) {
        const double truth =
            k / parts % spacing == 0 ? truths[(k / parts / spacing * parts) + (k % parts)].rounded() : 0;
        ASSERT_EQ(bits(reinterpret_cast<const double*>(found.data())[k]), bits(truth)) << "sum " << k;
    }
}

template <class B>
constexpr std::array trials{check_trial<double, B>, check_trial<float, B>, check_trial<std::complex<double>, B>};

TYPED_TEST(RandomKeys, EveryResultIsTheTrueOneRoundedOnce) {
    for (int seed = 0; seed < 42 && !this->HasFailure(); ++seed)
        trials<typename TypeParam::Backend>[seed % 3](this->reducer(), seed, 4000 + seed,
                                                      seed < 21 ? 1900 : 1 + (seed * seed / 4), 1);
}

TYPED_TEST(RandomKeysLarge, EveryResultIsTheTrueOneRoundedOnce) {
    for (int seed = 0; seed < 21 && !this->HasFailure(); ++seed)
        trials<typename TypeParam::Backend>[seed % 3](this->reducer(), seed, 60'000, 2000, 1);
}

TYPED_TEST(RandomKeysLarge, ThereMayBeMillionsOfKeys) {
    for (const int seed : {1, 3})
        trials<typename TypeParam::Backend>[seed - 1](this->reducer(), seed, 20'000, 2001, 1100);
}

}  // namespace
