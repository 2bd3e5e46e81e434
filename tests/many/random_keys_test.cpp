// Sums by key, of random keys and hard terms, against MPFR.
#include <unordered_map>

#include <sumac/slices.hpp>

#include "many/hard_terms.hpp"
#include "reference/mpfr_sum.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(RandomKeys, BothBackends);
SUMAC_SUITE(RandomKeysLarge, BothBackends);

template <class T>
struct KeyedTerms {
    static constexpr int parts = Complex<T> ? 2 : 1;

    std::vector<RealOf<T>> reals;
    std::vector<std::int64_t> keys;

    template <class Draw>
    void add(std::int64_t key, Draw draw) {
        keys.push_back(key);
        for (int part = 0; part < parts; ++part) reals.push_back(static_cast<RealOf<T>>(draw()));
    }

    template <class B>
    void check(Reducer<B>& reducer, std::int64_t count) const {
        std::unordered_map<std::size_t, MpfrSum> truths;
        for (std::size_t i = 0; i < reals.size(); ++i) truths[(keys[i / parts] * parts) + (i % parts)].add(reals[i]);
        const Buffer placed{reducer.backend(), reals};
        const Buffer placed_keys{reducer.backend(), keys};
        const auto found =
            keyed_sums(reducer, reinterpret_cast<const T*>(placed.data()), placed_keys.data(), std::ssize(keys), count)
                .get();
        ASSERT_EQ(found.size(), count);
        for (std::size_t k = 0; k < found.size() * parts; ++k) {
            const double truth = truths.contains(k) ? truths.at(k).rounded() : 0;
            ASSERT_EQ(bits(reinterpret_cast<const double*>(found.data())[k]), bits(truth)) << "sum " << k;
        }
    }
};

template <class T>
HardTerms terms_of(int kind, std::mt19937_64& engine) {
    return {float_types[std::same_as<RealOf<T>, float> ? 1 : 0], static_cast<HardTerms::Kind>(kind % HardTerms::kinds),
            engine};
}

/// Half the values have one of a few common keys. Only every `spacing`th key is used.
template <class T, class B>
void check_trial(Reducer<B>& reducer, int seed, int n, int used, int spacing) {
    SCOPED_TRACE(testing::Message() << "trial " << seed << ": " << n << " values of " << sizeof(T) << ", " << used
                                    << " keys");
    std::mt19937_64 engine{static_cast<std::uint64_t>(seed)};
    HardTerms draw = terms_of<T>(seed, engine);
    KeyedTerms<T> terms;
    for (int i = 0; i < n; ++i) {
        const std::uint64_t key = engine() % (engine() % 2 == 0 ? used : std::min(used, 1 + (seed % 4)));
        terms.add(static_cast<std::int64_t>(key) * spacing, draw);
    }
    terms.check(reducer, std::int64_t{used} * spacing);
}

/// The keys are sorted, and the terms are of one kind. But a rare one has any key, or is of any kind, which a GPU's
/// sample of them does not foresee.
template <class T, class B>
void check_rare_terms(Reducer<B>& reducer, int seed, int n, int count) {
    SCOPED_TRACE(testing::Message() << "trial " << seed << ": " << n << " values of " << sizeof(T));
    std::mt19937_64 engine{static_cast<std::uint64_t>(seed)};
    KeyedTerms<T> terms;
    for (std::int64_t i = 0; i < n; ++i) {
        const auto is_rare = [&] { return engine() % 3000 == 0; };
        const std::int64_t key = is_rare() ? static_cast<std::int64_t>(engine() % count) : i * count / n;
        terms.add(key, terms_of<T>(is_rare() ? static_cast<int>(engine() % HardTerms::kinds) : seed, engine));
    }
    terms.check(reducer, count);
}

template <class B>
constexpr std::array trials{check_trial<double, B>, check_trial<float, B>, check_trial<std::complex<double>, B>};

TYPED_TEST(RandomKeys, EveryResultIsTheTrueOneRoundedOnce) {
    for (int seed = 0; seed < 42 && !this->HasFailure(); ++seed)
        trials<typename TypeParam::Backend>[seed % 3](this->reducer(), seed, 4000 + seed,
                                                      seed < 21 ? 1900 : 1 + (seed * seed / 4), 1);
}

TYPED_TEST(RandomKeys, ARareKeyOrSizeCounts) {
    for (int seed = 0; seed < HardTerms::kinds && !this->HasFailure(); ++seed) {
        check_rare_terms<double>(this->reducer(), seed, 20'000 + seed, 1 + (seed * 250));
        check_rare_terms<std::complex<float>>(this->reducer(), seed, 10'000 + seed, 800 - (seed * 130));
    }
}

TYPED_TEST(RandomKeysLarge, ThousandsOfKeysMayEachHaveHundredsOfTerms) {
    for (const int seed : {HardTerms::normal, HardTerms::wide, HardTerms::not_finite}) {
        check_trial<double>(this->reducer(), seed, 520 * 7900, 7900, 1);
        check_rare_terms<std::complex<double>>(this->reducer(), seed, 520 * 1500, 1500);
    }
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
