// Each provided operation, against a serial loop or a closed form.
#include <algorithm>
#include <complex>

#include <cuda/std/complex>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Ops, BothBackends);

// One thread, one block, fewer blocks than threads, and several CPU chunks.
constexpr int sizes[] = {1, 77, 700, 5003};

template <class Fixture, class Op, class T>
auto over(Fixture& test, Op op, const std::vector<T>& terms) {
    const auto x = test.buffer(terms);
    return reduce(test.reducer(), x.size(), op, Read{x.data()}).get();
}

template <class T>
std::vector<Indexed<T>> indexed(const std::vector<T>& values) {
    std::vector<Indexed<T>> terms(values.size());
    for (std::int64_t i = 0; i < std::ssize(values); ++i) terms[i] = {values[i], i};
    return terms;
}

template <class T, class Fixture>
void expect_extremes(Fixture& test, const std::vector<T>& values) {
    const auto least = std::ranges::min_element(values);
    const auto greatest = std::ranges::max_element(values);
    EXPECT_EQ(over(test, Min<T>{}, values), *least);
    EXPECT_EQ(over(test, Max<T>{}, values), *greatest);
    EXPECT_EQ(over(test, ArgMin<T>{}, indexed(values)), (Indexed{*least, least - values.begin()}));
    EXPECT_EQ(over(test, ArgMax<T>{}, indexed(values)), (Indexed{*greatest, greatest - values.begin()}));
}

TYPED_TEST(Ops, ExtremesAreTrueWhateverTheSigns) {
    for (const int n : sizes) {
        for (const double shift : {-2.0, 0.0, 2.0}) {
            auto values = random_vector<double>(n, n);
            for (double& value : values) value += shift;
            expect_extremes(*this, values);
        }
        expect_extremes(*this, random_vector<float>(n, n));
        expect_extremes(*this, random_vector<std::int8_t>(n, n));
        expect_extremes(*this, random_vector<std::uint64_t>(n, n));
    }
}

TYPED_TEST(Ops, ExtremesOrderTheZerosAndPassNanOn) {
    for (const int place : {0, 40, 2999}) {
        const auto all_but_one = [&](double all, double one) {
            std::vector values(3000, all);
            values[place] = one;
            return values;
        };
        EXPECT_EQ(bits(over(*this, Min<double>{}, all_but_one(0.0, -0.0))), bits(-0.0));
        EXPECT_EQ(bits(over(*this, Max<double>{}, all_but_one(-0.0, 0.0))), bits(0.0));
        EXPECT_EQ(over(*this, Min<double>{}, all_but_one(1, -infinity)), -infinity);
        EXPECT_EQ(bits(over(*this, Min<double>{}, all_but_one(-infinity, -not_a_number))), bits(not_a_number));
        EXPECT_EQ(bits(over(*this, Max<double>{}, all_but_one(infinity, -not_a_number))), bits(not_a_number));
        EXPECT_EQ(over(*this, ArgMin<double>{}, indexed(all_but_one(-infinity, not_a_number))).index, place);
        EXPECT_EQ(over(*this, ArgMin<double>{}, indexed(all_but_one(0.0, -0.0))).index, 0);
    }
}

TYPED_TEST(Ops, TiesGoToTheLowestIndex) {
    std::vector values(5003, infinity);
    EXPECT_EQ(over(*this, ArgMin<double>{}, indexed(values)), (Indexed{infinity, 0}));
    for (const int place : {4999, 1500, 1311, 3000}) values[place] = 2;
    EXPECT_EQ(over(*this, ArgMin<double>{}, indexed(values)), (Indexed{2.0, 1311}));
    EXPECT_EQ(over(*this, ArgMax<double>{}, indexed(std::vector(700, -infinity))), (Indexed{-infinity, 0}));
    EXPECT_EQ(over(*this, ArgMax<double>{}, indexed(std::vector<double>{})).index, -1);
}

TYPED_TEST(Ops, ProductsMultiplyAtEveryLevel) {
    for (const int n : sizes) {
        std::vector<float> reals(n);
        std::vector<std::complex<double>> turns(n);
        std::vector<std::uint64_t> odd = random_vector<std::uint64_t>(n, 8);
        double real = 1;
        std::complex<double> turn = 1;
        std::uint64_t whole = 1;
        for (int i = 0; i < n; ++i) {
            real *= reals[i] = i % 7 == 0 ? -2.0F : 1.0F;
            turn *= turns[i] = i % 5 == 0 ? std::complex{1.0, 1.0} : std::complex{0.0, 1.0};
            whole *= odd[i] |= 1U;
        }
        EXPECT_EQ(over(*this, Multiply<float>{}, reals), real);
        EXPECT_EQ(over(*this, Multiply<std::complex<double>>{}, turns), turn);
        EXPECT_EQ(over(*this, Multiply<std::uint64_t>{}, odd), whole);
    }
}

struct IsIndex {
    std::int64_t place;
    bool there;

    SUMAC_HOST_DEVICE bool operator()(std::int64_t i) const { return (i == place) == there; }
};

TYPED_TEST(Ops, LogicHearsOneDissentingTerm) {
    for (const int n : sizes) {
        for (const int place : {0, n - 1, n}) {
            const bool inside = place < n;
            EXPECT_EQ(reduce(this->reducer(), n, LogicalOr{}, IsIndex{place, true}).get(), inside);
            EXPECT_EQ(reduce(this->reducer(), n, LogicalAnd{}, IsIndex{place, false}).get(), !inside);
            EXPECT_EQ(reduce(this->reducer(), n, LogicalXor{}, IsIndex{place, false}).get(), (n - inside) % 2 == 1);
        }
    }
}

TYPED_TEST(Ops, BitwiseOperationsApplyAtEveryLevel) {
    for (const int n : sizes) {
        std::vector<std::uint16_t> sparse(n, 0x0100);
        sparse[n / 2] |= 0x0001U;
        sparse[n - 1] |= 0x8000U;
        EXPECT_EQ(over(*this, BitOr<std::uint16_t>{}, sparse), 0x8101);
        for (auto& word : sparse) word = ~word;
        EXPECT_EQ(over(*this, BitAnd<std::uint16_t>{}, sparse), 0x7efe);
        const auto words = random_vector<std::int64_t>(n, 9);
        EXPECT_EQ(over(*this, BitXor<std::int64_t>{}, words),
                  std::reduce(words.begin(), words.end(), 0L, std::bit_xor{}));
    }
}

TYPED_TEST(Ops, AnInitialValueCountsOnce) {
    for (const int n : {0, 1, 700, 5003}) {
        EXPECT_EQ(over(*this, WithInitial{PlainSum<>{}, 5.0}, counting(n)), triangle(n) + 5);
        EXPECT_EQ(over(*this, WithInitial{Multiply<int>{}, 5}, std::vector(n, -1)), n % 2 == 0 ? 5 : -5);
        EXPECT_EQ(over(*this, WithInitial{Min<int>{}, 5}, std::vector(n, 9)), 5);
        EXPECT_EQ(over(*this, WithInitial{BitXor<int>{}, 5}, std::vector(n, 8)), n % 2 == 0 ? 5 : 13);
    }
}

TYPED_TEST(Ops, ComplexSumsTakeRealAndComplexFactors) {
    using Z = cuda::std::complex<double>;
    const Z z{2, 3};
    EXPECT_EQ(over(*this, PlainSum<Z>{}, std::vector(700, Product{z, Z{5, 7}})), 700.0 * Z(-11, 29));
    EXPECT_EQ(over(*this, PlainSum<Z>{}, std::vector(700, Product{z, 0.5F})), 350.0 * z);
    EXPECT_EQ(over(*this, PlainSum<Z>{}, std::vector(700, 1.5)), Z(1050, 0));
}

TYPED_TEST(Ops, IntegerTermsAreNotRoundedOnTheWayIn) {
    const std::int64_t big = std::int64_t{1} << 53;
    const Sum<double, Accuracy::double_double> careful;
    EXPECT_EQ(over(*this, careful, std::vector{-big - 1, big}), -1);
    EXPECT_EQ(over(*this, careful, std::vector{Product{big + 1, 3.0}, Product{big, -3.0}}), 3);
    EXPECT_EQ(over(*this, WithInitial{Max<double>{}, 0}, std::vector{-7, INT32_MAX}), INT32_MAX);
}

TYPED_TEST(Ops, UnroundedPairsCanBeSummedAgain) {
    const DoubleDouble part = over(*this, UnroundedSum<double>{}, std::vector{0x1p80, 1.0, 2.0});
    EXPECT_EQ(part, (DoubleDouble{0x1p80, 3}));
    EXPECT_EQ(over(*this, Sum<double, Accuracy::double_double>{}, std::vector{part, DoubleDouble{-0x1p80, 4}}), 7);
}

template <std::size_t Width>
struct Multiples {
    SUMAC_HOST_DEVICE cuda::std::array<std::int64_t, Width> operator()(std::int64_t i) const {
        cuda::std::array<std::int64_t, Width> terms;
        for (std::size_t k = 0; k < Width; ++k) terms[k] = (i + 1) * static_cast<std::int64_t>(k + 1);
        return terms;
    }
};

template <std::size_t Width, class Fixture>
void expect_array_sums(Fixture& test) {
    for (const int n : sizes) {
        const auto sums = reduce(test.reducer(), n, Array<PlainSum<>, Width>{}, Multiples<Width>{}).get();
        for (std::size_t k = 0; k < Width; ++k) EXPECT_EQ(sums[k], triangle(n) * (k + 1.0)) << k << " of " << Width;
    }
}

TYPED_TEST(Ops, ArraysKeepTheirElementsApart) {
    expect_array_sums<1>(*this);
    expect_array_sums<3>(*this);
    expect_array_sums<32>(*this);
    expect_array_sums<181>(*this);
}

struct Assorted {
    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        return Tuple{i == 76, Multiples<2>{}(i), Tuple{Indexed{i % 50, i}, Product{i, 2}}};
    }
};

TYPED_TEST(Ops, TuplesArraysAndInitialValuesNest) {
    const All op{LogicalOr{}, Array<WithInitial<Sum<int>, int>, 2>{{{}, 5}},
                 All{ArgMax<std::int64_t>{}, Sum<double, Accuracy::double_double>{}}};
    for (const int n : {77, 5003}) {
        const auto [seen, sums, inner] = reduce(this->reducer(), n, op, Assorted{}).get();
        EXPECT_TRUE(seen);
        EXPECT_EQ(sums[0], triangle(n) + 5);
        EXPECT_EQ(sums[1], (2 * triangle(n)) + 5);
        EXPECT_EQ(get<0>(inner), (Indexed<std::int64_t>{49, 49}));
        EXPECT_EQ(get<1>(inner), 2 * triangle(n - 1));
    }
}

}  // namespace
