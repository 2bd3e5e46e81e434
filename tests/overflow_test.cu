// Signed totals: right if they fit 64 bits, and otherwise an error.
#include <random>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;
using Total = Sum<std::int64_t>;
using Integers = std::vector<std::int64_t>;

constexpr std::int64_t quarter = std::int64_t{1} << 62;

SUMAC_SUITE(SignedTotals, BothBackends);

template <class Call>
testing::AssertionResult overflows(const Call& call) {
    return throws<OverflowError>("does not fit 64 bits", [&] { call().get(); });
}

TYPED_TEST(SignedTotals, ASumIsRightToTheLastThatFitsAndAnErrorBeyond) {
    const auto total = [&](const Integers& terms) { return sum(this->reducer(), this->buffer(terms)); };
    EXPECT_TRUE(overflows([&] { return total({quarter, quarter, quarter}); }));
    EXPECT_TRUE(overflows([&] { return total({quarter, quarter, quarter, quarter}); }));
    EXPECT_TRUE(overflows([&] { return total({INT64_MAX, 1}); }));
    EXPECT_TRUE(overflows([&] { return total({INT64_MIN, -1}); }));
    EXPECT_EQ(total({INT64_MAX, 1, -1}).get(), INT64_MAX);
    EXPECT_EQ(total({INT64_MIN, -1, 1}).get(), INT64_MIN);
    EXPECT_EQ(sum(this->reducer(), this->template buffer<std::uint64_t>({UINT64_MAX, 8})).get(), 7);
}

TYPED_TEST(SignedTotals, OnlyTheTotalDecidesHoweverFarThePartialSumsStray) {
    std::mt19937_64 engine{1};
    Integers terms(60'001, 12345);
    for (int i = 0; i < 30'000; ++i) terms[i + 30'000] = -(terms[i] = static_cast<std::int64_t>(engine() >> 1U));
    EXPECT_EQ(sum(this->reducer(), this->buffer(terms)).get(), 12345);
    terms.resize(59'000);
    EXPECT_TRUE(overflows([&] { return sum(this->reducer(), this->buffer(terms)); }));
}

TYPED_TEST(SignedTotals, ProductsInASumKeepAllTheirBits) {
    using Term = Product<std::int64_t, std::int64_t>;
    const auto total = [&](const std::vector<Term>& terms) {
        const auto x = this->buffer(terms);
        return reduce(this->reducer(), x.size(), Total{}, Read{x.data()});
    };
    EXPECT_EQ(total({{quarter + 1, quarter - 1}, {quarter, -quarter}}).get(), -1);
    EXPECT_EQ(total({{INT64_MIN, 1}}).get(), INT64_MIN);
    EXPECT_TRUE(overflows([&] { return total({{INT64_MIN, -1}}); }));
    // Their total is 2^128.
    EXPECT_TRUE(overflows([&] { return total(std::vector(4, Term{INT64_MIN, INT64_MIN})); }));
}

TYPED_TEST(SignedTotals, AProductIsRightIfItFitsAndAnErrorIfNot) {
    const auto product = [&](const Integers& terms) {
        const auto x = this->buffer(terms);
        return reduce(this->reducer(), x.size(), Multiply<std::int64_t>{}, Read{x.data()});
    };
    EXPECT_EQ(product({quarter, -2}).get(), INT64_MIN);
    EXPECT_EQ(product({quarter, -quarter, 0, quarter}).get(), 0);
    EXPECT_TRUE(overflows([&] { return product({quarter, 2}); }));
    EXPECT_TRUE(overflows([&] { return product({quarter, quarter}); }));
}

struct Mixed {
    SUMAC_HOST_DEVICE Tuple<double, std::int64_t> operator()(std::int64_t /*i*/) const { return {0.5, +quarter}; }
    SUMAC_HOST_DEVICE std::int64_t operator()(std::int64_t /*i*/, int k) const { return k == 1 ? +quarter : 1; }
};

struct Store {
    std::int64_t* place;

    SUMAC_HOST_DEVICE void operator()(const Tuple<double, std::int64_t>& sums) const { *place = get<1>(sums); }
};

TYPED_TEST(SignedTotals, AnOverflowWithinAnyOperationRunsNoEpilogueAndFillsNoDestination) {
    auto& reducer = this->reducer();
    auto kept = this->template buffer<std::int64_t>({7, 7});
    const auto with_initial = [&](std::int64_t initial) {
        const All both{Sum<double, Accuracy::exact>{}, WithInitial{Total{}, initial}};
        return reduce(reducer, 1, WithEpilogue{both, Store{kept.data()}}, Mixed{});
    };
    EXPECT_TRUE(overflows([&] { return with_initial(quarter); }));
    const DynamicArray pair{Total{}, 2};
    EXPECT_TRUE(overflows([&] { return reduce(reducer, 5000, pair, Mixed{}); }));
    EXPECT_TRUE(overflows([&] { return sum(reducer, this->buffer(Integers{quarter, quarter}), Into{kept.data()}); }));
    EXPECT_EQ(kept.to_vector(), (Integers{7, 7}));
    EXPECT_TRUE(overflows([&] { return reduce(reducer, 5000, pair, Mixed{}, Into{kept}); }));
    EXPECT_EQ(kept.to_vector()[1], 7);
    EXPECT_EQ(get<1>(with_initial(quarter - 1).get()), INT64_MAX);
}

TYPED_TEST(SignedTotals, SoAreTheSumsOfClusters) {
    const auto labels = this->template buffer<int>({1, 1, 1, 2, 2, 2});
    const auto sums = [&](const Integers& values) {
        const auto field = this->buffer(values);
        return cluster_sums(this->reducer(), pitched(labels.data(), 2, 3, 3), 2, pitched(field.data(), 2, 3, 3));
    };
    EXPECT_EQ(sums({INT64_MAX, INT64_MAX, -INT64_MAX, INT64_MIN, -1, 1}).get(), (Integers{INT64_MAX, INT64_MIN}));
    EXPECT_TRUE(overflows([&] { return sums({1, 2, 3, quarter, quarter - 1, 1}); }));
    EXPECT_TRUE(overflows([&] { return sums({INT64_MIN, -1, 0, 1, 2, 3}); }));
}

TEST(SignedSubtotal, OneThatDoesNotFitHasNoResult) {
    Subtotal<Total> total;
    for (int i = 0; i < 2; ++i) total.add(quarter);
    EXPECT_TRUE(throws<OverflowError>("does not fit", [&] { return total.result(); }));
    total.add(-1);
    EXPECT_EQ(total.result(), INT64_MAX);
}

}  // namespace
