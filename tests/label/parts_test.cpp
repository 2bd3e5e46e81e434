// Promises of labeling's inner parts that no result would show.
#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "algorithms/clusters/walk.hpp"
#include "algorithms/label/traits.hpp"

namespace {

using namespace sumac;

TEST(ClusterWalk, ItMeetsTheSameSitesPastABadLabelHoweverItIsCut) {
    std::vector<int> labels{1, 7, 1, 1, -1, 1};
    for (const std::uint32_t cut : {0, 2, 5}) {
        detail::ClusterStatus status{};
        const detail::LabeledSites sites{detail::Box{{6, 1, 1, 1, 1}}, {labels.data(), {1}}, {}, 1, nullptr, &status};
        std::vector<std::uint32_t> met;
        const auto visit = [&](std::uint32_t /*cluster*/, const detail::SiteCursor& at) { met.push_back(at.place[0]); };
        detail::walk(sites, cut, 6, visit);
        detail::walk(sites, 0, cut, visit);
        std::ranges::sort(met);
        EXPECT_EQ(met, (std::vector<std::uint32_t>{0, 2, 3, 5}));
        EXPECT_EQ(status.bad_site(), 1);
    }
}

struct CountedWindings {
    detail::Windings trees;
    std::int64_t* loads;

    [[nodiscard]] detail::Parent parent(detail::Node child) const {
        ++*loads;
        return trees.parent(child);
    }

    detail::Parent operator()(detail::Node child, detail::Parent candidate) const { return trees(child, candidate); }
    void shorten(detail::Node child, detail::Parent candidate) const { trees.shorten(child, candidate); }
};

TEST(Windings, TheRungsOfALadderTakeAFewStepsEachAndKeepTheirTurns) {
    // Two chains that interleave, with a turn on every edge, as two columns of tiles can be.
    constexpr std::uint32_t nodes = 20'000;
    std::vector<std::uint64_t> entries(nodes);
    for (detail::Node node = 0; node < nodes; ++node) {
        entries[node] = detail::Windings::packed(node < 2 ? detail::Parent{node} : detail::Parent{node - 2, 1});
    }
    std::int64_t loads = 0;
    const CountedWindings trees{{entries.data()}, &loads};
    for (detail::Node node = 0; node < nodes; node += 2) ASSERT_EQ(detail::unite_deep({node + 1, {node}}, trees), 0);
    EXPECT_LT(loads, 10 * nodes);
    EXPECT_GT(loads, nodes);
    EXPECT_EQ(detail::unite_deep({nodes - 1, {0, (nodes / 2) - 1}}, trees), 0);
    EXPECT_NE(detail::unite_deep({nodes - 1, {0}}, trees), 0);
}

}  // namespace
