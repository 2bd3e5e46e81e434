// The compiled calls over ranks, against serial sums of the whole data.
#include <algorithm>
#include <complex>
#include <numeric>

#include <sumac/sumac.hpp>

#include "ranks/world.hpp"
#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;
using Z = std::complex<double>;

SUMAC_RANK_SUITE(GlobalCalls, Everywhere);

TrueComplexSum true_dot(const Z* x, const Z* y, std::int64_t n) {
    TrueComplexSum truth;
    for (std::int64_t i = 0; i < n; ++i) truth.add_product(std::conj(x[i]), y[i]);
    return truth;
}

TYPED_TEST(GlobalCalls, SumsKeepEachPromiseWithTheSameBitsOnEveryRank) {
    auto reducer = this->global();
    EXPECT_EQ(reducer.rank(), this->rank);
    EXPECT_EQ(reducer.ranks(), this->ranks);
    for (const std::int64_t n : {0, 1, 33, 20'011}) {
        const auto x = random_vector<Z>(n, 1, 300);
        const auto y = random_vector<Z>(n, 2, 300);
        const auto my_x = this->mine(x);
        const auto my_y = this->mine(y);
        const TrueComplexSum truth = true_dot(x.data(), y.data(), n);
        const TrueSum square = true_dot(x.data(), x.data(), n).real;
        for (const Accuracy accuracy : accuracies) {
            const Z found = dot(reducer, my_x, my_y, accuracy).get();
            expect_sum(truth, accuracy, found);
            EXPECT_TRUE(this->all_have(found.real()));
            const auto three = dot_with_norms(reducer, my_x, my_y, accuracy).get();
            expect_sum(truth, accuracy, three.dot);
            expect_sum(square, accuracy, three.x_norm_squared);
            EXPECT_NEAR(norm(reducer, my_x, accuracy).get(), std::sqrt(square.value()), 1e-13);
        }
    }
}

TYPED_TEST(GlobalCalls, NothingIsRoundedBeforeTheRanksMeet) {
    auto reducer = this->global();
    // Each rank's own sum would lose its small term.
    const double large = this->rank == 0 ? 0x1p70 * (this->ranks - 1) : -0x1p70;
    const auto x = this->buffer({large, this->rank + 1.0});
    EXPECT_EQ(sum(reducer, x, Accuracy::double_double).get(), this->triangle());
    EXPECT_EQ(sum(reducer, x, Accuracy::exact).get(), this->triangle());
    const auto y = this->buffer({1, this->is_last() ? 0x1p-90 : 0});
    const DoubleDouble pair = sum(reducer, y, unrounded<Accuracy::double_double>).get();
    EXPECT_EQ(pair.high, this->ranks);
    EXPECT_EQ(pair.low, 0x1p-90);
    ExactSum whole = sum(reducer, y, unrounded<Accuracy::exact>).get();
    whole.add(-this->ranks);
    EXPECT_EQ(whole.rounded(), 0x1p-90);
}

TYPED_TEST(GlobalCalls, TheEndsOfTheRangeArriveUnchanged) {
    auto reducer = this->global();
    const auto ends = [&](double first, double last, Accuracy accuracy) {
        const auto x = this->buffer({this->rank == 0 ? first : 0, this->is_last() ? last : 0});
        return bits(sum(reducer, x, accuracy).get());
    };
    for (const Accuracy accuracy : accuracies) {
        EXPECT_EQ(ends(1, -infinity, accuracy), bits(-infinity));
        EXPECT_EQ(ends(infinity, -infinity, accuracy), bits(not_a_number));
        EXPECT_EQ(ends(0x1p-1074, -0x3p-1074, accuracy), bits(-0x2p-1074));
        EXPECT_EQ(ends(0x1p1023, 0x1p1023, accuracy), bits(infinity));
        EXPECT_EQ(ends(-0.0, -0.0, accuracy), 0);
    }
    const auto huge = this->buffer(std::vector(4, this->rank == 0 ? 0x1p1021 * (this->ranks - 1) : -0x1p1021));
    EXPECT_EQ(sum(reducer, huge, Accuracy::exact).get(), 0);
    const auto integers = this->template buffer<std::int64_t>({(INT64_MAX / 8) - this->rank});
    EXPECT_EQ(sum(reducer, integers).get(), (INT64_MAX / 8 * this->ranks) - this->triangle() + this->ranks);
}

TYPED_TEST(GlobalCalls, ExtremesAreGlobalAndNotSummed) {
    auto reducer = this->global();
    auto x = random_vector<double>(5000, 3);
    for (double& each : x) each = -1 - std::abs(each);
    x[4321] = x[4999] = -7;
    const auto my_x = this->mine(x);
    const Offset offset{this->first(5000)};
    EXPECT_EQ(max(reducer, my_x).get(), std::ranges::max(x));
    EXPECT_EQ(min(reducer, my_x).get(), -7);
    EXPECT_EQ(max_abs(reducer, my_x).get(), 7);
    EXPECT_EQ(argmax_abs(reducer, my_x, offset).get(), (Indexed<double>{7, 4321}));
    EXPECT_EQ(argmax_abs(reducer, my_x.data(), 0, offset).get(), (Indexed<double>{0, -1}));
    EXPECT_TRUE(throws<InvalidArgument>("needs an Offset", [&] { argmax_abs(reducer, my_x); }));
}

TYPED_TEST(GlobalCalls, AMeanCountsTheSitesOfAllRanks) {
    auto reducer = this->global();
    const auto r = counting(300);
    double total = 0;
    for (const double each : r) total += each * each / 12;
    EXPECT_NEAR(heavy_quark_residual(reducer, this->mine(std::vector(300, 2.0), 3), this->mine(r, 3), 3).get(),
                total / 100, 1e-10);
}

TYPED_TEST(GlobalCalls, BlockDotsAndGramMatricesAreGlobal) {
    auto reducer = this->global();
    constexpr int n = 700;
    std::vector<std::vector<Z>> whole;
    std::vector<Buffer<Z>> parts;
    parts.reserve(19);
    for (int k = 0; k < 19; ++k) parts.push_back(this->mine(whole.emplace_back(random_vector<Z>(n, k))));
    const auto expect = [&](const Matrix<Z>& found, int rows, int columns, Accuracy accuracy) {
        EXPECT_EQ(found.size(), rows * columns);
        for (int k = 0; k < found.size(); ++k) {
            expect_sum(true_dot(whole[k / columns].data(), whole[k % columns].data(), n), accuracy, found.data()[k]);
        }
    };
    const auto some = [&](int count) { return std::span{parts}.first(count); };
    for (const Accuracy accuracy : accuracies) {
        for (const auto& [rows, columns] : {std::pair{1, 1}, {2, 19}, {9, 1}, {0, 3}}) {
            expect(block_dot(reducer, some(rows), some(columns), accuracy).get(), rows, columns, accuracy);
        }
        for (const int count : {1, 3, 7, 19})
            expect(gram(reducer, some(count), accuracy).get(), count, count, accuracy);
    }
}

TYPED_TEST(GlobalCalls, LongBlockDotsKeepWhatEachRankCannotRound) {
    // The second half of each y is minus the first, and each x repeats. So all cancels but the last product.
    constexpr int count = 24;
    const std::int64_t half = this->on_gpu ? 100'000 : 300;
    std::vector<Buffer<double>> xs;
    std::vector<Buffer<double>> ys;
    for (int k = 0; k < 2 * count; ++k) {
        std::vector<double> whole = random_vector<double>(half, k);
        for (std::int64_t i = 0; i < half; ++i) whole.push_back(k < count ? whole[i] : -whole[i]);
        whole.push_back((k + 1) * 0x1p-25);
        (k < count ? xs : ys).push_back(this->mine(whole));
    }
    auto reducer = this->global();
    const auto exact = block_dot(reducer, xs, ys, Accuracy::exact).get();
    const auto pairs = block_dot(reducer, xs, ys, Accuracy::double_double).get();
    for (int k = 0; k < count * count; ++k) {
        const int product = ((k / count) + 1) * ((k % count) + count + 1);
        ASSERT_EQ(exact.data()[k], product * 0x1p-50);
        ASSERT_NEAR(pairs.data()[k], product * 0x1p-50, 0x1p-80);
    }
}

TYPED_TEST(GlobalCalls, SliceSumsAreGlobalWhicheverAxisIsSplit) {
    auto reducer = this->global();
    constexpr std::int64_t slices = 11;
    constexpr std::int64_t sites = 900;
    const auto field = random_vector<Z>(slices * sites * 2, 4, 200);
    const auto part = this->mine(field, sites * 2);
    const cuda::std::mdspan slab{part.data(), this->count(slices), sites, 2};
    for (const int axis : {0, 1}) {
        std::vector<TrueComplexSum> truth(2 * (axis == 0 ? slices : sites));
        for (std::size_t i = 0; i < field.size(); ++i)
            truth[(axis == 0 ? i / 2 / sites * 2 : i / 2 % sites * 2) + (i % 2)].add(field[i]);
        for (const Accuracy accuracy : accuracies) {
            const auto found = axis == 0
                                   ? slice_sums(reducer, slab, 0, Slab{this->first(slices), slices}, accuracy).get()
                                   : slice_sums(reducer, slab, 1, accuracy).get();
            EXPECT_EQ(found.size(), truth.size());
            for (int k = 0; k < found.size(); ++k) expect_sum(truth[k], accuracy, found.data()[k]);
        }
    }
    EXPECT_TRUE(throws<InvalidArgument>("does not fit 11", [&] { slice_sums(reducer, slab, 0, Slab{12, slices}); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("on the only rank", [&] { slice_sums(reducer.local(), slab, 0, Slab{0, 12}); }));
}

TYPED_TEST(GlobalCalls, SegmentsAndKeysAreGlobal) {
    auto reducer = this->global();
    constexpr std::int64_t n = 30'000;
    const auto values = random_vector<Z>(n, 5, 200);
    const auto part = this->mine(values);
    for (const int count : {1, 5, 2100}) {
        // The first segment is half of all, so that it takes many blocks.
        std::vector<int> keys(n);
        std::vector<TrueComplexSum> truth(count);
        for (std::int64_t i = 0; i < n; ++i) {
            keys[i] = static_cast<int>(std::max<std::int64_t>((2 * i) - n, 0) * count / n);
            truth[keys[i]].add(values[i]);
        }
        const auto mine = std::span{keys}.subspan(this->first(n), this->count(n));
        std::vector<std::int64_t> offsets(count + 1);
        for (int k = 0; k <= count; ++k) offsets[k] = std::ranges::lower_bound(mine, k) - mine.begin();
        const auto expect = [&](const std::vector<Z>& found, Accuracy accuracy) {
            EXPECT_EQ(found.size(), count);
            for (std::size_t k = 0; k < found.size(); ++k) expect_sum(truth[k], accuracy, found[k]);
        };
        for (const Accuracy accuracy : accuracies)
            expect(segmented_sums(reducer, part, this->buffer(offsets), accuracy).get(), accuracy);
        expect(keyed_sums(reducer, part, this->mine(keys), count).get(), Accuracy::exact);
    }
}

TYPED_TEST(GlobalCalls, StencilAndImageSumsAreGlobalAndLabelsAreNot) {
    auto reducer = this->global(Accuracy::exact);
    const auto in = this->buffer(std::vector(12, this->rank + 1.0));
    Buffer<double> out{this->backend, 12};
    const NinePointSums sums = nine_point_sums(reducer, {-1, 0.5, 0.25}, pitched(in.data(), 3, 4, 4),
                                               pitched(out.data(), 3, 4, 4), Boundary::periodic)
                                   .get();
    const int squares = this->triangle() * ((2 * this->ranks) + 1) / 3;
    EXPECT_EQ(sums.norm_squared, 48 * squares);
    EXPECT_EQ(sums.dot, 24 * squares);
    EXPECT_EQ(sums.largest_change, this->ranks);

    const auto pixels = this->buffer(std::vector<std::uint32_t>(6 * (this->rank + 1), 0xff03'0201));
    const auto image = pitched(pixels.data(), this->rank + 1, 6, 6);
    EXPECT_EQ(solid_grey_sum(reducer, image).get(), 12 * this->triangle());
    Buffer<std::int32_t> labels{this->backend, 3};
    const auto sites = this->template buffer<std::uint8_t>({1, 0, 1});
    if (this->is_last()) {
        EXPECT_EQ(label(reducer, pitched(sites.data(), 1, 3, 3), pitched(labels.data(), 1, 3, 3)).get().count, 2);
    }
}

TYPED_TEST(GlobalCalls, AResidentResultIsThereForTheNextCall) {
    auto reducer = this->global();
    for (const Accuracy accuracy : accuracies) {
        const auto x = this->buffer({this->rank + 1.0});
        const auto ones = this->buffer({1.0});
        Buffer<double> kept{this->backend, 5 + this->ranks};
        Buffer<double> y{this->backend, 1};
        sum(reducer, x, accuracy, Into{kept.data()});
        gram(reducer, list_of(ones, x), accuracy, Into{kept.data() + 1, 4});
        axpy(reducer, Resident{kept.data()} / Resident{kept.data() + 1}, ones, y);
        EXPECT_EQ(y.to_vector()[0], (this->ranks + 1) / 2.0);
        EXPECT_EQ(kept.to_vector()[2], this->triangle());
        EXPECT_EQ(kept.to_vector()[3], this->triangle());
        slice_sums(reducer, cuda::std::mdspan{x.data(), 1, 1}, 0, Slab{this->rank, this->ranks}, accuracy,
                   Into{kept.data(), this->ranks});
        EXPECT_EQ(kept.to_vector()[this->ranks - 1], this->ranks);
    }
}

}  // namespace
