// Functors with a run-time number of results.
#include <sumac/buffer.hpp>
#include <sumac/sumac.hpp>

#include "support/errors.hpp"
#include "support/functors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(DynamicArrays, Everywhere);
SUMAC_SUITE(DynamicArraysLarge, BothBackends);

/// Column k is x times its own factor. It counts its calls.
struct Scaled {
    const double* x;
    int* calls;
    int width;

    SUMAC_HOST_DEVICE Product<double, int> operator()(std::int64_t i, int k) const {
        ++calls[(i * width) + k];
        return {x[i], k + 1};
    }
};

template <class B>
void check_width(Reducer<B>& reducer, int width, std::int64_t n) {
    SCOPED_TRACE(testing::Message() << width << " sums of " << n);
    Placed<double> x{reducer.backend(), n, 1};
    Buffer<int> calls{reducer.backend(), n * width};
    std::vector<std::vector<double>> found;
    for (const Accuracy accuracy : accuracies) {
        found.push_back(with_accuracy(accuracy, [&](auto chosen) {
            return reduce(reducer, n, DynamicArray{Sum<double, decltype(chosen)::value>{}, width},
                          Scaled{x.span().data(), calls.data(), width})
                .get();
        }));
        ASSERT_EQ(std::ssize(found.back()), width);
    }
    for (int k = 0; k < width; ++k) {
        TrueSum truth;
        for (std::int64_t i = 0; i < n; ++i) truth.add_product(x[i].real(), k + 1);
        for (int a = 0; a < 3; ++a) expect_sum(truth, accuracies[a], found[a][k]);
    }
    EXPECT_TRUE(calls.to_vector() == std::vector(n * width, 3));
}

TYPED_TEST(DynamicArrays, AnyWidthIsRightAndEachTermIsAskedForOnce) {
    for (const auto& [width, n] :
         {std::pair{1, 9001}, {2, 5000}, {33, 1030}, {181, 300}, {4096, 21}, {0, 5}, {7, 0}, {64, 1}, {65, 1}}) {
        check_width(this->reducer(), width, n);
    }
}

TYPED_TEST(DynamicArraysLarge, ManyBlocksMeetAndLoneBlocksTakeManyTiles) {
    check_width(this->reducer(), 3, 400'003);
    check_width(this->reducer(), 4096, 300);
    check_width(this->reducer(), 40'000, 3);
}

struct Mixed {
    SUMAC_HOST_DEVICE auto operator()(std::int64_t i, int k) const {
        const auto x = static_cast<double>((i * (k + 1)) % 1001);
        return Tuple<Parts<double>, Indexed<double>, double>{{x, -1}, {x, i}, 0x1p-80};
    }
};

struct Once {
    SUMAC_HOST_DEVICE bool operator()(std::int64_t i, int k) const { return i == 2999 && k % 3 == 0; }
};

struct Scrambled {
    SUMAC_HOST_DEVICE Bytes<37> operator()(std::int64_t i, int k) const { return ScrambledBytes<37>{}(i + k); }
};

TYPED_TEST(DynamicArrays, AnyOperationWillDo) {
    auto& reducer = this->reducer();
    constexpr std::int64_t n = 3000;
    constexpr auto exact = Accuracy::exact;
    using Z = cuda::std::complex<double>;
    const All op{WithInitial{Sum<Z, exact>{}, 5.0}, ArgMax<double>{}, UnroundedSum<double, exact>{}};
    for (const int width : {1, 19}) {
        const auto mixed = reduce(reducer, n, DynamicArray{op, width}, Mixed{}).get();
        for (int k = 0; k < width; ++k) {
            double total = 5;
            Indexed<double> peak{-1, 0};
            for (std::int64_t i = 0; i < n; ++i) {
                const auto x = static_cast<double>((i * (k + 1)) % 1001);
                total += x;
                if (x > peak.value) peak = {x, i};
            }
            EXPECT_TRUE(get<0>(mixed[k]) == Z(total, -n) && get<1>(mixed[k]) == peak &&
                        get<2>(mixed[k]).rounded() == n * 0x1p-80)
                << k;
        }
    }
    for (const int width : {5, 601}) {
        std::vector<bool> expected(width);
        for (int k = 0; k < width; k += 3) expected[k] = true;
        EXPECT_EQ(reduce(reducer, n, DynamicArray{LogicalOr{}, width}, Once{}).get(), expected);
    }
    const auto bytes = reduce(reducer, n, DynamicArray{AddBytes<37>{}, 20}, Scrambled{}).get();
    for (int k = 0; k < 20; ++k)
        EXPECT_EQ(AddBytes<37>::join(bytes[k], scrambled_total<37>(k)), scrambled_total<37>(n + k));
}

struct Seventy {
    SUMAC_HOST_DEVICE auto operator()(std::int64_t i, int k) const {
        cuda::std::array<double, 70> terms;
        for (std::size_t s = 0; s < terms.size(); ++s) terms[s] = static_cast<double>((i + 1) * (k + s));
        return terms;
    }
};

TYPED_TEST(DynamicArrays, AColumnMayHaveMoreExactSumsThanSharedMemoryHolds) {
    const auto sums =
        reduce(this->reducer(), 2100, DynamicArray{Array<Sum<double, Accuracy::exact>, 70>{}, 3}, Seventy{}).get();
    for (int k = 0; k < 3; ++k) {
        for (int s = 0; s < 70; ++s) EXPECT_EQ(sums[k][s], triangle(2100) * (k + s));
    }
}

TYPED_TEST(DynamicArrays, ResultsCanStayAndBadWidthsAreRefused) {
    auto& reducer = this->reducer();
    Buffer<bool> kept{this->backend, 4};
    reduce(reducer, 3000, DynamicArray{LogicalOr{}, 4}, Once{}, Into{kept}).get();
    EXPECT_EQ(kept.to_vector(), (std::vector{true, false, false, true}));
    EXPECT_TRUE(throws<InvalidArgument>("for a result count of 5",
                                        [&] { reduce(reducer, 1, DynamicArray{LogicalOr{}, 5}, Once{}, Into{kept}); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("the width is -1", [&] { reduce(reducer, 1, DynamicArray{LogicalOr{}, -1}, Once{}); }));
    EXPECT_TRUE(throws<InvalidArgument>("the width is 16777217",
                                        [&] { reduce(reducer, 1, DynamicArray{LogicalOr{}, (1 << 24) + 1}, Once{}); }));
}

}  // namespace
