// The C calls that give many sums, against serial loops.
#include "c/fixture.hpp"

namespace {

SUMAC_C_SUITE(CMany);

using Values = std::vector<Wide>;
constexpr std::int64_t n = 500;

struct List {
    std::vector<Values> values;
    std::vector<sumac_vector> vectors;

    List(CApi& test, sumac_type type, int count, int seed) {
        for (int k = 0; k < count; ++k)
            vectors.push_back(test.put(type, values.emplace_back(whole_numbers(type, n, seed + k))));
    }
};

Values dots(const List& xs, const List& ys) {
    Values matrix;
    for (const Values& x : xs.values) {
        for (const Values& y : ys.values) {
            Wide& dot = matrix.emplace_back();
            for (std::int64_t i = 0; i < n; ++i) dot += std::conj(x[i]) * y[i];
        }
    }
    return matrix;
}

TEST_P(CMany, BlockDotsComeRowAfterRow) {
    for (const sumac_type type : scalar_types) {
        const List xs{*this, type, 3, 1};
        const List ys{*this, type, 2, 7};
        const sumac_vector* const x = xs.vectors.data();
        EXPECT_EQ(wide_results(type, sumac_block_dot(reducer, x, 3, ys.vectors.data(), 2, nullptr, &future), 6),
                  dots(xs, ys));
        EXPECT_EQ(wide_results(type, sumac_gram(reducer, x, 3, nullptr, &future), 9), dots(xs, xs));
        ok(outcome(sumac_block_dot(reducer, nullptr, 0, x, 3, nullptr, &future)));
        ok(outcome(sumac_gram(reducer, nullptr, 0, nullptr, &future)));
    }
}

TEST_P(CMany, BlockAxpyTakesAMatrixFromTheHostOrTheBackEnd) {
    for (const sumac_type type : scalar_types) {
        const List xs{*this, type, 3, 1};
        const List ys{*this, type, 2, 7};
        const Values a = whole_numbers(type, 6, 4);
        const sumac_vector resident = put(is_complex(type) ? SUMAC_COMPLEX_DOUBLE : SUMAC_DOUBLE, a);
        const std::vector<double> real = is_complex(type) ? std::vector<double>{} : fetch<double>(resident);
        ok(sumac_block_axpy(reducer, is_complex(type) ? on_host(a) : on_host(real), xs.vectors.data(), 3,
                            ys.vectors.data(), 2));
        for (int j = 0; j < 2; ++j) {
            Values y = ys.values[j];
            for (std::int64_t k = 0; k < 3 * n; ++k) y[k % n] += a[(k / n * 2) + j] * xs.values[k / n][k % n];
            EXPECT_EQ(fetch_wide(ys.vectors[j]), y);
        }
        ok(sumac_block_axpy_resident(reducer, sumac_negated(sumac_resident(resident)), xs.vectors.data(), 3,
                                     ys.vectors.data(), 2));
        for (int j = 0; j < 2; ++j) EXPECT_EQ(fetch_wide(ys.vectors[j]), ys.values[j]);
    }
}

TEST_P(CMany, ABlockDotCanStayOnTheBackEnd) {
    const List xs{*this, SUMAC_COMPLEX_FLOAT, 2, 1};
    const sumac_vector matrix = put(Values(4));
    const sumac_call_options options{0, 0, matrix.data, 4 * sizeof(Wide), 0, {}};
    ok(sumac_gram(reducer, xs.vectors.data(), 2, &options, nullptr));
    EXPECT_EQ(fetch<Wide>(matrix), dots(xs, xs));
}

TEST_P(CMany, BadListsAreRefused) {
    const sumac_vector x = put<double>({1, 2});
    const sumac_vector y = put<double>({3, 4});
    const sumac_vector mixed[] = {x, put<float>({1, 2})};
    const sumac_vector number = put<double>({1});
    EXPECT_TRUE(refused("xs is a null pointer", sumac_gram(reducer, nullptr, 2, nullptr, &future)));
    EXPECT_TRUE(refused("x_count is -1", sumac_gram(reducer, &x, -1, nullptr, &future)));
    EXPECT_TRUE(refused("y_count is 4097", sumac_block_dot(reducer, &x, 1, &y, 4097, nullptr, &future)));
    EXPECT_TRUE(refused("ys[1] is SUMAC_FLOAT; it must be SUMAC_DOUBLE",
                        sumac_block_dot(reducer, &x, 1, mixed, 2, nullptr, &future)));
    EXPECT_TRUE(refused("a has 2 elements, for 1 xs and 1 ys",
                        sumac_block_axpy(reducer, on_host<double>({1, 2}), &x, 1, &y, 1)));
    EXPECT_TRUE(refused("a is SUMAC_COMPLEX_DOUBLE", sumac_block_axpy(reducer, on_host<Wide>({1}), &x, 1, &y, 1)));
    EXPECT_TRUE(refused("a is a null pointer", sumac_block_axpy(reducer, {nullptr, 1, SUMAC_DOUBLE}, &x, 1, &y, 1)));
    EXPECT_TRUE(
        refused("a must be a resident matrix", sumac_block_axpy_resident(reducer, sumac_real(1), &x, 1, &y, 1)));
    EXPECT_TRUE(refused("no denominator",
                        sumac_block_axpy_resident(reducer, sumac_resident_quotient(number, number), &x, 1, &y, 1)));
    EXPECT_EQ(fetch<double>(y), (std::vector<double>{3, 4}));
}

TEST_P(CMany, SliceSumsMatchALoop) {
    for (const sumac_type type : scalar_types) {
        const Values values = whole_numbers(type, 720, 1);
        const sumac_grid field = grid_of(put(type, values), {2, 3, 5, 2, 3, 4});
        Values expected(20);
        for (int i = 0; i < 720; ++i) expected[(i / 24 % 5 * 4) + (i % 4)] += values[i];
        EXPECT_EQ(wide_results(type, sumac_slice_sums(reducer, &field, 2, nullptr, &future), 20), expected);
    }
}

TEST_P(CMany, SumsOverAxesTakeStridesInBytesAMaskAndATypeOfResult) {
    auto* const values = static_cast<float*>(put<float>({1, 2, 3, 4, 5, 6}).data);
    constexpr std::int64_t extents[] = {2, 3};
    constexpr std::int64_t mirrored[] = {12, -4};
    constexpr std::int64_t repeated[] = {0, 2};
    constexpr std::int32_t axes[] = {1, 0};
    const sumac_array x{values + 2, SUMAC_FLOAT, 2, extents, mirrored};
    const sumac_array mask{put<std::int16_t>({256, 0, -1}).data, SUMAC_INT16, 2, extents, repeated};
    const sumac_over rows{.axes = axes, .count = 1, .mask = nullptr, .result = 0};
    const sumac_over columns{.axes = axes + 1, .count = 1, .mask = nullptr, .result = 0};
    const sumac_over masked{.axes = axes, .count = 2, .mask = &mask, .result = SUMAC_FLOAT};
    EXPECT_EQ(wide_results(SUMAC_DOUBLE, sumac_sum_over(reducer, &x, &columns, nullptr, &future), 3),
              (Values{9, 7, 5}));
    EXPECT_EQ(wide_results(SUMAC_DOUBLE, sumac_dot_over(reducer, &x, &x, &rows, nullptr, &future), 2),
              (Values{14, 77}));
    EXPECT_EQ(result<float>(sumac_mean_over(reducer, &x, &masked, nullptr, &future)), 3.5F);
    EXPECT_EQ(result<std::int64_t>(
                  sumac_sum_over(reducer, &mask, std::array{sumac_over{axes, 2, nullptr, 0}}.data(), nullptr, &future)),
              510);

    const sumac_vector kept = put<float>({0, 0});
    sumac_call_options options{};
    options.into = static_cast<float*>(kept.data) + 1;
    options.into_bytes = sizeof(float);
    EXPECT_EQ(outcome(sumac_sum_over(reducer, &x, &masked, &options, &future)), SUMAC_SUCCESS);
    EXPECT_EQ(fetch<float>(kept), (std::vector<float>{0, 14}));
}

TEST_P(CMany, BadArraysAreRefused) {
    constexpr std::int64_t two[] = {2};
    constexpr std::int64_t eight[] = {8};
    const sumac_array x{put<double>({1, 2}).data, SUMAC_DOUBLE, 1, two, eight};
    const sumac_array integers{x.data, SUMAC_INT64, 1, two, eight};
    const auto sum = [&](sumac_array array, sumac_over over = {}) {
        return sumac_sum_over(reducer, &array, &over, nullptr, &future);
    };
    constexpr sumac_over none{};
    EXPECT_TRUE(
        refused("sumac_sum_over: x is a null pointer", sumac_sum_over(reducer, nullptr, &none, nullptr, &future)));
    EXPECT_TRUE(refused("over is a null pointer", sumac_mean_over(reducer, &x, nullptr, nullptr, &future)));
    EXPECT_TRUE(refused("x has 65 axes", sum({x.data, SUMAC_DOUBLE, 65, two, eight})));
    EXPECT_TRUE(refused("strides is a null pointer", sum({x.data, SUMAC_DOUBLE, 1, two, nullptr})));
    EXPECT_TRUE(refused("a stride of 2 bytes, which is no multiple of 8", sum({x.data, SUMAC_DOUBLE, 1, two, two})));
    EXPECT_TRUE(refused("axes is a null pointer", sum(x, {nullptr, 1, nullptr, 0})));
    EXPECT_TRUE(refused("count is -1", sum(x, {nullptr, -1, nullptr, 0})));
    EXPECT_TRUE(refused("the mask is SUMAC_DOUBLE; it must be an integer", sum(x, {nullptr, 0, &x, 0})));
    EXPECT_TRUE(refused("the results is SUMAC_INT64; it must be real", sum(x, {nullptr, 0, nullptr, SUMAC_INT64})));
    EXPECT_TRUE(refused("y is SUMAC_INT64; it must be floating-point",
                        sumac_dot_over(reducer, &x, &integers, &none, nullptr, &future)));
}

TEST_P(CMany, SegmentedAndKeyedSumsMatchALoop) {
    for (const sumac_type type : scalar_types) {
        const Values values = whole_numbers(type, n, 1);
        const sumac_vector x = put(type, values);
        std::vector<std::uint32_t> keys;
        Values by_segment(3);
        Values by_key(8);
        for (int i = 0; i < n; ++i) {
            by_segment[i < 100 ? 0 : 2] += values[i];
            by_key[keys.emplace_back(i % 7)] += values[i];
        }
        const sumac_vector offsets = put<std::int64_t>({0, 100, 100, n});
        EXPECT_EQ(wide_results(type, sumac_segmented_sums(reducer, x, offsets, nullptr, &future), 3), by_segment);
        EXPECT_EQ(wide_results(type, sumac_keyed_sums(reducer, x, put(keys), 8, nullptr, &future), 8), by_key);
    }
}

TEST_P(CMany, ABadKeyFailsUnderTheNameOfItsCall) {
    const sumac_vector x = put<double>({1, 2});
    EXPECT_TRUE(refused("sumac_keyed_sums: ",
                        outcome(sumac_keyed_sums(reducer, x, put<std::int32_t>({0, -1}), 2, nullptr, &future))));
    EXPECT_TRUE(refused("keys is SUMAC_DOUBLE; it must be an integer of 32 or 64",
                        sumac_keyed_sums(reducer, x, x, 2, nullptr, &future)));
}

TEST_P(CMany, ImageSumsSkipThePadding) {
    sumac_grid image =
        grid_of(put<std::uint32_t>({0xff03'0201, 0x0009'0909, 77, 0x0100'00ff, 0x8000'0005, 77}), {2, 2});
    image.strides[0] = 3;
    const auto sums = result<sumac_image_sums_result>(sumac_image_sums(reducer, &image, nullptr, &future));
    EXPECT_EQ(sums.word_sum, 0xff03'0201ULL + 0x0009'0909 + 0x0100'00ff + 0x8000'0005);
    EXPECT_EQ(sums.solid_pixels, 3);
    EXPECT_EQ(sums.solid_grey_sum, 2 + 85 + 1);
}

TEST_P(CMany, BadGridsAreRefused) {
    void* const data = put(std::vector<double>(12)).data;
    const auto slices = [&](sumac_grid field, int axis = 0) {
        return sumac_slice_sums(reducer, &field, axis, nullptr, &future);
    };
    constexpr std::int64_t huge = std::int64_t{1} << 40;
    EXPECT_TRUE(refused("field is a null pointer", sumac_slice_sums(reducer, nullptr, 0, nullptr, &future)));
    EXPECT_TRUE(refused("field is a null pointer", slices({nullptr, SUMAC_DOUBLE, 2, {3, 2}, {}})));
    EXPECT_TRUE(refused("field has 9 axes; it must have from 1 to 8", slices({data, SUMAC_DOUBLE, 9, {}, {}})));
    EXPECT_TRUE(refused("field has 0 axes", slices({})));
    EXPECT_TRUE(refused("the negative extent -3", slices({data, SUMAC_DOUBLE, 3, {2, -3, 2}, {}})));
    EXPECT_TRUE(refused("more than 2^53", slices({data, SUMAC_DOUBLE, 4, {2, huge, huge, 2}, {}})));
    EXPECT_TRUE(refused("axis is 1", slices({data, SUMAC_DOUBLE, 2, {3, 2}, {}}, 1)));
    EXPECT_TRUE(refused("field is SUMAC_INT64", slices({data, SUMAC_INT64, 2, {3, 2}, {}})));
    EXPECT_TRUE(refused("image is a null pointer", sumac_image_sums(reducer, nullptr, nullptr, &future)));
}

}  // namespace
