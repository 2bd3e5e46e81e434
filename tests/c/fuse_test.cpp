// Fusions, batches and formulas through the C API.
#include "c/fixture.hpp"

namespace {

using Doubles = std::vector<double>;

SUMAC_C_SUITE(CFuse);

sumac_step number(sumac_coefficient value, std::int64_t stride = 0) {
    return {SUMAC_NUMBER, value, stride};
}

sumac_step step(sumac_operator operation) {
    return {operation, {}, 0};
}

TEST_P(CFuse, UpdatesAndSumsTakeAnyMixOfTypes) {
    // 0.5 and -3, as binary16.
    sumac_vector half = put(std::vector<std::uint16_t>{0x3800, 0xc200});
    half.type = SUMAC_HALF;
    const sumac_vector z = put(std::vector<std::complex<float>>{{1, 2}, {3, 4}});
    const sumac_vector x = put(Doubles{9, 9});
    const sumac_symbol symbols[] = {sumac_symbol_of(half), sumac_symbol_of(z), sumac_symbol_of(x)};
    const sumac_assignment updates[] = {{1, 2, {{sumac_real(1), 1}, {sumac_complex(0, 2), 0}}},
                                        {2, 0, {{sumac_real(4), 0}}}};
    const sumac_summation sums[] = {{SUMAC_DOT_OF, 1, 2}, {SUMAC_SUM_OF, 0, -1}};
    sumac_fusion fusion{symbols, 3, updates, 2, sums, 2};
    const sumac_vector kept = put(std::vector<Wide>(2));
    const sumac_call_options both{SUMAC_ACCURACY_EXACT, 0, kept.data, 32, 1, {}};
    const std::vector<Wide> right{{16, -4}, -2.5};
    EXPECT_EQ(results<Wide>(sumac_fuse(reducer, &fusion, &both, &future), 2), right);
    EXPECT_EQ(fetch<Wide>(kept), right);
    fusion.sum_count = 0;
    ok(sumac_fuse(reducer, &fusion, nullptr, nullptr));
    EXPECT_EQ(fetch_wide(z), (std::vector<Wide>{{1, 4}, {3, -8}}));
    EXPECT_EQ(result(sumac_dot(reducer, half, x, nullptr, &future)), -10);
}

TEST_P(CFuse, EachMemberHasItsOwnCoefficientsAndResults) {
    const sumac_vector separate[] = {put(Doubles{1, 2}), put(Doubles{3, 4})};
    const sumac_vector mixed = put(Doubles(4));
    const sumac_vector columns = put(Doubles{10, 20, 30, 40});
    const sumac_symbol symbols[] = {sumac_batch_of(separate, 2),
                                    sumac_interleaved(mixed, 2),
                                    {sumac_vector_of(columns.data, 2, SUMAC_DOUBLE), 2, 0, 0, nullptr}};
    const sumac_vector squares = put(Doubles{4, 0, 9});
    const Doubles shifts{1, 2};
    const sumac_step steps[] = {number(sumac_resident(sumac_vector_of(squares.data, 2, SUMAC_DOUBLE)), 2),
                                step(SUMAC_SQRT),
                                {SUMAC_PER_MEMBER, sumac_resident(on_host(shifts)), 0},
                                step(SUMAC_ADD)};
    const sumac_assignment update{1, 2, {{sumac_real(1), 2}, {sumac_negated(sumac_formula(steps, 4)), 0}}};
    const sumac_summation sum{SUMAC_SUM_OF, 1, 0};
    const sumac_fusion fusion{symbols, 3, &update, 1, &sum, 1};
    EXPECT_EQ(results<double>(sumac_fuse(reducer, &fusion, nullptr, &future), 2), (Doubles{21, 35}));
    EXPECT_EQ(fetch<double>(mixed), (Doubles{7, 15, 14, 20}));
}

TEST_P(CFuse, TheNormsAndExtremesTakeBatches) {
    const sumac_symbol x = sumac_interleaved(put(Doubles{3, -12, -4, 5}), 2);
    const sumac_symbol y = sumac_symbol_of(put(std::vector<float>{2, 0}));
    const auto two = [&](sumac_status status) { return results<double>(status, 2); };
    EXPECT_EQ(two(sumac_batch_norm(reducer, x, nullptr, &future)), (Doubles{5, 13}));
    EXPECT_EQ(two(sumac_batch_norm1(reducer, x, nullptr, &future)), (Doubles{7, 17}));
    EXPECT_EQ(two(sumac_batch_weighted_norm_squared(reducer, x, y, nullptr, &future)), (Doubles{36, 576}));
    EXPECT_EQ(two(sumac_batch_weighted_norm_squared_masked(reducer, x, x, y, nullptr, &future)), (Doubles{81, 20'736}));
    EXPECT_EQ(two(sumac_batch_max_abs(reducer, x, nullptr, &future)), (Doubles{4, 12}));
    EXPECT_EQ(two(sumac_batch_max_deviation(reducer, x, y, nullptr, &future)), (Doubles{4, 14}));
    EXPECT_EQ(two(sumac_batch_min(reducer, x, nullptr, &future)), (Doubles{-4, -12}));
    EXPECT_EQ(two(sumac_batch_max(reducer, x, nullptr, &future)), (Doubles{3, 5}));
    EXPECT_EQ(two(sumac_batch_heavy_quark_residual(reducer, y, x, 2, nullptr, &future)), (Doubles{6.25, 42.25}));
    const auto peaks = results<sumac_argmax_abs_result>(sumac_batch_argmax_abs(reducer, x, 10, nullptr, &future), 2);
    EXPECT_EQ(std::pair(peaks[0].index, peaks[1].index), std::pair(std::int64_t{11}, std::int64_t{10}));
}

TEST_P(CFuse, ANamedCallTakesAFormulaAndRefusesABadOne) {
    const sumac_vector x = put(Doubles{1, 2});
    const sumac_step three = number(sumac_resident(put(Doubles{3})));
    const sumac_step i = number(sumac_complex(0, 1));
    const auto scale = [&](const std::vector<sumac_step>& steps) {
        return sumac_scale(reducer, sumac_formula(steps.data(), std::ssize(steps)), x);
    };
    ok(scale({three, number(sumac_real(4)), step(SUMAC_LESS), three, i, step(SUMAC_ABS), step(SUMAC_CHOOSE)}));
    EXPECT_TRUE(refused("the number of steps is 0", scale({})));
    EXPECT_TRUE(refused("step 0 of a formula takes 1 numbers, and has 0", scale({step(SUMAC_NEGATE)})));
    EXPECT_TRUE(refused("step 1 of a formula takes 2 numbers, and has 1", scale({three, step(SUMAC_ADD)})));
    EXPECT_TRUE(refused("a formula leaves 2 numbers", scale({three, three})));
    EXPECT_TRUE(refused("step 1 of a formula needs real numbers", scale({i, step(SUMAC_SQRT)})));
    EXPECT_TRUE(refused("is complex; it must be real here", scale({three, i, step(SUMAC_ADD)})));
    EXPECT_TRUE(refused("the operation of a step is 17", scale({step(17)})));
    EXPECT_TRUE(refused("has a formula as the number of a step", scale({number(sumac_formula(&three, 1))})));
    EXPECT_TRUE(refused("SUMAC_PER_MEMBER", scale({{SUMAC_PER_MEMBER, sumac_real(1), 0}})));
    EXPECT_TRUE(refused("the steps is a null pointer", sumac_scale(reducer, sumac_formula(nullptr, 1), x)));
    EXPECT_EQ(fetch<double>(x), (Doubles{3, 6}));
}

TEST_P(CFuse, ABadFusionIsRefusedBeforeAnythingIsWritten) {
    const sumac_vector x = put(Doubles{1, 2, 3, 4});
    const auto update = [&](sumac_symbol other, sumac_assignment second = {1, 1, {{sumac_real(2), 1}}}) {
        const sumac_symbol symbols[] = {sumac_symbol_of(x), other};
        const sumac_assignment updates[] = {{0, 0, {{sumac_real(0), 0}}}, second};
        const sumac_fusion fusion{symbols, 2, updates, 2, nullptr, 0};
        return sumac_fuse(reducer, &fusion, nullptr, nullptr);
    };
    const sumac_symbol z = sumac_symbol_of(put(std::vector<Wide>(4)));
    EXPECT_TRUE(refused("there is no symbol 2 among the 2", update(z, {2, 0, {}})));
    EXPECT_TRUE(refused("term_count is 5", update(z, {1, 5, {}})));
    EXPECT_TRUE(refused("term 1 of update 2 is complex, and the target of update 1 is real",
                        update(z, {0, 1, {{sumac_real(1), 1}}})));
    EXPECT_TRUE(
        refused("SUMAC_INT64; it must be floating-point", update(sumac_symbol_of(put(std::vector<std::int64_t>(4))))));
    EXPECT_TRUE(refused("divides its size", update(sumac_interleaved(x, 3))));
    EXPECT_TRUE(refused("a list of members", update(sumac_batch_of(nullptr, 2))));
    EXPECT_TRUE(refused("are -1 apart", update({z.vector, 0, -1, 0, nullptr})));
    EXPECT_TRUE(refused("spans more than any memory holds", update({z.vector, 0, INT64_MAX, 0, nullptr})));
    const sumac_summation unknown{0, 0, 0};
    const sumac_fusion fusion{&z, 1, nullptr, 0, &unknown, 1};
    EXPECT_TRUE(refused("the kind of a sum is 0", sumac_fuse(reducer, &fusion, nullptr, &future)));
    EXPECT_TRUE(refused("fusion", sumac_fuse(reducer, nullptr, nullptr, &future)));
    EXPECT_EQ(fetch<double>(x), (Doubles{1, 2, 3, 4}));
}

}  // namespace
