// Functors: which indices they see, and how their terms travel.
#include <cuda/std/tuple>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Functors, Everywhere);
SUMAC_SUITE(FunctorsLarge, BothBackends);

struct Visit {
    int* visits;

    SUMAC_HOST_DEVICE int operator()(std::int64_t i) const { return ++visits[i]; }
};

template <class Fixture>
void expect_one_visit_each(Fixture& test, std::int64_t n) {
    Buffer<int> visits{test.backend, n + 1};
    for_each(test.reducer(), n, Visit{visits.data()});
    EXPECT_EQ(reduce(test.reducer(), n, Sum<int>{}, Visit{visits.data()}).get(), 2 * n);
    std::vector expected(n, 2);
    expected.push_back(0);
    EXPECT_TRUE(visits.to_vector() == expected) << n;
}

TYPED_TEST(Functors, EachIndexIsVisitedExactlyOnce) {
    for (const int n : {0, 1, 31, 32, 255, 257, 1024, 1025, 20'003}) expect_one_visit_each(*this, n);
}

TYPED_TEST(FunctorsLarge, EachIndexIsVisitedExactlyOnce) {
    for (const int n : {270'337, 811'009, 1'081'344, 1'081'345, 3'000'001}) expect_one_visit_each(*this, n);
}

TYPED_TEST(Functors, NoTermsGiveTheIdentityAndOneGivesItsTransform) {
    EXPECT_EQ(reduce(this->reducer(), 0, Multiply<int>{}, IndexPlusOne{}).get(), 1);
    EXPECT_EQ(reduce(this->reducer(), 0, Min<std::int64_t>{}, IndexPlusOne{}).get(), INT64_MAX);
    EXPECT_EQ(reduce(this->reducer(), 1, Min<std::int64_t>{}, IndexPlusOne{}).get(), 1);
    EXPECT_EQ(reduce(this->reducer(), 1, Sum<int>{}, IndexPlusOne{}).get(), 1);
}

TYPED_TEST(FunctorsLarge, CountsPass31And32Bits) {
    const auto expect_triangle = [&](std::uint64_t n) {
        const std::uint64_t expected = n % 2 == 0 ? n / 2 * (n + 1) : (n + 1) / 2 * n;
        EXPECT_EQ(reduce(this->reducer(), n, Sum<std::uint64_t>{}, IndexPlusOne{}).get(), expected) << n;
    };
    for (const std::uint64_t power : {1ULL << 31U, 1ULL << 32U}) {
        for (const std::uint64_t n : {power - 1, power, power + 1}) expect_triangle(n);
    }
    expect_triangle(1ULL << 35U);
}

TYPED_TEST(Functors, AnImpossibleCountIsRefused) {
    auto& reducer = this->reducer();
    EXPECT_TRUE(
        throws<InvalidArgument>("sumac::reduce: n is -1", [&] { reduce(reducer, -1, Sum<int>{}, IndexPlusOne{}); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("sumac::for_each: n is", [&] { for_each(reducer, INT64_MAX, IndexPlusOne{}); }));
}

template <class Index>
struct NarrowIndex {
    SUMAC_HOST_DEVICE std::int64_t operator()(Index i) const { return i; }
};

#ifdef __NVCC__
void expect_device_lambdas_checked(Reducer<Cuda>& reducer) {
    constexpr std::int64_t past_signed = (std::int64_t{1} << 31) + 1;
    const auto narrow = [] __device__(int i) { return i; };
    const auto no_sign = [] __device__(unsigned i) { return i; };
    const auto wide = [] __device__(std::int64_t i) { return i; };
    const Max<std::int64_t> last;
    EXPECT_TRUE(throws<InvalidArgument>("only 32 bits", [&] { reduce(reducer, past_signed, last, narrow); }));
    EXPECT_TRUE(throws<InvalidArgument>("only 32 bits", [&] { for_each(reducer, 2 * past_signed, no_sign); }));
    EXPECT_EQ(reduce(reducer, past_signed, last, no_sign).get(), past_signed - 1);
    EXPECT_EQ(reduce(reducer, 2 * past_signed, last, wide).get(), (2 * past_signed) - 1);
}

SUMAC_SUITE(DeviceLambdasLarge, OnGpu);

TYPED_TEST(DeviceLambdasLarge, ACountThatWouldWrapTheirIndexIsRefusedToo) {
    expect_device_lambdas_checked(this->reducer());
}
#endif

TYPED_TEST(Functors, ACountThatWouldWrapTheFunctorsIndexIsRefused) {
    const auto largest = [&](std::int64_t n, auto functor) {
        return reduce(this->reducer(), n, Max<std::int64_t>{}, functor).get();
    };
    EXPECT_EQ(largest(100, NarrowIndex<int>{}), 99);
    EXPECT_TRUE(throws<InvalidArgument>("only 32 bits", [&] { largest((1LL << 31) + 1, NarrowIndex<int>{}); }));
    EXPECT_TRUE(throws<InvalidArgument>("only 32 bits", [&] { largest((1LL << 32) + 1, NarrowIndex<unsigned>{}); }));
}

template <std::size_t Size, class Fixture>
void expect_every_byte(Fixture& test) {
    for (const int n : {1, 100, 2500}) {
        EXPECT_TRUE(reduce(test.reducer(), n, AddBytes<Size>{}, ScrambledBytes<Size>{}).get() ==
                    scrambled_total<Size>(n))
            << n << " terms of " << Size << " bytes";
    }
}

TYPED_TEST(Functors, EveryByteOfAValueOfAnySizeArrives) {
    expect_every_byte<1>(*this);
    expect_every_byte<3>(*this);
    expect_every_byte<12>(*this);
    expect_every_byte<20>(*this);
    expect_every_byte<24>(*this);
    expect_every_byte<261>(*this);
    expect_every_byte<1448>(*this);
}

struct AxpyStep {
    double a;
    const double* x;
    double* y;

    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        y[i] = fma(a, x[i], y[i]);
        return cuda::std::tuple{Product{y[i], y[i]}, fabs(a * x[i])};
    }
};

TYPED_TEST(Functors, AnUpdateAndItsReductionsShareOnePass) {
    constexpr int n = 3000;
    const auto x = this->buffer(counting(n));
    auto y = this->buffer(counting(n));
    const auto [squares, largest_change] =
        reduce(this->reducer(), n, All{PlainSum<>{}, Max<double>{}}, AxpyStep{-3, x.data(), y.data()}).get();
    EXPECT_EQ(squares, 4 * triangle(n) * ((2 * n) + 1) / 3);
    EXPECT_EQ(largest_change, 3 * n);
    EXPECT_EQ(sum(this->reducer(), y).get(), -2 * triangle(n));
}

struct ShareOf {
    const std::int64_t* total;

    SUMAC_HOST_DEVICE std::int64_t operator()(std::int64_t i) const { return *total - i; }
};

TYPED_TEST(Functors, TheNextFunctorReadsAResultThatStayedOnTheBackEnd) {
    Buffer<std::int64_t> total{this->backend, 1};
    reduce(this->reducer(), 5000, Sum<int>{}, IndexPlusOne{}, Into{total});
    EXPECT_EQ(reduce(this->reducer(), 3000, Min<std::int64_t>{}, ShareOf{total.data()}).get(), 12'502'500 - 2999);
    EXPECT_EQ(total.to_vector().front(), 12'502'500);
}

/// An operation with state of its own, on a type with no default constructor.
struct AddModulo {
    struct Residue {
        SUMAC_HOST_DEVICE explicit Residue(std::int64_t number) : value{number} {}
        std::int64_t value;
    };

    std::int64_t modulus;

    SUMAC_HOST_DEVICE static Residue identity() { return Residue{0}; }
    [[nodiscard]] SUMAC_HOST_DEVICE Residue join(Residue a, Residue b) const {
        return Residue{(a.value + b.value) % modulus};
    }
    SUMAC_HOST_DEVICE void add(Residue& sum, std::int64_t term) const { sum = join(sum, Residue{term}); }
};

TYPED_TEST(Functors, ACallersOperationKeepsItsStateAtEveryLevel) {
    EXPECT_EQ(reduce(this->reducer(), 5000, AddModulo{1009}, IndexPlusOne{}).get().value, 12'502'500 % 1009);
}

}  // namespace
