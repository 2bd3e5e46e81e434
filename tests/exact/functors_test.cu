// Exact sums of a functor's terms: beside other operations, by the hundred, and by the billion.
#include <complex>

#include <cuda/std/tuple>

#include <sumac/sumac.hpp>

#include "exact/terms.hpp"
#include "support/backends.hpp"
#include "support/data.hpp"

namespace {

using namespace sumac;
using Whole = UnroundedSum<double, Accuracy::exact>;

static_assert(detail::Split<const Exact>::sums == 1);

SUMAC_SUITE(ExactFunctors, Everywhere);
SUMAC_SUITE(ExactFunctorsLarge, BothBackends);

struct OneOfEach {
    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        const Parts<double> z{masked(i, 1), masked(i, 2)};
        const auto pair = [&](int k) { return Tuple{masked(i, k), i + k}; };
        return cuda::std::tuple{static_cast<double>(i),
                                Product{z, Parts<float>{0, 1}},
                                cuda::std::array{pair(3), pair(4)},
                                DoubleDouble{masked(i, 5), masked(i, 6)},
                                static_cast<double>(i),
                                Product{-(1LL << 40) - 1, (1LL << 33) + i}};
    }
};

TYPED_TEST(ExactFunctors, TheyNestBesideOtherOperationsWithInitialTermsCountedOnce) {
    using Pair = All<Sum<float, Accuracy::exact>, Sum<int>>;
    const All op{WithInitial{Max<double>{}, 7.0},
                 WithInitial{Sum<std::complex<double>, Accuracy::exact>{}, Product{0.5, 1.0}},
                 Array<WithInitial<Pair, Tuple<double, int>>, 2>{{Pair{}, {0.25, 100}}},
                 Exact{},
                 Sum<double, Accuracy::double_double>{},
                 Whole{}};
    for (const std::int64_t n : {0, 3, 99, 3003}) {
        auto [peak, complex, pairs, pieces, inexact, whole] = reduce(this->reducer(), n, op, OneOfEach{}).get();
        EXPECT_EQ(peak, std::max<std::int64_t>(7, n - 1));
        EXPECT_EQ(complex, std::complex(0.5 - masked_total(n, 2), masked_total(n, 1)));
        for (const int k : {3, 4}) {
            EXPECT_EQ(get<0>(pairs[k - 3]), masked_total(n, k) + 0.25);
            EXPECT_EQ(get<1>(pairs[k - 3]), triangle(n - 1) + (n * k) + 100);
        }
        EXPECT_EQ(pieces, masked_total(n, 5) + masked_total(n, 6));
        EXPECT_EQ(inexact, triangle(n - 1));
        for (const double factor : {0x1p40, 1.0}) whole.add(Product{factor, (0x1p33 * n) + triangle(n - 1)});
        EXPECT_EQ(whole.rounded(), 0);
    }
}

template <std::size_t Width>
struct MaskedRow {
    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        cuda::std::array<double, Width> row;
        SUMAC_ROLLED
        for (std::size_t k = 0; k < Width; ++k) row[k] = masked(i, static_cast<int>(k));
        return row;
    }
};

template <class Op, std::size_t Width, class Fixture>
void expect_width(Fixture& test, std::int64_t n) {
    const auto totals = reduce(test.reducer(), n, Array<Op, Width>{}, MaskedRow<Width>{}).get();
    for (std::size_t k = 0; k < Width; ++k) {
        const double expected = masked_total(n, static_cast<int>(k));
        if constexpr (std::same_as<Op, Whole>) {
            EXPECT_EQ(totals[k].rounded(), expected) << k << " of " << Width;
        } else {
            EXPECT_EQ(totals[k], expected) << k << " of " << Width;
        }
    }
}

/// On the GPU these have 16, 2 and 1 columns of shared memory, and then none.
template <class Fixture>
void expect_any_number(Fixture& test, std::int64_t n) {
    expect_width<Exact, 4>(test, n);
    expect_width<Exact, 32>(test, n);
    expect_width<Whole, 60>(test, n);
    expect_width<Exact, 288>(test, n);
}

TYPED_TEST(ExactFunctors, AnyNumberOfThemShareOneCall) {
    for (const std::int64_t n : {3, 303}) expect_any_number(*this, n);
}

TYPED_TEST(ExactFunctorsLarge, AnyNumberOfThemShareOneCall) {
    expect_any_number(*this, TestFixture::on_gpu ? 6'000'000 : 30'000);
}

struct ReadSum {
    const ExactSum* sums;

    SUMAC_HOST_DEVICE const ExactSum& operator()(std::int64_t i) const { return sums[i % 3]; }
};

TYPED_TEST(ExactFunctors, UnroundedResultsAreTermsOfALaterSum) {
    auto& reducer = this->reducer();
    const auto x = this->buffer({0x1p1023, 0x1p1023, 0x1p-1074, -0x1p1023, -0x1p1023, 0x1p-1073, -infinity});
    Buffer<ExactSum> parts{this->backend, 3};
    for (const std::int64_t i : {0, 1, 2}) {
        sum(reducer, x.data() + (2 * i), 2, unrounded<Accuracy::exact>, Into{parts.data() + i});
    }
    ExactSum initial;
    initial.add(0x1p-1070);
    EXPECT_EQ(reduce(reducer, 600, WithInitial{Exact{}, initial}, ReadSum{parts.data()}).get(), 616 * 0x1p-1074);
    sum(reducer, x, unrounded<Accuracy::exact>, Into{parts.data() + 1});
    EXPECT_EQ(reduce(reducer, 600, WithInitial{Exact{}, initial}, ReadSum{parts.data()}).get(), -infinity);
}

/// The engines see nothing exact in it, so it travels as any other large value.
struct HalfOfExact : Exact {
    SUMAC_HOST_DEVICE static double finish(const Value& sum) { return Exact::finish(sum) / 2; }
};

struct Masked {
    SUMAC_HOST_DEVICE double operator()(std::int64_t i) const { return masked(i, 1); }
};

TYPED_TEST(ExactFunctors, ACallersOperationMayBeBuiltOnOne) {
    EXPECT_EQ(reduce(this->reducer(), 600, HalfOfExact{}, Masked{}).get(), masked_total(600, 1) / 2);
}

template <class Term>
struct Always {
    Term term;

    SUMAC_HOST_DEVICE Term operator()(std::int64_t /*i*/) const { return term; }
};

/// Two products with 64-bit factors, added up by the functor itself.
template <class Op>
struct Subtotal {
    double factor;

    SUMAC_HOST_DEVICE ValueOf<Op> operator()(std::int64_t i) const {
        ValueOf<Op> subtotal = Op::identity();
        Op::add(subtotal, Product{-1 - i, factor});
        Op::add(subtotal, Product{factor, std::int64_t{-2}});
        return subtotal;
    }
};

TYPED_TEST(ExactFunctors, SubtotalsOfWideIntegerProductsAreTermsInEachAccuracy) {
    for (const Accuracy chosen : accuracies) {
        with_accuracy(chosen, [&](auto accuracy) {
            using Op = Sum<double, decltype(accuracy)::value>;
            for (const double factor : {0x1p1000, infinity}) {
                EXPECT_EQ(reduce(this->reducer(), 100, Op{}, Subtotal<Op>{factor}).get(), -5250 * factor);
            }
        });
    }
}

TYPED_TEST(ExactFunctorsLarge, NoCountOfTheWorstTermOverflowsALimb) {
    const std::int64_t n = TestFixture::on_gpu ? (1LL << 35) + 1 : 1 << 22;
    for (const double worst : {0x1.fffffffffffffp-1022, -0x1.fffffffffffffp13, std::numeric_limits<double>::max()}) {
        ExactSum total = reduce(this->reducer(), n, Whole{}, Always<double>{worst}).get();
        // By doubling, since n times the largest double is no product of doubles.
        ExactSum multiple;
        multiple.add(-worst);
        for (std::int64_t rest = n; rest != 0; rest /= 2, multiple.merge(multiple)) {
            if (rest % 2 != 0) total.merge(multiple);
        }
        EXPECT_EQ(total.rounded(), 0) << worst;
    }
    const Product worst{0x1.fffffffffffffp0, 0x1.7ffffffffffffp-6};
    ExactSum total = reduce(this->reducer(), n, Whole{}, Always<Product<double, double>>{worst}).get();
    total.add(Product{-worst.left * static_cast<double>(n - (n % 2)), worst.right});
    total.add(Product{-worst.left * static_cast<double>(n % 2), worst.right});
    EXPECT_EQ(total.rounded(), 0);
}

}  // namespace
