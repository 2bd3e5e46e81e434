// The norms, the extremes and the heavy-quark residual on batches and mixed storage, against serial loops.
#include <random>

#include <sumac/sumac.hpp>

#include "support/errors.hpp"
#include "support/lists.hpp"

namespace {

using namespace sumac;
using Number = std::complex<double>;
using Doubles = std::vector<double>;

SUMAC_SUITE(BatchNorms, BothBackends);

/// Whole numbers from -60 to 60, which every storage holds.
Doubles small_numbers(std::int64_t count, std::uint64_t seed) {
    std::mt19937_64 random{seed};
    Doubles numbers(count);
    for (double& number : numbers) number = static_cast<double>(random() % 121) - 60;
    return numbers;
}

/// The results of one member, in the order of `expect_serial`.
struct Serial {
    double squares = 0;
    double magnitudes = 0;
    double weighted = 0;
    double deviation = 0;
    double least = infinity;
    double greatest = -infinity;
    Indexed<double> peak{0, -1};

    void add(std::int64_t i, Number x, bool is_complex, double weight) {
        const double modulus = std::sqrt(std::norm(x));
        squares += std::norm(x);
        magnitudes += modulus;
        weighted += weight > 0 ? std::norm(weight * x) : 0;
        deviation = std::max(deviation, std::sqrt(std::norm(x - weight)));
        least = std::min({least, x.real(), is_complex ? x.imag() : infinity});
        greatest = std::max({greatest, x.real(), is_complex ? x.imag() : -infinity});
        if (peak.index < 0 || modulus > peak.value) peak = {modulus, i + 100};
    }
};

template <class T, class B>
void expect_serial(Reducer<B>& reducer, std::int64_t n, int members, bool is_interleaved, Accuracy accuracy) {
    constexpr int parts = Complex<T> ? 2 : 1;
    const Doubles reals = small_numbers(n * members * parts, n);
    const Doubles weights = small_numbers(n, 1);
    Buffer<T> all{reducer.backend(), n * members};
    Buffer<BFloat16> w{reducer.backend(), n};
    copy(reducer, Buffer<double>{reducer.backend(), reals}, as_reals(all));
    copy(reducer, Buffer<double>{reducer.backend(), weights}, w);
    // In reverse, so that the members are not evenly spaced upwards.
    std::vector<std::span<T>> pieces(members);
    for (int m = 0; m < members; ++m) pieces[m] = std::span{all}.subspan((members - 1 - m) * n, n);
    const Batch<T> x = is_interleaved ? interleaved(all, members) : batch_of(pieces);

    const Doubles norms = norm(reducer, x, accuracy).get();
    const Doubles magnitudes = norm1(reducer, x, accuracy).get();
    const Doubles weighted = weighted_norm_squared(reducer, x, w, w, accuracy).get();
    const Doubles deviations = max_deviation(reducer, x, w).get();
    const Doubles least = min(reducer, x).get();
    const Doubles greatest = max(reducer, x).get();
    const Doubles largest = max_abs(reducer, x).get();
    const auto peaks = argmax_abs(reducer, x, Offset{100}).get();
    ASSERT_EQ(norms.size(), members);
    for (int m = 0; m < members; ++m) {
        Serial right;
        for (std::int64_t i = 0; i < n; ++i) {
            const double* const z = &reals[parts * (is_interleaved ? (i * members) + m : ((members - 1 - m) * n) + i)];
            right.add(i, {z[0], parts == 2 ? z[parts - 1] : 0}, parts == 2, weights[i]);
        }
        EXPECT_EQ((Doubles{norms[m], weighted[m], deviations[m], least[m], greatest[m], largest[m]}),
                  (Doubles{std::sqrt(right.squares), right.weighted, right.deviation, right.least, right.greatest,
                           right.peak.value}));
        EXPECT_NEAR(magnitudes[m], right.magnitudes, 1e-12 * right.magnitudes);
        EXPECT_EQ(peaks[m], right.peak);
    }
}

TYPED_TEST(BatchNorms, EachMemberHasTheResultsOfASerialLoop) {
    auto& reducer = this->reducer();
    for (const bool is_interleaved : {false, true}) {
        expect_serial<Half>(reducer, 5001, 3, is_interleaved, Accuracy::exact);
        expect_serial<Half>(reducer, 0, 2, is_interleaved, Accuracy::double_precision);
        expect_serial<std::complex<float>>(reducer, 777, 12, is_interleaved, Accuracy::double_precision);
        expect_serial<double>(reducer, 301, 1, is_interleaved, Accuracy::double_double);
        // More addresses than a kernel's arguments have room for.
        expect_serial<double>(reducer, 3, 200, is_interleaved, Accuracy::exact);
    }
}

TYPED_TEST(BatchNorms, AMemberHasTheBitsThatItWouldGetAlone) {
    auto& reducer = this->reducer();
    const double nan = std::numeric_limits<double>::quiet_NaN();
    std::vector<Buffer<double>> vectors;
    vectors.reserve(5);
    for (const Doubles& values : {Doubles{3e300, -4e300}, {0x1p-1074, -0.0}, {1, nan}, {-infinity, 0.1}, {0, 0}})
        vectors.emplace_back(this->backend, values);
    const auto r = this->buffer({1e290, 2});
    const auto expect_alike = [&](const auto& call) {
        const Doubles together = call(batch_of(vectors)).get();
        for (int m = 0; m < 5; ++m) EXPECT_EQ(bits(together[m]), bits(call(vectors[m]).get())) << m;
    };
    expect_alike([&](const auto& x) { return norm(reducer, x, Accuracy::exact); });
    expect_alike([&](const auto& x) { return min(reducer, x); });
    expect_alike([&](const auto& x) { return max_deviation(reducer, x, r); });
    expect_alike([&](const auto& x) { return heavy_quark_residual(reducer, x, r, 2, Accuracy::exact); });
    const auto peaks = argmax_abs(reducer, batch_of(vectors)).get();
    EXPECT_EQ(peaks[0], (Indexed<double>{4e300, 1}));
    EXPECT_EQ(peaks[1], (Indexed<double>{0x1p-1074, 0}));
    EXPECT_EQ(peaks[2].index, 1);
    EXPECT_EQ(peaks[3], (Indexed<double>{infinity, 0}));
}

TYPED_TEST(BatchNorms, OneVectorOfAnyStorageGivesOneResult) {
    auto& reducer = this->reducer();
    const auto r = this->template buffer<Parts<Half>>({{Half{3}, Half{-4}}, {Half{0}, Half{12}}});
    const auto x = this->template buffer<Number>({{0, 10}, {6, 0}});
    EXPECT_EQ(norm(reducer, r).get(), 13);
    EXPECT_EQ(min(reducer, r.data(), 2).get(), -4);
    EXPECT_EQ(heavy_quark_residual(reducer, x, r, 1).get(), 2.125);
    auto kept = this->buffer({0});
    norm1(reducer, r, Into{kept});
    EXPECT_EQ(kept.to_vector()[0], 17);
}

TYPED_TEST(BatchNorms, WhatDoesNotMatchIsRefused) {
    auto& reducer = this->reducer();
    auto all = this->buffer(counting(12));
    EXPECT_THROW(max_deviation(reducer, interleaved(all, 2), interleaved(all, 3)), InvalidArgument);
    EXPECT_THROW(max_deviation(reducer, interleaved(all, 2), all), InvalidArgument);
    EXPECT_THROW(heavy_quark_residual(reducer, interleaved(all, 2), interleaved(all, 2), 4), InvalidArgument);
    EXPECT_THROW(norm(reducer, interleaved(all, 2), Into{std::span{all}.first(2)}), InvalidArgument);
}

TYPED_TEST(BatchNorms, ABatchOfNoMembersHasNoResultsBesideAnyVector) {
    auto& reducer = this->reducer();
    const auto none = batch_of(std::vector<std::span<double>>{});
    const auto shared = this->buffer({1, 2, 3});
    EXPECT_TRUE(norm(reducer, none).get().empty());
    EXPECT_TRUE(max_deviation(reducer, none, shared).get().empty());
    EXPECT_TRUE(dot(reducer, shared, none).get().empty());
}

}  // namespace
