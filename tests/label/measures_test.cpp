// The shapes and sums of clusters, against serial loops.
#include <complex>
#include <numeric>

#include <sumac/clusters.hpp>
#include <sumac/ops.hpp>

#include "label/trial.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;
using cuda::std::mdspan;

SUMAC_SUITE(Clusters, Everywhere);
SUMAC_SUITE(ClustersLarge, BothBackends);

/// A labeled batch on a back end, and the sites of each of its clusters.
template <std::size_t Rank, class B>
struct Batch {
    Reducer<B>& reducer;
    Trial trial;
    Labeled truth;
    Padded<std::int32_t, Rank> labels{reducer.backend(), trial.lattices, trial.rules, trial.padding, truth.labels};
    std::vector<std::vector<std::int64_t>> members;

    Batch(Reducer<B>& on, Trial how, double p)
        : reducer{on},
          trial{std::move(how)},
          truth{trial.expected(generated(trial.lattices * trial.rules.sites(), p))} {
        for (std::int64_t site = 0; const Census& census : truth.censuses) {
            const std::size_t first = members.size();
            members.resize(first + census.count);
            for (const std::int64_t end = site + trial.rules.sites(); site < end; ++site) {
                if (truth.labels[site] != 0) members[first + truth.labels[site] - 1].push_back(site);
            }
        }
    }

    void check_shapes() {
        std::vector<ClusterShape<Rank>> expected;
        for (const auto& sites : members) {
            ClusterShape<Rank>& shape = expected.emplace_back(ClusterShape<Rank>{std::ssize(sites), {}, {}, {}});
            for (std::size_t k = 0; k < Rank; ++k) {
                std::vector<std::int64_t> along = sites;
                for (std::int64_t& site : along) site = trial.rules.coordinates(site)[k];
                shape.begin[k] = std::ranges::min(along);
                shape.end[k] = std::ranges::max(along) + 1;
                shape.centroid[k] = std::accumulate(along.begin(), along.end(), 0.0) / shape.size;
            }
        }
        EXPECT_TRUE(cluster_shapes_batch(reducer, labels.batch(), truth.censuses).get() == expected);
        expected.resize(truth.censuses[0].count);
        EXPECT_TRUE(cluster_shapes(reducer, labels.first(), truth.censuses[0].count).get() == expected);
    }

    template <class T>
    auto sums(const std::vector<T>& values) {
        Padded<T, Rank> field{reducer.backend(), trial.lattices, trial.rules, trial.padding + 1, values};
        return cluster_sums_batch(reducer, labels.batch(), truth.censuses, field.batch()).get();
    }

    /// The values are whole numbers, whose sums a serial loop gets exactly.
    template <class T>
    void check_whole_sums(const std::vector<T>& values) {
        std::vector<Wide<T>> expected(members.size());
        for (std::size_t k = 0; k < members.size(); ++k) {
            for (const std::int64_t site : members[k]) expected[k] += static_cast<Wide<T>>(values[site]);
        }
        EXPECT_EQ(sums(values), expected);
    }

    template <class T>
    void check_integers() {
        std::vector<T> values(truth.labels.size());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<T>(program::splitmix64(~i) >> 16U);
        check_whole_sums(values);
    }
};

template <std::size_t Rank, class B>
Batch<Rank, B> batch_of(Reducer<B>& reducer, const Trial& trial, double p) {
    return {reducer, trial, p};
}

TYPED_TEST(Clusters, ShapesMatchASerialLoopInEveryRank) {
    batch_of<2>(this->reducer(), {{{61, 77}}, 3, 2}, 0.59).check_shapes();
    batch_of<3>(this->reducer(), {{{9, 14, 35}}, 2, 1}, 0.31).check_shapes();
    batch_of<4>(this->reducer(), {{{5, 6, 7, 8}}, 2}, 0.2).check_shapes();
    batch_of<2>(this->reducer(), {{{1, 2}}, 50}, 0.3).check_shapes();
    batch_of<1>(this->reducer(), {{{900}}, 3, 1}, 0.9).check_shapes();
}

TYPED_TEST(ClustersLarge, AGiantClusterAmongSmallOnesIsRight) {
    auto batch = batch_of<2>(this->reducer(), {{{1500, 1100}}}, 0.6);
    batch.check_shapes();
    batch.template check_integers<std::int32_t>();
    std::vector<double> values(batch.truth.labels.size());
    std::iota(values.begin(), values.end(), -1e6);
    batch.check_whole_sums(values);
}

TYPED_TEST(ClustersLarge, InterleavedPhasesAreRight) {
    // The first count fits a warp's cache, and the second makes clusters take each other's slots.
    for (const int phases : {3, 200}) {
        constexpr std::int64_t height = 600;
        const std::int64_t width = std::int64_t{3} * phases;
        std::vector<int> numbers(height * width);
        for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = 1 + static_cast<int>(i % phases);
        const auto labels = this->buffer(numbers);
        const auto field = this->buffer(std::vector<double>(numbers.begin(), numbers.end()));
        const mdspan named{labels.data(), height, width};
        const auto shapes = cluster_shapes(this->reducer(), named, phases).get();
        const auto sums = cluster_sums(this->reducer(), named, phases, mdspan{field.data(), height, width}).get();
        for (int k = 0; k < phases; ++k) {
            EXPECT_EQ(shapes[k], (ClusterShape<2>{
                                     3 * height, {0, k}, {height, k + (2 * phases) + 1}, {299.5, 1.0 * (k + phases)}}));
            EXPECT_EQ(sums[k], 3 * height * (k + 1));
        }
    }
}

TYPED_TEST(Clusters, BoxesReachEachEdge) {
    const auto labels = this->template buffer<int>({0, 1, 1, 0, 0,  //
                                                    2, 0, 0, 0, 3,  //
                                                    0, 0, 0, 0, 3,  //
                                                    0, 4, 4, 4, 0});
    const auto shapes = cluster_shapes(this->reducer(), mdspan{labels.data(), 4, 5}, 5).get();
    ASSERT_EQ(shapes.size(), 5);
    EXPECT_EQ(shapes[0], (ClusterShape<2>{2, {0, 1}, {1, 3}, {0, 1.5}}));
    EXPECT_EQ(shapes[1], (ClusterShape<2>{1, {1, 0}, {2, 1}, {1, 0}}));
    EXPECT_EQ(shapes[2], (ClusterShape<2>{2, {1, 4}, {3, 5}, {1.5, 4}}));
    EXPECT_EQ(shapes[3], (ClusterShape<2>{3, {3, 1}, {4, 4}, {3, 2}}));
    EXPECT_EQ(shapes[4].size, 0);
    EXPECT_EQ(shapes[4].begin, (cuda::std::array{0, 0}));
    EXPECT_EQ(shapes[4].end, shapes[4].begin);
    EXPECT_EQ(bits(shapes[4].centroid[0]), bits(not_a_number));
}

TYPED_TEST(Clusters, FieldsOfEveryTypeAreSummed) {
    auto batch = batch_of<2>(this->reducer(), {{{40, 45}}, 2, 3}, 0.6);
    batch.template check_integers<std::int8_t>();
    batch.template check_integers<std::uint8_t>();
    batch.template check_integers<std::int16_t>();
    batch.template check_integers<std::uint16_t>();
    batch.template check_integers<std::int32_t>();
    batch.template check_integers<std::uint32_t>();
    batch.template check_integers<std::int64_t>();
    std::vector<float> singles(batch.truth.labels.size());
    std::vector<std::complex<float>> pairs(singles.size());
    for (int i = 0; i < std::ssize(singles); ++i) {
        singles[i] = i % 97;
        pairs[i] = std::complex<float>(singles[i], -i);
    }
    batch.check_whole_sums(singles);
    batch.check_whole_sums(pairs);
    batch.check_whole_sums(std::vector<std::complex<double>>(pairs.begin(), pairs.end()));
}

TYPED_TEST(Clusters, SumsAreCorrectlyRoundedAtAnyRange) {
    auto batch = batch_of<2>(this->reducer(), {{{90, 100}}}, 0.58);
    for (const int binades : {1, 40, 150, 2090}) {
        std::vector<double> values(batch.truth.labels.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] =
                std::ldexp(program::uniform(binades, i), static_cast<int>(program::splitmix64(~i) % binades) - 1070);
        }
        const std::vector<double> sums = batch.sums(values);
        ASSERT_EQ(sums.size(), batch.members.size());
        for (std::size_t k = 0; k < sums.size(); ++k) {
            ExactSum serial;
            for (const std::int64_t site : batch.members[k]) serial.add(values[site]);
            ASSERT_EQ(bits(sums[k]), bits(serial.rounded())) << k << " at " << binades;
        }
    }
}

TYPED_TEST(Clusters, CancellationAndInfinitiesAreRightInListsAndInSuperaccumulators) {
    constexpr double most = std::numeric_limits<double>::max();
    const std::pair<std::vector<double>, double> cases[] = {{{1e300, 1, 1e-300, -1e300, -1}, 1e-300},
                                                            {{1, 0x1p-53, 0x1p-200}, 1 + 0x1p-52},
                                                            {{1, 0x1p-53}, 1},
                                                            {{most, most, -most}, most},
                                                            {{most, most}, infinity},
                                                            {{-infinity, 5}, -infinity},
                                                            {{infinity, -infinity}, not_a_number},
                                                            {{-not_a_number}, not_a_number},
                                                            {{-0.0}, 0.0}};
    for (const int size : {5, 511, 512, 513, 3000}) {
        const int count = std::size(cases);
        std::vector<int> labels(std::int64_t{count} * size);
        std::vector<double> values(labels.size(), -0.0);
        for (int k = 0; k < count; ++k) {
            const std::int64_t first = std::int64_t{k} * size;
            std::fill_n(labels.begin() + first, size, k + 1);
            std::ranges::copy(cases[k].first, values.begin() + first);
        }
        const auto named = this->buffer(labels);
        const auto field = this->buffer(values);
        const auto sums = cluster_sums(this->reducer(), mdspan{named.data(), count, size}, count,
                                       mdspan{field.data(), count, size}, Accuracy::exact)
                              .get();
        for (int k = 0; k < count; ++k) EXPECT_EQ(bits(sums[k]), bits(cases[k].second)) << k << " in " << size;
    }
}

TYPED_TEST(ClustersLarge, ACheckerboardHasMillionsOfClustersAndEachIsMeasured) {
    constexpr int side = 2048;
    const auto sites =
        this->buffer(drawn_by(side, side, [](auto row, auto column) { return (row + column) % 2 == 0; }));
    Buffer<int> labels{this->backend, sites.size()};
    const mdspan named{labels.data(), side, side};
    const std::int64_t count = label(this->reducer(), mdspan{sites.data(), side, side}, named).get().count;
    ASSERT_EQ(count, side * side / 2);
    Buffer<ClusterShape<2>> resident{this->backend, count};
    cluster_shapes(this->reducer(), named, count, Into{resident}).get();
    const auto shapes = resident.to_vector();
    const auto field = this->buffer(std::vector<float>(sites.size(), 0.25));
    const auto sums = cluster_sums(this->reducer(), named, count, named).get();
    EXPECT_TRUE(cluster_sums(this->reducer(), named, count, mdspan{field.data(), side, side}).get() ==
                std::vector(count, 0.25));
    for (int k = 0; k < count; ++k) {
        const int row = 2 * k / side;
        const int column = (2 * k % side) + (row % 2);
        ASSERT_EQ(shapes[k], (ClusterShape<2>{1, {row, column}, {row + 1, column + 1}, {1.0 * row, 1.0 * column}}));
        ASSERT_EQ(sums[k], k + 1);
    }
}

TYPED_TEST(Clusters, ALabelOutOfRangeIsAnErrorThatWritesNothing) {
    for (const int bad : {4, -1}) {
        const auto labels = this->template buffer<int>({1, 2, 3, 0, bad, 9});
        const mdspan named{labels.data(), 2, 3};
        const auto ones = this->buffer(std::vector(6, 1.0));
        Buffer<double> kept{this->backend, {7.0, 8.0, 9.0}};
        const char* const words = "the label of site 4 is not from 0 to the count of 3";
        EXPECT_TRUE(throws<InvalidArgument>(words, [&] { cluster_shapes(this->reducer(), named, 3).get(); }));
        EXPECT_TRUE(throws<InvalidArgument>(
            words, [&] { cluster_sums(this->reducer(), named, 3, mdspan{ones.data(), 2, 3}, Into{kept}).get(); }));
        EXPECT_TRUE(throws<InvalidArgument>("site 0", [&] { cluster_sums(this->reducer(), named, 0, named).get(); }));
        EXPECT_EQ(kept.to_vector(), (std::vector{7.0, 8.0, 9.0}));
        EXPECT_EQ(cluster_sums(this->reducer(), mdspan{labels.data(), 1, 4}, 3, mdspan{labels.data(), 1, 4}).get(),
                  (std::vector<std::int64_t>{1, 2, 3}));
    }
}

TYPED_TEST(Clusters, NoClustersGiveNoResultsAndBadArgumentsAreRefused) {
    const Buffer<int> labels{this->backend, 6};
    const mdspan named{labels.data(), 2, 3};
    EXPECT_TRUE(cluster_shapes(this->reducer(), named, 0).get().empty());
    EXPECT_TRUE(
        cluster_shapes_batch(this->reducer(), mdspan{labels.data(), 0, 2, 3}, std::vector<Census>{}).get().empty());
    EXPECT_EQ(cluster_sums(this->reducer(), mdspan{labels.data(), 0, 3}, 1, mdspan{labels.data(), 0, 3}).get(),
              std::vector<std::int64_t>(1));
    EXPECT_TRUE(throws<InvalidArgument>("count is -1", [&] { cluster_shapes(this->reducer(), named, -1); }));
    EXPECT_TRUE(throws<InvalidArgument>("labels is 2 x 3 and field is 3 x 2",
                                        [&] { cluster_sums(this->reducer(), named, 1, mdspan{labels.data(), 3, 2}); }));
    const auto refuses_batch = [&](const char* words, const std::vector<std::int64_t>& counts) {
        return throws<InvalidArgument>(
            words, [&] { cluster_shapes_batch(this->reducer(), mdspan{labels.data(), 2, 1, 3}, counts); });
    };
    EXPECT_TRUE(refuses_batch("there are 3 counts for 2 lattices", {0, 0, 0}));
    EXPECT_TRUE(refuses_batch("the sum of the counts is 2147483648", {1 << 30, 1 << 30}));
}

}  // namespace
