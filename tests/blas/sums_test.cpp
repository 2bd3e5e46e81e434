// The compiled sums, called from a plain C++ compiler.
#include <algorithm>
#include <array>
#include <complex>
#include <fstream>
#include <span>

#include <cuda/std/complex>
#include <cuda/std/span>

#include <sumac/sumac.hpp>

#include "reference/true_sum.hpp"
#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Blas, Everywhere);
SUMAC_SUITE(BlasLarge, BothBackends);

constexpr auto pair = unrounded<Accuracy::double_double>;
constexpr double unit_roundoff = 0x1p-53;

Parts<DoubleDouble> as_parts(DoubleDouble x) {
    return {x, {}};
}

Parts<DoubleDouble> as_parts(Parts<DoubleDouble> z) {
    return z;
}

/// Holds `call(option)` at each accuracy against the textbook bounds for a sum of `terms` terms.
template <class Call>
void expect_within_bounds(const TrueComplexSum& truth, std::int64_t terms, const Call& call) {
    const double gamma = static_cast<double>(terms + 1) * unit_roundoff;
    const auto plain = as_complex(call(Accuracy::double_precision).get());
    EXPECT_LE(truth.real.distance_to(plain.real()), gamma * truth.real.magnitude());
    EXPECT_LE(truth.imag.distance_to(plain.imag()), gamma * truth.imag.magnitude());

    const auto [real, imag] = as_parts(call(pair).get());
    EXPECT_LE(truth.real.distance_to(real.high, real.low), gamma * gamma * truth.real.magnitude());
    EXPECT_LE(truth.imag.distance_to(imag.high, imag.low), gamma * gamma * truth.imag.magnitude());
    EXPECT_EQ(real.high + real.low, real.high);
    EXPECT_EQ(as_complex(call(Accuracy::double_double).get()), std::complex(real.high, imag.high));
}

template <class T, class Fixture>
void expect_true_sums(Fixture& test, std::int64_t n) {
    SCOPED_TRACE(testing::Message() << n << " elements of " << sizeof(T) << " bytes");
    const auto host_x = random_vector<T>(n, 1 + n);
    const auto host_y = random_vector<T>(n, 2 + n);
    TrueComplexSum total;
    TrueComplexSum product;
    TrueComplexSum square;
    for (std::int64_t i = 0; i < n; ++i) {
        const auto x = as_complex(host_x[i]);
        total.add_product(x, 1);
        product.add_product(conj(x), as_complex(host_y[i]));
        square.real.add_product(x.real(), x.real());
        square.real.add_product(x.imag(), x.imag());
    }
    const auto x = test.buffer(host_x);
    const auto y = test.buffer(host_y);
    auto& reducer = test.reducer();
    expect_within_bounds(total, n, [&](auto option) { return sum(reducer, x, option); });
    expect_within_bounds(product, 2 * n, [&](auto option) { return dot(reducer, x, y, option); });
    expect_within_bounds(square, 2 * n, [&](auto option) { return norm_squared(reducer, x, option); });
}

TYPED_TEST(Blas, EachTypeAndSizeMeetsItsErrorBound) {
    for (const std::int64_t n : {0, 1, 2, 3, 31, 33, 1023, 2049, 4099, 20'011}) {
        expect_true_sums<float>(*this, n);
        expect_true_sums<double>(*this, n);
        expect_true_sums<std::complex<float>>(*this, n);
        expect_true_sums<std::complex<double>>(*this, n);
    }
    expect_true_sums<cuda::std::complex<float>>(*this, 777);
    expect_true_sums<cuda::std::complex<double>>(*this, 777);
}

TYPED_TEST(BlasLarge, EveryElementCountsOnceAtEachGridShape) {
    const auto host = counting(20'000'003);
    const auto x = this->buffer(host);
    const auto ones = this->buffer(std::vector(host.size(), 1.0));
    for (std::int64_t n = 100'001; n <= x.size(); n = (n * 17 / 10) + 1) {
        EXPECT_EQ(sum(this->reducer(), x.data(), n).get(), triangle(n)) << n;
        EXPECT_EQ(dot(this->reducer(), x.data(), ones.data(), n).get(), triangle(n)) << n;
    }
    EXPECT_EQ(sum(this->reducer(), x, Accuracy::double_double).get(), triangle(x.size()));
}

#ifdef SUMAC_WITH_CUDA
SUMAC_SUITE(BlasGpuLarge, OnGpu);

TYPED_TEST(BlasGpuLarge, DoubleDoubleCountsEveryElementOnItsLongestGrid) {
    const auto x = this->buffer(counting(70'000'001));
    EXPECT_EQ(sum(this->reducer(), x, Accuracy::double_double).get(), triangle(x.size()));
}

TYPED_TEST(BlasGpuLarge, AVectorMayHaveMoreThan2To32Elements) {
    const std::int64_t n = (std::int64_t{1} << 32) + 3;
    Buffer<std::int32_t> x{this->backend, n};
    const std::array<std::int32_t, 1> mark{7};
    for (const std::int64_t place : {std::int64_t{0}, (n / 2) - 2, n / 2, n - 4, n - 1}) x.copy_from(mark, place);
    EXPECT_EQ(sum(this->reducer(), x).get(), 35);
}
#endif

TYPED_TEST(Blas, DoubleDoubleSurvivesCancellationThatDoubleDoesNot) {
    auto host = random_vector<double>(5000, 3, 40);
    for (int i = 0; i < 5000; ++i) host.push_back(-host[i]);
    host.push_back(0x1.23p-60);
    std::ranges::shuffle(host, std::mt19937_64{4});
    const auto x = this->buffer(host);
    EXPECT_NEAR(sum(this->reducer(), x, Accuracy::double_double).get(), 0x1.23p-60, 0x1p-90);
    EXPECT_GT(std::abs(sum(this->reducer(), x).get() - 0x1.23p-60), 0x1p-70);
}

TYPED_TEST(Blas, DoubleDoubleKeepsTheErrorOfAProduct) {
    const auto x = this->buffer({1 + 0x1p-40});
    EXPECT_EQ(norm_squared(this->reducer(), x, pair).get(), (DoubleDouble{1 + 0x1p-39, 0x1p-80}));
}

TYPED_TEST(Blas, DoubleDoubleDoesNotOverflowBesideTheLargestDouble) {
    const double largest = std::numeric_limits<double>::max();
    for (const auto& x : {this->buffer({largest, -0x3p970}), this->buffer({-0x3p970, largest})}) {
        EXPECT_EQ(sum(this->reducer(), x, pair).get(), (DoubleDouble{largest - 0x1p971, -0x1p970}));
    }
}

TYPED_TEST(Blas, TheReducersAccuracyIsTheDefault) {
    const auto x = this->buffer({0x1p80, 1.0, -0x1p80, 1.0});
    auto careful = this->new_reducer(Accuracy::double_double);
    EXPECT_EQ(sum(careful, x).get(), 2);
    EXPECT_LT(sum(careful, x, Accuracy::double_precision).get(), 2);
}

TYPED_TEST(Blas, FloatsAccumulateInDouble) {
    const auto x = this->buffer(std::vector{0x1p30F, 1.0F, 0x1p-149F, 0x1p100F});
    EXPECT_EQ(sum(this->reducer(), x.data(), 2).get(), 0x1p30 + 1);
    EXPECT_EQ(sum(this->reducer(), x.data() + 2, 1).get(), 0x1p-149);
    EXPECT_EQ(norm_squared(this->reducer(), x.data() + 3, 1).get(), 0x1p200);
}

TYPED_TEST(Blas, DotConjugatesItsFirstArgument) {
    const auto x = this->buffer(std::vector{std::complex{1.0, 2.0}});
    const auto y = this->buffer(std::vector{std::complex{3.0, 5.0}});
    EXPECT_EQ(dot(this->reducer(), x, y).get(), std::complex(13.0, -1.0));
}

TYPED_TEST(Blas, InfinitiesNanAndZeroArriveAsPromised) {
    struct Case {
        double first;
        double last;
        double sum;
    };
    const double largest = std::numeric_limits<double>::max();
    for (const auto [first, last, expected] :
         {Case{1, -infinity, -infinity}, Case{infinity, 1, infinity}, Case{infinity, -infinity, not_a_number},
          Case{-std::nan("7"), 1, not_a_number}, Case{largest, largest, infinity}, Case{-0.0, -0.0, 0.0}}) {
        for (const std::size_t n : {2, 30'000}) {
            std::vector host(n, -0.0);
            host.front() = first;
            host.back() = last;
            const auto x = this->buffer(host);
            const auto ones = this->buffer(std::vector(n, 1.0));
            for (const Accuracy accuracy : accuracies) {
                EXPECT_EQ(bits(sum(this->reducer(), x, accuracy).get()), bits(expected)) << first << ' ' << last;
                EXPECT_EQ(bits(dot(this->reducer(), x, ones, accuracy).get()), bits(expected)) << first << ' ' << last;
            }
            EXPECT_EQ(bits(sum(this->reducer(), x, pair).get().low), 0);
        }
    }
    EXPECT_EQ(bits(dot(this->reducer(), this->buffer({-1e-300}), this->buffer({1e-300})).get()), 0);
}

template <class T, class Fixture>
void expect_integer_sums(Fixture& test) {
    for (const std::int64_t n : {0, 1, 7, 50'001}) {
        auto host = random_vector<T>(n, 5);
        if constexpr (std::same_as<T, std::int64_t>) {
            for (T& x : host) x /= 1 << 16;
        }
        std::uint64_t expected = 0;
        for (const T x : host) expected += static_cast<std::uint64_t>(x);
        EXPECT_EQ(sum(test.reducer(), test.buffer(host)).get(), static_cast<Wide<T>>(expected)) << n;
    }
}

TYPED_TEST(Blas, IntegersAddIn64Bits) {
    expect_integer_sums<std::int32_t>(*this);
    expect_integer_sums<std::uint32_t>(*this);
    expect_integer_sums<std::int64_t>(*this);
    expect_integer_sums<unsigned long long>(*this);
}

TYPED_TEST(Blas, AnIntegerResultMayHaveAnyBitPattern) {
    auto reducer = this->new_reducer();
    std::vector<std::uint64_t> patterns{0, ~0ULL, 1ULL << 63U, bits(-infinity), bits(not_a_number)};
    for (std::uint64_t tag = 1; tag < 20; ++tag) patterns.push_back((tag << 32U) | tag);
    for (const std::uint64_t pattern : patterns) {
        EXPECT_EQ(sum(reducer, this->buffer(std::vector{pattern})).get(), pattern);
    }
}

template <class T, class Fixture>
void expect_same_bits_at_any_alignment(Fixture& test) {
    using Part = decltype(std::abs(T{}));
    constexpr std::int64_t width = Complex<T> ? 2 : 1;
    constexpr std::int64_t n = 30'011;
    const auto parts = random_vector<Part>(n * width, 6, 30);
    const auto aligned = test.buffer(parts);
    const auto* const x = reinterpret_cast<const T*>(aligned.data());
    Buffer<Part> room{test.backend, aligned.size() + 3};
    for (const int shift : {1, 2, 3}) {
        room.copy_from(parts, shift);
        const auto* const y = reinterpret_cast<const T*>(room.data() + shift);
        EXPECT_EQ(sum(test.reducer(), y, n).get(), sum(test.reducer(), x, n).get());
        EXPECT_EQ(dot(test.reducer(), x, y, n).get(), dot(test.reducer(), x, x, n).get());
        EXPECT_EQ(norm_squared(test.reducer(), y, n, pair).get(), norm_squared(test.reducer(), x, n, pair).get());
    }
}

TYPED_TEST(Blas, AlignmentChangesNoBit) {
    expect_same_bits_at_any_alignment<float>(*this);
    expect_same_bits_at_any_alignment<double>(*this);
    expect_same_bits_at_any_alignment<std::complex<float>>(*this);
    expect_same_bits_at_any_alignment<std::complex<double>>(*this);
}

TYPED_TEST(Blas, SpansAndPointersServeAsVectors) {
    auto x = this->buffer(counting(10));
    EXPECT_EQ(sum(this->reducer(), std::span{x}.first(4)).get(), 10);
    EXPECT_EQ(dot(this->reducer(), cuda::std::span{x.data(), 2}, std::span{x}.last(2)).get(), 29);
    EXPECT_EQ(norm_squared(this->reducer(), x.data(), 3).get(), 14);
}

TYPED_TEST(Blas, AResultCanStayOnTheBackEndAndFeedTheNextCall) {
    const auto x = this->buffer(counting(30'000));
    Buffer<double> kept{this->backend, 3};
    Buffer<DoubleDouble> kept_pair{this->backend, 1};
    const Future<void> done = sum(this->reducer(), x, Into{kept.data()});
    norm_squared(this->reducer(), x.data(), 3, Accuracy::double_double, Into{kept.data() + 2});
    sum(this->reducer(), x, Into{kept_pair}, pair);
    EXPECT_EQ(sum(this->reducer(), kept).get(), triangle(30'000) + 14);
    done.get();
    EXPECT_EQ(kept.to_vector(), (std::vector{triangle(30'000), 0.0, 14.0}));
    EXPECT_EQ(kept_pair.to_vector().front(), (DoubleDouble{triangle(30'000), 0}));
}

TYPED_TEST(Blas, BadArgumentsAreRefusedByName) {
    auto& reducer = this->reducer();
    auto x = this->buffer(counting(1000));
    const auto y = this->buffer(counting(999));
    const auto* const askew = reinterpret_cast<const double*>(reinterpret_cast<const char*>(x.data()) + 4);
    EXPECT_TRUE(throws<InvalidArgument>("sumac::dot: x has 1000 elements and y has 999", [&] { dot(reducer, x, y); }));
    EXPECT_TRUE(throws<InvalidArgument>("x has the negative size -1", [&] { sum(reducer, x.data(), -1); }));
    EXPECT_TRUE(throws<InvalidArgument>("more than any memory", [&] { sum(reducer, x.data(), INT64_MAX); }));
    EXPECT_TRUE(throws<InvalidArgument>("null pointer", [&] { sum(reducer, static_cast<float*>(nullptr), 1); }));
    EXPECT_TRUE(throws<InvalidArgument>("not aligned to the 8 bytes", [&] { norm_squared(reducer, askew, 1); }));
    EXPECT_TRUE(throws<InvalidArgument>("the destination has 1000 elements", [&] { sum(reducer, y, Into{x}); }));
    EXPECT_TRUE(throws<InvalidArgument>("9 is not an Accuracy", [&] { sum(reducer, x, Accuracy{9}); }));
    EXPECT_EQ(sum(reducer, x).get(), triangle(1000));
}

template <class Where>
using Nist = WithReferenceData<Where>;
TYPED_TEST_SUITE(Nist, BothBackends);

struct NistFile {
    double mean = not_a_number;
    double deviation = not_a_number;
    std::vector<double> observations;

    explicit NistFile(const std::string& name) {
        std::ifstream file{reference_data() / "nist" / (name + ".dat")};
        for (std::string line; std::getline(file, line) && !line.starts_with("-----");) {
            if (line.starts_with("Sample Mean")) mean = std::stod(line.substr(line.rfind(':') + 1));
            if (line.starts_with("Sample Standard")) deviation = std::stod(line.substr(line.rfind(':') + 1));
        }
        for (double value = 0; file >> value;) observations.push_back(value);
    }
};

TYPED_TEST(Nist, MeansAndStandardDeviationsAreTheCertifiedOnes) {
    // The wider limits are what rounding the decimal observations to double costs.
    const std::pair<const char*, double> limits[] = {{"Lew", 1e-14},     {"Mavro", 1e-13},   {"Michelso", 1e-13},
                                                     {"NumAcc1", 1e-15}, {"NumAcc2", 1e-15}, {"NumAcc3", 3.5e-10},
                                                     {"NumAcc4", 5.6e-9}};
    for (const auto& [name, limit] : limits) {
        for (const Accuracy accuracy : accuracies) {
            NistFile file{name};
            const auto n = static_cast<double>(file.observations.size());
            const double mean = sum(this->reducer(), this->buffer(file.observations), accuracy).get() / n;
            for (double& value : file.observations) value -= mean;
            const double squares = norm_squared(this->reducer(), this->buffer(file.observations), accuracy).get();
            EXPECT_NEAR(mean / file.mean, 1, 1e-14) << name;
            EXPECT_NEAR(std::sqrt(squares / (n - 1)) / file.deviation, 1, limit) << name;
        }
    }
}

}  // namespace
