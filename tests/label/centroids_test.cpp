// Shapes across periodic edges and weighted centroids, on any labels, against serial loops.
#include <set>

#include <sumac/clusters.hpp>

#include "label/trial.hpp"
#include "reference/true_sum.hpp"

namespace {

using namespace sumac;
using cuda::std::mdspan;

SUMAC_SUITE(Centroids, BothBackends);

TYPED_TEST(Centroids, AClusterAcrossAPeriodicEdgeHasAShortBox) {
    std::vector<int> row(100);
    for (const int column : {98, 99, 0, 1}) row[column] = 1;
    for (const int column : {97, 2, 3}) row[column] = 2;
    const auto labels = this->buffer(row);
    const mdspan line{labels.data(), 100};
    const auto shapes = cluster_shapes(this->reducer(), line, 3, {.periodic = true}).get();
    EXPECT_EQ(shapes[0], (ClusterShape<1>{4, {98}, {102}, {99.5}}));
    EXPECT_EQ(shapes[1], (ClusterShape<1>{3, {97}, {104}, {2.0 / 3}}));
    EXPECT_EQ(shapes[2].end[0], 0);
    EXPECT_EQ(cluster_shapes(this->reducer(), line, 2).get()[0], (ClusterShape<1>{4, {0}, {100}, {49.5}}));

    const auto whole =
        cluster_shapes(this->reducer(), mdspan{labels.data(), 1, 2}, 1, {.periodic = {false, true}}).get()[0];
    EXPECT_EQ((std::array{whole.begin[1], whole.end[1]}), (std::array{0, 2}));
    EXPECT_EQ(whole.centroid[0], 0);
    EXPECT_EQ(bits(whole.centroid[1]), bits(not_a_number));
}

/// The shortest arc that holds `coordinates`, by trying each as its begin.
std::pair<std::int64_t, std::int64_t> arc_of(const std::set<std::int64_t>& coordinates, std::int64_t extent,
                                             bool periodic) {
    std::pair best{*coordinates.begin(), *coordinates.rbegin() + 1};
    for (auto before = coordinates.begin(); periodic && std::next(before) != coordinates.end(); ++before) {
        const std::pair other{*std::next(before), *before + extent + 1};
        if (other.second - other.first < best.second - best.first) best = other;
    }
    return best;
}

/// Two padded lattices, whose labels from 1 to `count` are scattered with the given density.
template <std::size_t Rank, class Weight, class B>
void check_scattered(Reducer<B>& reducer, const reference::Rules& rules, std::int64_t count, double density,
                     int binades) {
    SCOPED_TRACE(testing::Message() << testing::PrintToString(rules.extents) << " with " << count);
    std::vector<int> numbers(2 * rules.sites());
    std::vector<Weight> values(numbers.size());
    std::vector<std::vector<std::int64_t>> members(2 * count);
    for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
        numbers[i] = is_drawn(i, density) ? 1 + static_cast<int>(program::splitmix64(~i) % count) : 0;
        values[i] =
            static_cast<Weight>(std::ldexp(100 * std::abs(program::uniform(3, i)), -static_cast<int>(i * 7 % binades)));
        if (numbers[i] != 0) members[(i / rules.sites() * count) + numbers[i] - 1].push_back(i);
    }
    Padded<int, Rank> labels{reducer.backend(), 2, rules, 1, numbers};
    Padded<Weight, Rank> weights{reducer.backend(), 2, rules, 2, values};
    ShapeOptions<Rank> how;
    std::copy_n(rules.periodic.begin(), Rank, how.periodic.along.begin());
    const std::vector counts{count, count};
    const auto shapes = cluster_shapes_batch(reducer, labels.batch(), counts, how).get();
    const auto centroids = cluster_centroids_batch(reducer, labels.batch(), counts, weights.batch(), how).get();
    EXPECT_EQ(bits(cluster_centroids(reducer, labels.first(), count, weights.first(), how).get()[0][0]),
              bits(centroids[0][0]));

    for (std::size_t c = 0; c < members.size() * Rank && !testing::Test::HasFailure(); ++c) {
        const auto [cluster, k] = std::pair{c / Rank, c % Rank};
        const std::vector<std::int64_t>& sites = members[cluster];
        ASSERT_EQ(shapes[cluster].size, std::ssize(sites));
        std::set<std::int64_t> coordinates;
        for (const std::int64_t site : sites) coordinates.insert(rules.coordinates(site)[k]);
        const std::int64_t extent = rules.extents[k];
        const auto [begin, end] = sites.empty() ? std::pair{0L, 0L} : arc_of(coordinates, extent, rules.periodic[k]);
        std::int64_t sum = 0;
        TrueSum moment;
        TrueSum mass;
        for (const std::int64_t site : sites) {
            const std::int64_t x = begin + ((rules.coordinates(site)[k] - begin + extent) % extent);
            sum += x;
            moment.add_product(values[site], x);
            mass.add(values[site]);
        }
        const auto as_reported = [&, length = end - begin](double x) {
            return std::isnan(x) || (rules.periodic[k] && length == extent) ? not_a_number : x;
        };
        const double size = std::ssize(sites);
        const double weighted = moment.nearest() / mass.nearest();
        EXPECT_EQ((std::pair<std::int64_t, std::int64_t>{shapes[cluster].begin[k], shapes[cluster].end[k]}),
                  std::pair(begin, end));
        EXPECT_EQ(bits(shapes[cluster].centroid[k]), bits(as_reported(std::fmod(sum, size * extent) / size)));
        EXPECT_EQ(bits(centroids[cluster][k]),
                  bits(as_reported(rules.periodic[k] ? std::fmod(weighted, extent) : weighted)));
    }
}

TYPED_TEST(Centroids, ScatteredLabelsMatchASerialLoop) {
    auto& reducer = this->reducer();
    check_scattered<1, double>(reducer, {{3001}, {}, false, {true}}, 150, 0.6, 300);
    check_scattered<2, float>(reducer, {{40, 37}, {}, false, {true, true}}, 70, 0.4, 20);
    check_scattered<2, double>(reducer, {{3, 2000}, {}, false, {false, true}}, 3, 1, 900);
    check_scattered<3, std::uint8_t>(reducer, {{11, 13, 1}, {}, false, {true, false, true}}, 9, 0.3, 1);
    check_scattered<4, std::int64_t>(reducer, {{6, 7, 8, 9}, {}, false, {false, true, false, true}}, 400, 0.7, 3);
}

TYPED_TEST(Centroids, LongIntegersAreExactAndAnOverflowIsNaN) {
    const auto labels = this->template buffer<int>({1, 1});
    const auto centroid = [&](const auto& weights) {
        return cluster_centroids(this->reducer(), mdspan{labels.data(), 2}, 1, mdspan{weights.data(), 2}).get()[0][0];
    };
    EXPECT_EQ(centroid(this->template buffer<std::int64_t>({(1L << 53) + 1, -(1L << 53)})), -0x1p53);
    EXPECT_EQ(centroid(this->template buffer<std::uint64_t>({UINT64_MAX, UINT64_MAX})), 0.5);
    EXPECT_EQ(bits(centroid(this->buffer({1e308, 1e308}))), bits(not_a_number));
}

TYPED_TEST(Centroids, WeightsThatCancelLeaveWhatIsLeft) {
    // Each of two interleaved clusters is too long for a list, and its brackets are too wide to round.
    constexpr int width = 4000;
    std::vector<int> numbers;
    std::vector<double> values;
    for (int i = 0; i < 2 * width; ++i) {
        numbers.push_back(1 + (i % 2));
        values.push_back(std::ldexp(program::uniform(1, i % width), i % width % 500) * (i < width ? 1 : -1));
    }
    values[10] = values[width + 10] = 0.5;
    values[11] = 0;
    values[width + 11] = 3;
    const auto labels = this->buffer(numbers);
    const auto weights = this->buffer(values);
    const auto found =
        cluster_centroids(this->reducer(), mdspan{labels.data(), 2, width}, 2, mdspan{weights.data(), 2, width}).get();
    EXPECT_EQ((std::array{found[0][1], found[1][1]}), (std::array{10.0, 11.0}));
}

}  // namespace
