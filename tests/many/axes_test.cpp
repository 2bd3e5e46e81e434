// The calls over axes as a caller writes them: their types, options, limits and refusals.
#include <array>
#include <numeric>
#include <span>

#include <sumac/axes.hpp>

#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;
using Z = std::complex<double>;
using Doubles = std::vector<double>;
using cuda::std::mdspan;

SUMAC_SUITE(OverAxes, Everywhere);
SUMAC_SUITE(OverAxesLarge, BothBackends);

TYPED_TEST(OverAxes, ResultsRunThroughTheKeptAxesWithTheLastFastest) {
    auto& reducer = this->reducer();
    const auto values = this->buffer({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    const mdspan x{values.data(), 2, 3, 2};
    EXPECT_EQ(sum_over(reducer, x, {1}).get(), (Doubles{6, 9, 24, 27}));
    EXPECT_EQ(sum_over(reducer, x, Axes{2, 0}).get(), (Doubles{14, 22, 30}));
    EXPECT_EQ(sum_over(reducer, x, Axes{std::vector{0, 1, 2}}).get(), Doubles{66});
    EXPECT_EQ(sum_over(reducer, x, {}).get(), values.to_vector());
    EXPECT_EQ(mean_over(reducer, x, {0}).get(), (Doubles{3, 4, 5, 6, 7, 8}));
    const mdspan<const double, cuda::std::dextents<int, 3>, cuda::std::layout_left> fortran{values.data(), 2, 3, 2};
    EXPECT_EQ(sum_over(reducer, fortran, {1}).get(), (Doubles{6, 24, 9, 27}));
    EXPECT_EQ(sum_over(reducer, Strided{values.data() + 11, {3, 2, 5}, {-4, -1, 0}}, {1, 2}).get(),
              (Doubles{105, 65, 25}));
    EXPECT_EQ(sum_over(reducer, Strided{values.data() + 7, {}, {}}, {}).get(), Doubles{7});
    const std::size_t rows = values.size() / 6;
    EXPECT_EQ(sum_over(reducer, Strided{values.data(), {rows, 3}, {6L, rows}}, {rows - 1}).get(), (Doubles{6, 24}));
    static_assert(!std::constructible_from<Strided<double>, double*, Doubles, Doubles>);
}

TYPED_TEST(OverAxes, ADotConjugatesXAndRepeatsAnAxisOfOne) {
    auto& reducer = this->reducer();
    const auto field = this->template buffer<Z>({{1, 2}, {3, 4}, {5, 6}, {7, 8}});
    const auto weights = this->template buffer<float>({10, 100});
    const mdspan z{field.data(), 2, 2};
    EXPECT_EQ(dot_over(reducer, mdspan{weights.data(), 1, 2}, z, {1}).get(), (std::vector<Z>{{310, 420}, {750, 860}}));
    EXPECT_EQ(dot_over(reducer, z, mdspan{weights.data(), 2, 1}, {0}).get(),
              (std::vector<Z>{{510, -620}, {730, -840}}));
    EXPECT_EQ(dot_over(reducer, z, mdspan{field.data(), 1, 2}, {1}).get(), (std::vector<Z>{{30, 0}, {70, 8}}));
}

/// Sums and dots over `rows` padded rows for each of `results`, whose small integers add up exactly.
template <class T, class B>
void check_rows(Reducer<B>& reducer, std::int64_t results, std::int64_t rows, std::int64_t length) {
    const std::int64_t pitch = length + 1;
    std::vector<T> values((results * rows * pitch) + 1);
    const std::span reals{reinterpret_cast<RealOf<T>*>(values.data()), values.size() * (Complex<T> ? 2 : 1)};
    for (std::size_t i = 0; i < reals.size(); ++i) reals[i] = static_cast<int>(i * i % 31) - 15;
    std::vector<Z> sums(results);
    std::vector<Z> dots(results);
    for (std::int64_t i = 0; i < results * rows * pitch; ++i) {
        if (i % pitch == length) continue;
        sums[i / pitch / rows] += Z{values[i]};
        dots[i / pitch / rows] += std::conj(Z{values[i]}) * Z{values[i + 1]};
    }
    const Buffer<T> placed{reducer.backend(), values};
    const auto view = [&](int first) {
        return Strided{placed.data() + first, {results, rows, length}, {rows * pitch, pitch, 1}};
    };
    const auto as_complex = [](const auto& found) { return std::vector<Z>(found.begin(), found.end()); };
    EXPECT_EQ(as_complex(sum_over(reducer, view(0), {1, 2}).get()), sums);
    EXPECT_EQ(as_complex(dot_over(reducer, view(0), view(1), {1, 2}).get()), dots);
}

TYPED_TEST(OverAxes, EveryTermOfAShortRowCountsOnce) {
    for (const std::int64_t length : {8, 9, 10, 11, 12, 13, 14, 15, 23}) {
        SCOPED_TRACE(length);
        const std::int64_t rows = length == 23 ? 150 : 1 + (length % 3);
        check_rows<float>(this->reducer(), 37, rows, length);
        check_rows<double>(this->reducer(), 37, rows, length);
        check_rows<std::complex<float>>(this->reducer(), 37, rows, length);
        check_rows<Z>(this->reducer(), 37, rows, length);
    }
}

TYPED_TEST(OverAxes, AFloatResultIsRoundedOnce) {
    auto& reducer = this->reducer();
    // As a double the sum is 1 + 2^-24, which is a tie that would go down.
    const auto values = this->template buffer<float>({1, 0x1p-24F, 0x1p-80F});
    const mdspan x{values.data(), 3};
    Buffer<float> kept{this->backend, 2};
    EXPECT_EQ(sum_over(reducer, x, {0}, Accuracy::exact, rounded_to<float>).get()[0], 1 + 0x1p-23F);
    EXPECT_EQ(sum_over(reducer, x, {0}, Into{kept.data() + 1}.and_host(), Accuracy::exact).get()[0], 1 + 0x1p-23F);
    EXPECT_EQ(kept.to_vector(), (std::vector{0.0F, 1 + 0x1p-23F}));
    EXPECT_EQ(sum_over(reducer, x, {0}, rounded_to<Half>).get()[0].bits, 0x3c00);
}

TYPED_TEST(OverAxes, AMeanCountsOnlyWhatTheMaskKeeps) {
    auto& reducer = this->reducer();
    const double most = std::numeric_limits<double>::max();
    const auto values = this->buffer({1, not_a_number, 4, most, most, most, infinity, 2, 3});
    const Buffer<bool> wet{this->backend, {true, false, true, true, true, true, false, false, false}};
    const Where where{mdspan{wet.data(), 3, 3}};
    const Doubles means = mean_over(reducer, mdspan{values.data(), 3, 3}, {1}, where, Accuracy::exact).get();
    EXPECT_EQ((std::array{bits(means[0]), bits(means[1]), bits(means[2])}),
              (std::array{bits(2.5), bits(most), bits(not_a_number)}));
}

TYPED_TEST(OverAxes, AnEmptyAxisGivesZerosOrNoResults) {
    auto& reducer = this->reducer();
    const mdspan none{static_cast<const float*>(nullptr), 700, 0};
    for (const Accuracy accuracy : accuracies) {
        EXPECT_EQ(sum_over(reducer, none, {1}, accuracy).get(), Doubles(700));
        EXPECT_EQ(dot_over(reducer, none, none, {0, 1}, accuracy).get(), Doubles{0});
        EXPECT_TRUE(sum_over(reducer, none, {0}, accuracy).get().empty());
        EXPECT_EQ(bits(mean_over(reducer, none, {1}, accuracy).get()[699]), bits(not_a_number));
    }
    const Strided vast{none.data_handle(), {0L, 1L << 40, 1L << 40}, {1, 1, 1}};
    EXPECT_TRUE(sum_over(reducer, vast, {1}).get().empty());
    EXPECT_EQ(sum_over(reducer, vast, {0, 1, 2}).get(), Doubles{0});
}

template <class T, class B>
void check_integers(Reducer<B>& reducer) {
    constexpr int rows = 67;
    constexpr int columns = 301;
    std::vector<T> values(std::size_t{rows} * columns);
    std::vector<Wide<T>> by_row(rows);
    std::vector<Wide<T>> squares(columns);
    for (std::size_t i = 0; i < values.size(); ++i) {
        // Those of 32 and 64 bits are cut to 25, so that the squares fit.
        values[i] = static_cast<T>(static_cast<std::int64_t>(i * 0x9e37'79b9'7f4a'7c15) >> 39);
        if (std::is_unsigned_v<T> && sizeof(T) > 2) values[i] /= 128;
        by_row[i / columns] += values[i];
        squares[i % columns] += Wide<T>{values[i]} * values[i];
    }
    const Buffer placed{reducer.backend(), values};
    const mdspan x{placed.data(), rows, columns};
    EXPECT_EQ(sum_over(reducer, x, {1}).get(), by_row);
    EXPECT_EQ(dot_over(reducer, x, x, {0}).get(), squares);
    EXPECT_EQ(sum_over(reducer, x, {0, 1}).get()[0], std::accumulate(by_row.begin(), by_row.end(), Wide<T>{}));
}

TYPED_TEST(OverAxes, IntegersOfEverySizeAreSummedExactly) {
    std::apply(
        [&]<class... T>(T...) { (check_integers<T>(this->reducer()), ...); },
        std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, int, unsigned, long, unsigned long>{});
    const Buffer<bool> flags{this->backend, {true, false, true, true}};
    EXPECT_EQ(sum_over(this->reducer(), mdspan{flags.data(), 2, 2}, {0}).get(), (std::vector<std::uint64_t>{2, 1}));
}

TYPED_TEST(OverAxes, OnlyASignedTotalThatDoesNotFitIsAnError) {
    auto& reducer = this->reducer();
    const auto values = this->template buffer<std::int64_t>({INT64_MAX, INT64_MAX, INT64_MIN, (1LL << 54) + 3, 0});
    EXPECT_EQ(sum_over(reducer, mdspan{values.data(), 3}, {0}).get()[0], INT64_MAX - 1);
    for (const int results : {1, 100}) {
        const Strided twice{values.data(), {results, 2}, {0, 1}};
        EXPECT_TRUE(throws<OverflowError>("sum_over", [&] { sum_over(reducer, twice, {1}).get(); }));
        EXPECT_EQ(mean_over(reducer, twice, {1}).get()[0], 0x1p63);
    }
    EXPECT_EQ(mean_over(reducer, mdspan{values.data() + 3, 2}, {0}).get()[0], 0x1p53 + 2);
    EXPECT_EQ(mean_over(reducer, mdspan{values.data() + 2, 1}, {0}, rounded_to<float>).get()[0], -0x1p63F);
    const auto most = this->template buffer<std::uint64_t>({UINT64_MAX, UINT64_MAX});
    EXPECT_EQ(sum_over(reducer, mdspan{most.data(), 2}, {0}).get()[0], UINT64_MAX - 1);
    EXPECT_EQ(mean_over(reducer, mdspan{most.data(), 2}, {0}).get()[0], 0x1p64);
    const auto signs = this->template buffer<std::int8_t>({1, -1});
    EXPECT_EQ(dot_over(reducer, mdspan{most.data(), 2}, mdspan{signs.data(), 2}, {0}).get()[0], std::int64_t{0});
}

/// Rows of `length`, in which every `spacing`th cancels over too wide a range for a bracket, and leaves its number.
template <class B>
void check_cancelling_rows(Reducer<B>& reducer, std::int64_t rows, std::int64_t length, std::int64_t spacing) {
    Doubles values(rows * length);
    Doubles expected(rows);
    for (std::int64_t row = 0; row < rows; ++row) {
        expected[row] = values[row * length] = static_cast<double>(row) * 0x1p-500;
        for (std::int64_t i = 1; row % spacing == 0 && 2 * i < length; ++i) {
            values[(row * length) + i] = std::ldexp(0x1.5555555555555p0, static_cast<int>(i % 7 * 100));
            values[((row + 1) * length) - i] = -values[(row * length) + i];
        }
    }
    const Buffer placed{reducer.backend(), values};
    Buffer<double> kept{reducer.backend(), rows};
    const mdspan x{placed.data(), rows, length};
    EXPECT_TRUE(sum_over(reducer, x, {1}, Accuracy::exact).get() == expected);
    sum_over(reducer, x, {1}, Accuracy::exact, Into{kept}).get();
    EXPECT_TRUE(kept.to_vector() == expected);
}

TYPED_TEST(OverAxes, SumsThatABracketCannotDecideAreSummedAgain) {
    check_cancelling_rows(this->reducer(), 5, 20'001, 2);
    check_cancelling_rows(this->reducer(), 700, 15, 97);
}

TYPED_TEST(OverAxesLarge, AnyNumberOfSumsMayNeedASecondPass) {
    check_cancelling_rows(this->reducer(), 40'000, 15, 1);
    check_cancelling_rows(this->reducer(), 400'000, 9, 30'011);
    check_cancelling_rows(this->reducer(), 600, 2001, 3);
}

TYPED_TEST(OverAxesLarge, ThereMayBeOver2To24Results) {
    constexpr std::int64_t side = 4100;
    const auto values = this->buffer(counting(2 * side));
    const Doubles host = values.to_vector();
    Buffer<float> kept{this->backend, side * side};
    sum_over(this->reducer(), Strided{values.data(), {side, side, std::int64_t{2}}, {1, 0, 1}}, {2}, Accuracy::exact,
             Into{kept})
        .get();
    const std::vector<float> found = kept.to_vector();
    for (std::int64_t i = 0; i < side * side; i += 7) ASSERT_EQ(found[i], host[i / side] + host[(i / side) + 1]);
}

TYPED_TEST(OverAxesLarge, ASumMayHaveOver2To32Terms) {
    if (!this->on_gpu && !is_set("SUMAC_REQUIRE_GPU")) return;
    const auto values = this->buffer(counting(3000));
    const Strided x{values.data(), {3000, 3, 4'000'037}, {1, 0, 0}};
    EXPECT_EQ(sum_over(this->reducer(), x, {0, 1, 2}).get()[0], 3 * triangle(3000) * 4'000'037);
}

TYPED_TEST(OverAxes, AnArrayMayHave64Axes) {
    std::vector<std::int64_t> extents(64, 1);
    std::vector<std::int64_t> strides(64);
    std::vector<int> odd;
    for (int k = 0; k < 14; ++k) {
        extents[63 - (3 * k)] = 2;
        strides[63 - (3 * k)] = 1 << k;
        if (k % 2 != 0) odd.push_back(63 - (3 * k));
    }
    Doubles values(1 << 14);
    Doubles expected(1 << 7);
    for (int i = 0; i < 1 << 14; ++i) {
        int result = 0;
        for (int k = 0; k < 7; ++k) result |= (i >> (2 * k) & 1) << k;
        expected[result] += values[i] = i % 1001;
    }
    const auto placed = this->buffer(values);
    EXPECT_EQ(sum_over(this->reducer(), Strided{placed.data(), extents, strides}, Axes{odd}).get(), expected);
}

TEST(OverAxesOnCpu, ThreadsChangeNoBit) {
    const Doubles values = random_vector<double>(300'000, 1);
    for (const Axes& axes : {Axes{0}, Axes{1}, Axes{2}, Axes{0, 2}, Axes{0, 1, 2}}) {
        const auto sums = [&](int threads) {
            Reducer reducer{Cpu{threads}};
            return sum_over(reducer, mdspan{values.data(), 1000, 3, 100}, axes).get();
        };
        EXPECT_EQ(sums(1), sums(5));
    }
}

TYPED_TEST(OverAxes, BadArgumentsAreRefusedWithTheirCause) {
    auto& reducer = this->reducer();
    Buffer<double> values{this->backend, 24};
    const Buffer<int> flags{this->backend, 24};
    const mdspan x{values.data(), 4, 6};
    const auto refused = [&](const char* cause, const auto& array, const Axes& axes, const auto&... options) {
        return throws<InvalidArgument>(cause, [&] { sum_over(reducer, array, axes, options...); });
    };
    EXPECT_TRUE(refused("sumac::sum_over: there is no axis 2 in an array of rank 2", x, {0, 2}));
    EXPECT_TRUE(refused("there is no axis -1", x, {-1}));
    EXPECT_TRUE(refused("there is no axis 64", x, {64}));
    EXPECT_TRUE(refused("axis 1 is named twice", x, {1, 0, 1}));
    EXPECT_TRUE(refused("x is 4 x 6 and the mask is 6 x 4", x, {0}, Where{mdspan{flags.data(), 6, 4}}));
    EXPECT_TRUE(refused("the mask has 1 axes; it must have 2", x, {0}, Where{mdspan{flags.data(), 6}}));
    EXPECT_TRUE(refused("has 4 elements, for a result count of 6", x, {0}, Into{values.data(), 4}));
    EXPECT_TRUE(
        refused("the destination overlaps x", Strided{values.data() + 9, {5}, {-2}}, {0}, Into{values.data() + 1}));
    EXPECT_TRUE(refused("x has the negative extent -3", Strided{values.data(), {-3}, {1}}, {0}));
    EXPECT_TRUE(refused("x is a null pointer", mdspan{static_cast<double*>(nullptr), 2, 2}, {0}));
    EXPECT_TRUE(refused("more than 2^53", Strided{values.data(), {1 << 30, 1 << 30}, {0, 0}}, {0}));
    EXPECT_TRUE(refused("more elements than any memory holds", Strided{values.data(), {9L}, {INT64_MAX}}, {0}));
    EXPECT_TRUE(refused("reach below address 0", Strided{values.data(), {2L}, {-(1L << 58)}}, {0}));
    if (this->on_gpu) {
        EXPECT_TRUE(refused("its allocation ends after", Strided{values.data(), {2}, {1 << 28}}, {0}));
    }
    EXPECT_TRUE(throws<InvalidArgument>("x is 4 x 6 and y is 4 x 2",
                                        [&] { dot_over(reducer, x, mdspan{values.data(), 4, 2}, {0}); }));
    EXPECT_TRUE(throws<InvalidArgument>("the number of strides is 1; it must be 2",
                                        [&] { Strided(values.data(), {2, 2}, {1}); }));
}

}  // namespace
