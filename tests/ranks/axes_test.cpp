// Sums over axes across ranks, and calls that have too many sums for one exchange.
#include <numeric>

#include <sumac/sumac.hpp>

#include "ranks/world.hpp"
#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;
using Z = std::complex<double>;
using cuda::std::mdspan;

SUMAC_RANK_SUITE(GlobalAxes, BothBackends);
SUMAC_RANK_SUITE(GlobalPiecesLarge, BothBackends);

TYPED_TEST(GlobalAxes, SumsAndDotsAddTheRanksWhateverTheirLayouts) {
    auto reducer = this->global();
    constexpr std::int64_t rows = 301;
    const auto field = random_vector<Z>(rows * 6, 4, 200);
    const auto part = this->mine(field, 6);
    const std::int64_t own = this->count(rows);
    // Odd ranks go through their rows backwards.
    const std::int64_t way = this->rank % 2 == 0 || own == 0 ? 1 : -1;
    const Strided x{part.data() + (way < 0 ? 6 * (own - 1) : 0), std::array<std::int64_t, 3>{3, own, 2},
                    std::array<std::int64_t, 3>{1, 6 * way, 3}};
    std::vector<TrueComplexSum> sums(6);
    std::vector<TrueComplexSum> dots(6);
    for (std::size_t i = 0; i < field.size(); ++i) {
        sums[(i % 3 * 2) + (i / 3 % 2)].add(field[i]);
        dots[(i % 3 * 2) + (i / 3 % 2)].add_product(std::conj(field[i]), field[i]);
    }
    for (const Accuracy accuracy : accuracies) {
        const auto found = sum_over(reducer, x, {1}, accuracy).get();
        const auto squares = dot_over(reducer, x, x, {1}, accuracy).get();
        for (int k = 0; k < 6; ++k) {
            expect_sum(sums[k], accuracy, found.at(k));
            expect_sum(dots[k], accuracy, squares.at(k));
        }
    }
}

TYPED_TEST(GlobalAxes, AMeanCountsTheTermsOfAllRanksAndIsRoundedOnce) {
    auto reducer = this->global();
    // The first column's mean is a little above a tie of floats, and the second's is below every double but 0.
    const std::vector<double> field{3, 0, 9, 9, 0x3p-24, 0x1p-1074, 0x1p-90, 0};
    const auto part = this->mine(field, 2);
    const auto flags = this->mine(std::vector<std::int8_t>{1, 0, 1, 1});
    const mdspan x{part.data(), this->count(4), 2};
    const Where where{mdspan{flags.data(), this->count(4), 1}};
    EXPECT_EQ(mean_over(reducer, x, {0}, where, Accuracy::exact, rounded_to<float>).get(),
              (std::vector{1 + 0x1p-23F, 0.0F}));
    for (const Accuracy accuracy : accuracies)
        EXPECT_EQ(mean_over(reducer, x, {0}, where, accuracy).get(), (std::vector{1 + 0x1p-24, 0.0}));
}

TYPED_TEST(GlobalAxes, OnlyTheTotalOfIntegersMustFit) {
    auto reducer = this->global();
    const auto part = this->mine(std::vector<std::int64_t>{INT64_MAX, INT64_MAX, INT64_MAX, -INT64_MAX, -INT64_MAX});
    const mdspan x{part.data(), part.size()};
    EXPECT_EQ(sum_over(reducer, x, {0}).get().at(0), INT64_MAX);
    EXPECT_EQ(mean_over(reducer, x, {0}, rounded_to<float>).get().at(0), 0x1p63F / 5);
    EXPECT_TRUE(throws<OverflowError>("dot_over", [&] { dot_over(reducer, x, x, {0}).get(); }));
}

TYPED_TEST(GlobalAxes, ARefusalOnOneRankWritesNoResultOnAny) {
    auto reducer = this->global();
    const auto x = this->buffer({1.0});
    auto kept = this->template buffer<float>({7});
    const auto run = [&](const double* data) { sum_over(reducer, mdspan{data, 1}, {0}, Into{kept}).get(); };
    const auto fail = [&] { run(this->is_last() ? nullptr : x.data()); };
    EXPECT_TRUE(this->is_last() ? throws<InvalidArgument>("null pointer", fail)
                                : throws<RankError>("failed on rank", fail));
    EXPECT_EQ(kept.to_vector()[0], 7);
    run(x.data());
    EXPECT_EQ(kept.to_vector()[0], this->ranks);
}

TYPED_TEST(GlobalPiecesLarge, ManyExactSumsComeInTheirOrder) {
    auto reducer = this->global(Accuracy::exact);
    constexpr std::int64_t slices = 3;
    constexpr std::int64_t width = 8100;
    const auto whole = counting(slices * width);
    const auto part = this->mine(whole, width);
    const Matrix<double> found =
        slice_sums(reducer, mdspan{part.data(), this->count(slices), width}, 0, Slab{this->first(slices), slices})
            .get();
    EXPECT_TRUE(std::ranges::equal(found, whole));

    const auto all = this->buffer(whole);
    const auto transposed = mean_over(reducer, Strided{all.data(), {3000, 3}, {1, 3000}}, {}, rounded_to<float>).get();
    std::vector<float> expected(9000);
    for (int k = 0; k < 9000; ++k) expected[k] = static_cast<float>(whole[(k % 3 * 3000) + (k / 3)]);
    EXPECT_TRUE(transposed == expected);
}

TYPED_TEST(GlobalPiecesLarge, AFailureInAnyPieceLeavesTheRanksInStep) {
    auto reducer = this->global(Accuracy::exact);
    constexpr int count = 9000;
    const auto values = this->buffer(counting(count));
    Buffer<double> kept{this->backend, count};
    const auto sums = [&](int bad_place) {
        std::vector<int> offsets(count + 1);
        std::iota(offsets.begin(), offsets.end(), 0);
        if (this->is_last() && bad_place >= 0) offsets[bad_place] = -1;
        segmented_sums(reducer, values, this->buffer(offsets), Into{kept}).get();
    };
    const auto expect = [&](const char* cause, const auto& call) {
        EXPECT_TRUE(this->is_last() ? throws<InvalidArgument>(cause, call) : throws<RankError>("failed on rank", call));
        EXPECT_EQ(kept.to_vector(), std::vector<double>(count));
    };
    expect("offsets[5] is out of range", [&] { sums(5); });
    expect("offsets[8500] is out of range", [&] { sums(8500); });
    // NCCL has queued transfers that a rank which is refused so early cannot match.
    if (!this->on_gpu || chosen_transport < Transport::staged) {
        expect("no axis 1",
               [&] { sum_over(reducer, mdspan{values.data(), count}, this->is_last() ? Axes{1} : Axes{}).get(); });
    }
    sums(-1);
    EXPECT_EQ(kept.to_vector().back(), this->ranks * values.to_vector().back());
}

TYPED_TEST(GlobalPiecesLarge, AGraphReplaysThePiecesAndEachReplayHasItsOwnError) {
    if (this->on_gpu && chosen_transport == Transport::mpi) return;
    auto reducer = this->global(Accuracy::exact);
    constexpr int count = 8100;
    const auto values = this->buffer(counting(count));
    std::vector<int> offsets(count + 1);
    std::iota(offsets.begin(), offsets.end(), 0);
    auto placed = this->buffer(offsets);
    Graph graph{reducer, [&] { return segmented_sums(reducer, values, placed); }};
    for (const int last : {count, -1, -1, count}) {
        offsets.back() = this->is_last() ? last : count;
        placed.copy_from(offsets);
        const auto run = [&] { EXPECT_EQ(graph.launch().get().back(), this->ranks * values.to_vector().back()); };
        if (last == count) {
            run();
        } else {
            EXPECT_TRUE(this->is_last() ? throws<InvalidArgument>("offsets[8100]", run)
                                        : throws<RankError>("failed on rank", run));
        }
    }
}

}  // namespace
