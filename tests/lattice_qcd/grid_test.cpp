// The grid of ranks, and the numbering of a part's sites, against a search of the whole lattice.
#include <gtest/gtest.h>

#include "lattice_qcd/rank_grid.hpp"
#include "reference/box.hpp"
#include "support/errors.hpp"

namespace {

using qcd::Lattice;
using qcd::Parity;
using qcd::RankGrid;

/// One rank of several, which sends nothing.
struct OneOf : program::Ranks {
    explicit OneOf(int count, int rank = 0) {
        count_ = count;
        rank_ = rank;
    }
};

std::string best(const Lattice& whole, int count) {
    OneOf ranks{count};
    return RankGrid::best_for(whole, ranks).shape().name();
}

TEST(RankGrid, TheDefaultHasTheLeastSurface) {
    EXPECT_EQ(best({{16, 16, 16, 32}}, 1), "1x1x1x1");
    EXPECT_EQ(best({{16, 16, 16, 32}}, 4), "1x1x1x4");
    EXPECT_EQ(best({{64, 8, 8, 8}}, 4), "4x1x1x1");
    EXPECT_EQ(best({{32, 32, 32, 8}}, 16), "1x4x4x1");
    EXPECT_EQ(best({{32, 32, 32, 32}}, 4096), "8x8x8x8");
    EXPECT_EQ(best({{4, 4, 4, 2}}, 3), "1x1x3x1");
    EXPECT_EQ(best({{2, 3, 5, 7}}, 210), "2x3x5x7");
}

TEST(RankGrid, ATieGoesToTheSmallerPartAndThenToTheSlowerAxis) {
    EXPECT_EQ(best({{8, 8, 8, 8}}, 2), "1x1x1x2");
    EXPECT_EQ(best({{8, 8, 8, 8}}, 4), "1x1x1x4");
    EXPECT_EQ(best({{8, 8, 8, 4}}, 2), "1x1x2x1");
    // 1x1x1x4 has faces of 6 sites too, and a part of 12 where this has 9.
    EXPECT_EQ(best({{1, 1, 6, 6}}, 4), "1x1x2x2");
}

TEST(RankGrid, OneThatCannotWorkIsRefused) {
    OneOf ranks{6};
    const auto refuses = [](const char* words, const auto& body) { return throws<std::runtime_error>(words, body); };
    EXPECT_TRUE(refuses("no grid of 5 ranks fits the lattice 4x4x4x4", [] { best({{4, 4, 4, 4}}, 5); }));
    for (const qcd::Extents counts : {qcd::Extents{1, 1, 1, 3}, {2, 2, 3, 1}, {6, 1LL << 32, 1LL << 32, 1}})
        EXPECT_TRUE(refuses("is not the number of ranks, 6", [&] { (void)RankGrid{ranks, counts}; }));
    EXPECT_TRUE(refuses("has 3 ranks along y, where the lattice 8x2x8x8 has an extent of only 2",
                        [&] { (void)RankGrid{ranks, {2, 3, 1, 1}}.part_of({{8, 2, 8, 8}}); }));
}

constexpr Lattice whole{{7, 2, 5, 6}};
constexpr qcd::Extents grids[] = {{1, 1, 1, 1}, {3, 1, 1, 1}, {2, 2, 2, 2}, {1, 2, 5, 4}, {7, 1, 2, 1}};

Lattice part_of(const qcd::Extents& counts, int rank) {
    OneOf ranks{Lattice::checked(counts).sites(), rank};
    return RankGrid{ranks, counts}.part_of(whole);
}

TEST(RankGrid, ThePartsAreEvenAndCoverTheLatticeOnce) {
    for (const qcd::Extents& counts : grids) {
        std::vector<int> owners(whole.sites());
        for (int rank = 0; rank < Lattice::checked(counts).sites(); ++rank) {
            const Lattice part = part_of(counts, rank);
            for (const int site : reference::box_of(part).sites()) ++owners[site];
            for (int axis = 0; axis < 4; ++axis)
                EXPECT_LT(std::abs((part.extent[axis] * counts[axis]) - whole.extent[axis]), counts[axis]);
        }
        EXPECT_EQ(owners, std::vector(whole.sites(), 1));
    }
}

void expect_numbering(const Lattice& part) {
    const reference::Box box = reference::box_of(part);
    for (const Parity parity : {Parity::even, Parity::odd, Parity::both}) {
        std::vector<int> found(part.sites(parity));
        for (int i = 0; i < std::ssize(found); ++i) {
            found[i] = part.whole_site(part.site_at(i, parity));
            ASSERT_EQ(qcd::index_in_field(part.site_at(i, parity), parity), i);
        }
        ASSERT_EQ(found, box.sites(static_cast<int>(parity)));
    }
    std::vector<int> boundary;
    for (int number = 0, site = 0; number < whole.sites(); ++number) {
        ASSERT_EQ(part.own_site(number), box.has(number) ? std::optional{site} : std::nullopt);
        if (!box.has(number)) continue;
        bool inner = true;
        for (int k = 0; k < 8; ++k) inner = inner && box.has(box.neighbour(number, k / 2, k % 2 == 0 ? -1 : 1));
        if (!inner) boundary.push_back(site);
        ++site;
    }
    EXPECT_EQ(part.boundary_indices(qcd::Parity::both), boundary);
}

TEST(RankGrid, APartNumbersItsSitesItsHalvesAndItsBoundaryInOrder) {
    for (const qcd::Extents& counts : grids) {
        for (int rank = 0; rank < Lattice::checked(counts).sites(); ++rank) expect_numbering(part_of(counts, rank));
    }
}

}  // namespace
