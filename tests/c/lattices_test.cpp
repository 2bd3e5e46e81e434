// The C calls for stencils, labeling and clusters, against serial loops and a flood fill.
#include <algorithm>
#include <cmath>
#include <random>

#include "c/fixture.hpp"
#include "reference/flood_fill.hpp"

namespace {

SUMAC_C_SUITE(CLattices);

using Values = std::vector<Wide>;
using Labels = std::vector<std::int32_t>;

constexpr int height = 7;
constexpr int width = 9;
constexpr int pitch = 11;

/// At a site of a padded grid whose rows wrap, and which is zero past its first and last columns.
double stencil_at(const Values& in, int row, int column) {
    constexpr double weights[] = {5, -2, 3};
    double sum = 0;
    for (const int down : {-1, 0, 1}) {
        for (const int right : {-1, 0, 1}) {
            if (column + right < 0 || column + right == width) continue;
            sum += weights[std::abs(down) + std::abs(right)] *
                   in[((row + down + height) % height * pitch) + column + right].real();
        }
    }
    return sum;
}

TEST_P(CLattices, NinePointMatchesALoop) {
    const sumac_nine_point_stencil stencil{5, -2, 3, {SUMAC_BOUNDARY_PERIODIC, SUMAC_BOUNDARY_ZERO}, {}};
    const Values values = whole_numbers(SUMAC_DOUBLE, std::int64_t{height} * pitch, 1);
    Values expected;
    sumac_nine_point_sums_result sums{};
    for (int site = 0; site < height * width; ++site) {
        const double old = values[(site / width * pitch) + (site % width)].real();
        const double value = expected.emplace_back(stencil_at(values, site / width, site % width)).real();
        sums = {sums.norm_squared + (value * value), sums.dot + (old * value),
                std::max(sums.largest_change, std::abs(value - old))};
    }
    for (const sumac_type type : {SUMAC_FLOAT, SUMAC_DOUBLE}) {
        sumac_grid in = grid_of(put(type, values), {height, width});
        in.strides[0] = pitch;
        const sumac_vector swept = put(type, Values(expected.size()));
        const sumac_vector summed = put(type, Values(expected.size()));
        sumac_grid out = grid_of(swept, {height, width});
        ok(sumac_nine_point(reducer, &stencil, &in, &out));
        out.data = summed.data;
        const auto found =
            result<sumac_nine_point_sums_result>(sumac_nine_point_sums(reducer, &stencil, &in, &out, nullptr, &future));
        EXPECT_EQ(fetch_wide(swept), expected);
        EXPECT_EQ(fetch_wide(summed), expected);
        EXPECT_EQ(found.norm_squared, sums.norm_squared);
        EXPECT_EQ(found.dot, sums.dot);
        EXPECT_EQ(found.largest_change, sums.largest_change);
    }
}

TEST_P(CLattices, BadStencilsAreRefused) {
    const sumac_grid in = grid_of(put(std::vector<double>(9, 1)), {3, 3});
    const sumac_vector written = put(std::vector<double>(9));
    const sumac_grid out = grid_of(written, {3, 3});
    const sumac_grid floats = grid_of({written.data, 9, SUMAC_FLOAT}, {3, 3});
    const sumac_grid cube = grid_of(written, {1, 3, 3});
    sumac_nine_point_stencil stencil{1, 1, 1, {}, {}};
    EXPECT_TRUE(refused("stencil is a null", sumac_nine_point(reducer, nullptr, &in, &out)));
    EXPECT_TRUE(refused("in is a null", sumac_nine_point(reducer, &stencil, nullptr, &out)));
    EXPECT_TRUE(refused("out is a null", sumac_nine_point_sums(reducer, &stencil, &in, nullptr, nullptr, &future)));
    EXPECT_TRUE(
        refused("out is SUMAC_FLOAT; it must be SUMAC_DOUBLE", sumac_nine_point(reducer, &stencil, &in, &floats)));
    EXPECT_TRUE(refused("out has 3 axes; it must have 2", sumac_nine_point(reducer, &stencil, &in, &cube)));
    EXPECT_TRUE(refused("out overlaps in", sumac_nine_point(reducer, &stencil, &out, &out)));
    stencil.boundaries[1] = 257;
    EXPECT_TRUE(refused("boundaries[1] is 257", sumac_nine_point(reducer, &stencil, &in, &out)));
    stencil.reserved[3] = 1;
    EXPECT_TRUE(refused("reserved members", sumac_nine_point(reducer, &stencil, &in, &out)));
    EXPECT_EQ(fetch<double>(written), std::vector<double>(9));
}

std::vector<std::int16_t> random_sites(std::int64_t count) {
    std::mt19937 engine{1};
    std::vector<std::int16_t> sites(count);
    for (std::int16_t& site : sites) site = static_cast<std::int16_t>(engine() % 2 == 0 ? 0 : engine() % 8);
    return sites;
}

void expect_same(const sumac_census& found, const sumac::Census& expected) {
    EXPECT_EQ(found.count, expected.count);
    EXPECT_EQ(found.set_sites, expected.set_sites);
    EXPECT_EQ(found.largest, expected.largest);
    EXPECT_EQ(found.sum_size_squared, expected.sum_size_squared);
    const auto in_c = [](sumac::Answer answer) {
        if (answer == sumac::Answer::not_asked) return SUMAC_ANSWER_NOT_ASKED;
        return answer == sumac::Answer::yes ? SUMAC_ANSWER_YES : SUMAC_ANSWER_NO;
    };
    EXPECT_TRUE(std::ranges::equal(found.spans, expected.spans, {}, {}, in_c));
    EXPECT_TRUE(std::ranges::equal(found.wraps, expected.wraps, {}, {}, in_c));
}

TEST_P(CLattices, LabelsMatchAFloodFillUnderEachRule) {
    const std::uint8_t hexagonal[] = {7, 1, 0, 1, 0, 1, 0, 1, 1};
    const std::pair<sumac_label_options, reference::Rules> cases[] = {
        {{0, 0, 0, {}, 1, 1, hexagonal, {}},
         {{9, 40}, sumac::Join::nonzero, false, {}, std::vector<bool>(hexagonal, std::end(hexagonal))}},
        {{SUMAC_JOIN_NONZERO, SUMAC_CONNECTIVITY_FULL, 0, {1, 0}, 1, 1, nullptr, {}},
         {{9, 40}, sumac::Join::nonzero, true, {true, false}}},
        {{SUMAC_JOIN_SAME_VALUE, 0, 0, {0, 0, 1}, 1, 1, nullptr, {}},
         {{4, 5, 6}, sumac::Join::same_value, false, {false, false, true}}},
        {{SUMAC_JOIN_BONDS, 0, 0, {0, 1, 0, 1}, 1, 1, nullptr, {}},
         {{3, 4, 2, 5}, sumac::Join::bonds, false, {false, true, false, true}}}};
    for (const auto& [how, rules] : cases) {
        const auto values = random_sites(rules.sites());
        const reference::FloodFill expected{rules, values.data()};
        const sumac_vector numbers = put(Labels(values.size()));
        const sumac_grid sites = grid_of(put(values), rules.extents);
        const sumac_grid labels = grid_of(numbers, rules.extents);
        expect_same(result<sumac_census>(sumac_label(reducer, &sites, &labels, &how, nullptr, &future)),
                    expected.census);
        EXPECT_EQ(fetch<std::int32_t>(numbers), expected.labels);
    }
}

TEST_P(CLattices, ABatchIsLabeledAndMeasuredLatticeByLattice) {
    const sumac_grid sites = grid_of(put<std::uint8_t>({1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1}), {2, 2, 3});
    const sumac_vector numbers = put(Labels(12));
    const sumac_grid labels = grid_of(numbers, {2, 2, 3});
    const auto censuses =
        results<sumac_census>(sumac_label_batch(reducer, &sites, &labels, nullptr, nullptr, &future), 2);
    EXPECT_EQ(fetch<std::int32_t>(numbers), (Labels{1, 0, 2, 1, 0, 0, 0, 0, 0, 0, 1, 1}));
    cuda::std::array<sumac::Answer, 4> not_asked{};
    not_asked.fill(sumac::Answer::not_asked);
    expect_same(censuses[0], {2, 3, -1, -1, not_asked, not_asked});
    expect_same(censuses[1], {1, 2, -1, -1, not_asked, not_asked});

    const std::int64_t counts[] = {2, 1};
    const auto shapes =
        results<sumac_cluster_shape_2d>(sumac_cluster_shapes_batch(reducer, &labels, counts, nullptr, &future), 3);
    EXPECT_EQ((std::vector{shapes[0].size, shapes[1].size, shapes[2].size}), (std::vector<std::int64_t>{2, 1, 2}));
    const sumac_grid field = grid_of(put<float>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}), {2, 2, 3});
    EXPECT_EQ(results<double>(sumac_cluster_sums_batch(reducer, &labels, counts, &field, nullptr, &future), 3),
              (std::vector<double>{5, 3, 23}));
}

/// The cluster is the last two sites of a lattice whose extents are 3, 4, and so on.
template <class Shape>
void expect_shape_of_last_two(CApi& test, const std::vector<std::int64_t>& extents) {
    Labels numbers(reference::Rules{extents}.sites());
    std::fill_n(numbers.rbegin(), 2, 1);
    const sumac_grid labels = grid_of(test.put(numbers), extents);
    const auto shape = test.result<Shape>(sumac_cluster_shapes(test.reducer, &labels, 1, nullptr, &test.future));
    EXPECT_EQ(shape.size, 2);
    for (std::size_t k = 0; k < extents.size(); ++k) {
        const int length = k + 1 == extents.size() ? 2 : 1;
        EXPECT_EQ(shape.begin[k], extents[k] - length);
        EXPECT_EQ(shape.end[k], extents[k]);
        EXPECT_EQ(shape.centroid[k], extents[k] - ((length + 1) / 2.0));
    }
    const sumac_call_options options{0, 0, test.put(std::vector<std::uint8_t>(sizeof shape)).data, sizeof shape, 0, {}};
    ok(test.outcome(sumac_cluster_shapes(test.reducer, &labels, 1, &options, &test.future)));
}

TEST_P(CLattices, ShapesHaveTheAxesOfTheirLattice) {
    expect_shape_of_last_two<sumac_cluster_shape_1d>(*this, {3});
    expect_shape_of_last_two<sumac_cluster_shape_2d>(*this, {3, 4});
    expect_shape_of_last_two<sumac_cluster_shape_3d>(*this, {3, 4, 5});
    expect_shape_of_last_two<sumac_cluster_shape_4d>(*this, {3, 4, 5, 6});
}

TEST_P(CLattices, ShapesAndCentroidsFollowAPeriodicAxis) {
    const sumac_vector numbers = put(Labels{1, 0, 0, 0, 1, 1, 0, 0, 0, 1});
    const sumac_vector values = put<std::uint8_t>({1, 9, 9, 9, 1, 0, 9, 9, 9, 2});
    const std::int32_t periodic[] = {0, 1};
    const std::int64_t count = 1;
    for (const bool is_batch : {false, true}) {
        const auto extents = is_batch ? std::vector<std::int64_t>{1, 2, 5} : std::vector<std::int64_t>{2, 5};
        const sumac_grid labels = grid_of(numbers, extents);
        const sumac_grid weights = grid_of(values, extents);
        const auto shape = result<sumac_cluster_shape_2d>(
            is_batch ? sumac_cluster_shapes_periodic_batch(reducer, &labels, &count, periodic, nullptr, &future)
                     : sumac_cluster_shapes_periodic(reducer, &labels, count, periodic, nullptr, &future));
        EXPECT_EQ((std::vector{shape.begin[0], shape.end[0], shape.begin[1], shape.end[1]}), (std::vector{0, 2, 4, 6}));
        const auto centroid = [&](const std::int32_t* flags) {
            return results<double>(
                is_batch ? sumac_cluster_centroids_batch(reducer, &labels, &count, &weights, flags, nullptr, &future)
                         : sumac_cluster_centroids(reducer, &labels, count, &weights, flags, nullptr, &future),
                2);
        };
        EXPECT_EQ(centroid(periodic), (std::vector{0.5, 4.25}));
        EXPECT_EQ(centroid(nullptr), (std::vector{0.5, 3.0}));
    }
}

TEST_P(CLattices, ClusterSumsTakeAFieldOfAnyType) {
    const sumac_grid labels = grid_of(put<std::uint32_t>({2, 0, 1, 2}), {2, 2});
    const auto start = [&](sumac_vector values) {
        const sumac_grid field = grid_of(values, {2, 2});
        return sumac_cluster_sums(reducer, &labels, 2, &field, nullptr, &future);
    };
    for (const sumac_type type : scalar_types) {
        const Values values = whole_numbers(type, 4, 3);
        EXPECT_EQ(wide_results(type, start(put(type, values)), 2), (Values{values[2], values[0] + values[3]}));
    }
    using Sums = std::vector<std::int64_t>;
    EXPECT_EQ(results<std::int64_t>(start(put<std::int8_t>({-100, 1, -1, -100})), 2), (Sums{-1, -200}));
    EXPECT_EQ(results<std::int64_t>(start(put<std::uint16_t>({65'535, 1, 2, 1})), 2), (Sums{2, 65'536}));
}

TEST_P(CLattices, BadLabelingIsRefused) {
    const sumac_vector numbers = put(Labels{0, 3, 0, 0});
    const sumac_grid sites = grid_of(put<std::int8_t>({1, 1, 1, 1}), {2, 2});
    const sumac_grid labels = grid_of(numbers, {2, 2});
    const sumac_grid batch = grid_of(numbers, {1, 2, 2});
    const sumac_grid reals = grid_of(put<float>({1, 1, 1, 1}), {2, 2});
    const auto label = [&](const sumac_grid* from, const sumac_grid* to, sumac_label_options how = {}) {
        return sumac_label(reducer, from, to, &how, nullptr, &future);
    };
    EXPECT_TRUE(refused("sites is a null", label(nullptr, &labels)));
    EXPECT_TRUE(refused("labels is a null", label(&sites, nullptr)));
    EXPECT_TRUE(refused("sites is SUMAC_FLOAT; it must be an integer", label(&reals, &labels)));
    EXPECT_TRUE(refused("labels is SUMAC_INT8; it must be an integer of 32 bits", label(&labels, &sites)));
    EXPECT_TRUE(refused("sites is 2 x 2 and labels is 1 x 2 x 2", label(&sites, &batch)));
    EXPECT_TRUE(refused("join is 256", label(&sites, &labels, {256, 0, 0, {}, 0, 0, nullptr, {}})));
    EXPECT_TRUE(refused("connectivity is 8", label(&sites, &labels, {0, 8, 0, {}, 0, 0, nullptr, {}})));
    EXPECT_TRUE(refused("numbering is -1", label(&sites, &labels, {0, 0, -1, {}, 0, 0, nullptr, {}})));
    const sumac_grid line = grid_of(numbers, {4});
    EXPECT_TRUE(refused("from 2 to 5", sumac_label_batch(reducer, &line, &line, nullptr, nullptr, &future)));
    EXPECT_TRUE(refused("counts is a null", sumac_cluster_shapes_batch(reducer, &batch, nullptr, nullptr, &future)));
    EXPECT_TRUE(refused("field is a null", sumac_cluster_sums(reducer, &labels, 3, nullptr, nullptr, &future)));
    EXPECT_TRUE(refused("sumac_cluster_shapes: the label of site 1",
                        outcome(sumac_cluster_shapes(reducer, &labels, 2, nullptr, &future))));
    EXPECT_EQ(fetch<std::int32_t>(numbers), (Labels{0, 3, 0, 0}));
}

}  // namespace
