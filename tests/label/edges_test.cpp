// The images on which labelers are known to fail.
#include "label/trial.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(LabelEdges, BothBackends);
SUMAC_SUITE(LabelEdgesLarge, BothBackends);

template <class B>
std::int64_t count(Reducer<B>& reducer, const reference::Rules& rules, const Bytes& sites, int padding = 0) {
    return Trial{rules, 1, padding}.check(reducer, sites)[0].count;
}

Bytes checkerboard(std::int64_t height, std::int64_t width) {
    return drawn_by(height, width, [](std::int64_t row, std::int64_t column) { return (row + column) % 2 == 0; });
}

TYPED_TEST(LabelEdgesLarge, NeitherRowsNorImagesMeetALimitOfTheGrid) {
    Trial{{{300'000, 5}}}.check(this->reducer(), generated(1'500'000, 0.7));
    Trial{{{3, 6}}, 70'000}.check(this->reducer(), generated(1'260'000, 0.6));
}

TYPED_TEST(LabelEdges, EveryValueButZeroIsForeground) {
    Bytes sites(2 * std::size_t{256});
    for (std::size_t value = 0; value < 256; ++value) sites[2 * value] = value;
    EXPECT_EQ(count(this->reducer(), {{1, 512}}, sites), 255);
    EXPECT_EQ(count(this->reducer(), {{1, 4}}, {2, 255, 128, 1}), 1);
    EXPECT_EQ(count(this->reducer(), {{1, 4}, Join::same_value}, {2, 255, 255, 2}), 3);
}

TYPED_TEST(LabelEdges, OddSizesAndPitchesAreRight) {
    for (const auto& [height, width] : {std::pair{1, 1}, {1, 9001}, {9001, 1}, {67, 131}, {3, 33}}) {
        for (const int padding : {0, 1, 2}) {
            count(this->reducer(), {{height, width}, Join::nonzero, padding == 1},
                  generated(std::int64_t{height} * width, 0.6), padding);
        }
    }
}

TYPED_TEST(LabelEdges, ACheckerboardHasAClusterForEachSetSiteAndPlainImagesOneOrNone) {
    constexpr int sites = 69 * 131;
    EXPECT_EQ(count(this->reducer(), {{69, 131}}, checkerboard(69, 131)), (sites + 1) / 2);
    EXPECT_EQ(count(this->reducer(), {{69, 131}, Join::nonzero, true}, checkerboard(69, 131)), 1);
    EXPECT_EQ(count(this->reducer(), {{69, 131}}, Bytes(sites, 1)), 1);
    EXPECT_EQ(count(this->reducer(), {{69, 131}}, Bytes(sites, 0)), 0);
    EXPECT_EQ(count(this->reducer(), {{69, 131}, Join::bonds}, Bytes(sites, 0)), sites);
}

TYPED_TEST(LabelEdges, DenseLinksInEveryDirectionAreAllFollowed) {
    // More unions than a block can put aside, within tiles and between them.
    const reference::Rules rules{{9, 9, 5, 40}, Join::nonzero, true, {true, true, true, true}};
    Bytes sites(rules.sites());
    for (std::size_t i = 0; i < sites.size(); ++i) sites[i] = i % 2 == 0 && is_drawn(i, 0.9) ? 1 : 0;
    EXPECT_EQ(count(this->reducer(), rules, sites), 20);
    for (std::size_t i = 0; i < sites.size(); ++i) sites[i] = 1 + (i % 2);
    EXPECT_EQ(count(this->reducer(), {rules.extents, Join::same_value, true}, sites), 40);
}

TEST(LabelEdgesLarge, ANarrowImageFullOfClustersIsRightOnManyThreads) {
    for (const int threads : {3, 16, 61}) {
        Reducer reducer{Cpu{threads}};
        EXPECT_EQ(count(reducer, {{100'001, 4}}, checkerboard(100'001, 4)), 200'002);
        Trial{{{2000, 700}, Join::nonzero, false, {true, true}}}.check(reducer, generated(1'400'000, 0.6));
    }
}

TYPED_TEST(LabelEdgesLarge, ASpiralACombAndSerpentinesAreOneClusterEach) {
    constexpr int side = 4096;
    for (const Bytes& sites : {spiral(side), comb(side), serpentine(side, false), serpentine(side, true)}) {
        const Labeled found = Trial{{{side, side}}}.run(this->reducer(), sites);
        EXPECT_TRUE(std::ranges::equal(found.labels, sites));
        EXPECT_EQ(found.censuses[0].count, 1);
        EXPECT_EQ(found.censuses[0].largest, std::ranges::count(sites, 1));
    }
}

TYPED_TEST(LabelEdges, TheEndOfARowDoesNotTouchTheStartOfTheNext) {
    for (const std::int64_t width : {3, 32, 33, 64}) {
        Bytes sites(2 * width);
        sites[width - 1] = sites[width] = 1;
        for (const Join join : {Join::nonzero, Join::same_value}) {
            EXPECT_EQ(count(this->reducer(), {{2, width}, join, true}, sites), 2);
        }
    }
}

TYPED_TEST(LabelEdges, OppositeCornersOfATorusTouchOnlyByTheirCorners) {
    for (const std::int64_t side : {5, 32, 70}) {
        for (const std::int64_t corner : {std::int64_t{0}, side - 1}) {
            Bytes sites(side * side);
            sites[corner] = sites[(side * side) - 1 - corner] = 1;
            EXPECT_EQ(count(this->reducer(), {{side, side}, Join::nonzero, true, {true, true}}, sites), 1);
            EXPECT_EQ(count(this->reducer(), {{side, side}, Join::nonzero, false, {true, true}}, sites), 2);
        }
    }
}

}  // namespace
