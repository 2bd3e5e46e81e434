// The C calls on vectors, against serial loops.
#include <algorithm>
#include <cmath>

#include "c/fixture.hpp"

namespace {

SUMAC_C_SUITE(CBlas);

using Values = std::vector<Wide>;
constexpr std::int64_t n = 3000;

Wide dot(const Values& x, const Values& y) {
    Wide sum;
    for (std::size_t i = 0; i < x.size(); ++i) sum += std::conj(x[i]) * y[i];
    return sum;
}

double square(const Values& x) {
    return dot(x, x).real();
}

Values combined(Wide a, const Values& x, Wide b, Values y) {
    for (std::size_t i = 0; i < x.size(); ++i) y[i] = (a * x[i]) + (b * y[i]);
    return y;
}

double modulus(Wide z) {
    return std::sqrt((z.real() * z.real()) + (z.imag() * z.imag()));
}

/// Three vectors on the host and on the back end, and two coefficients that suit their type.
struct Trio {
    Values xs, ys, zs;
    sumac_vector x, y, z;
    Wide a, b;
    sumac_coefficient c_a, c_b;

    Trio(CApi& test, sumac_type type)
        : xs{whole_numbers(type, n, 1)},
          ys{whole_numbers(type, n, 2)},
          zs{whole_numbers(type, n, 5)},
          x{test.put(type, xs)},
          y{test.put(type, ys)},
          z{test.put(type, zs)},
          a{2, is_complex(type) ? -1.0 : 0},
          b{-3, is_complex(type) ? 2.0 : 0},
          c_a{sumac_complex(a.real(), a.imag())},
          c_b{sumac_complex(b.real(), b.imag())} {}
};

TEST_P(CBlas, SumsAndDotsMatchALoop) {
    for (const sumac_type type : scalar_types) {
        const Trio v{*this, type};
        Wide sum;
        Wide products;
        for (std::int64_t i = 0; i < n; ++i) {
            sum += v.xs[i];
            products += v.xs[i] * v.ys[i];
        }
        EXPECT_EQ(wide_result(type, sumac_sum(reducer, v.x, nullptr, &future)), sum);
        EXPECT_EQ(wide_result(type, sumac_dot(reducer, v.x, v.y, nullptr, &future)), dot(v.xs, v.ys));
        EXPECT_EQ(wide_result(type, sumac_unconjugated_dot(reducer, v.x, v.y, nullptr, &future)), products);
        EXPECT_EQ(result(sumac_real_dot(reducer, v.x, v.y, nullptr, &future)), dot(v.xs, v.ys).real());
        EXPECT_EQ(result(sumac_norm_squared(reducer, v.x, nullptr, &future)), square(v.xs));
    }
}

TEST_P(CBlas, IntegersWidenByTheirSignAndWrap) {
    const auto sum = [&](sumac_vector x) { return result<std::int64_t>(sumac_sum(reducer, x, nullptr, &future)); };
    EXPECT_EQ(sum(put<std::int32_t>({INT32_MIN, INT32_MIN, 1})), -4'294'967'295);
    EXPECT_EQ(sum(put<std::uint32_t>({UINT32_MAX, UINT32_MAX})), 8'589'934'590);
    EXPECT_EQ(sum(put<std::int64_t>({INT64_MAX, -2})), INT64_MAX - 2);
    EXPECT_EQ(sum(put<std::uint64_t>({UINT64_MAX, 8})), 7);
}

TEST_P(CBlas, NormsMatchALoop) {
    for (const sumac_type type : scalar_types) {
        const Trio v{*this, type};
        const sumac_type real = is_single(type) ? SUMAC_FLOAT : SUMAC_DOUBLE;
        const Values weights = whole_numbers(real, n, 7);
        const Values mask = whole_numbers(real, n, 8);
        double moduli = 0;
        double weighted = 0;
        double masked = 0;
        for (std::int64_t i = 0; i < n; ++i) {
            const double term = square({weights[i] * v.xs[i]});
            moduli += modulus(v.xs[i]);
            weighted += term;
            if (mask[i].real() > 0) masked += term;
        }
        const sumac_vector w = put(real, weights);
        EXPECT_EQ(result(sumac_norm(reducer, v.x, nullptr, &future)), std::sqrt(square(v.xs)));
        EXPECT_NEAR(result(sumac_norm1(reducer, v.x, nullptr, &future)), moduli, 1e-12 * moduli);
        EXPECT_EQ(result(sumac_weighted_norm_squared(reducer, v.x, w, nullptr, &future)), weighted);
        EXPECT_EQ(result(sumac_weighted_norm_squared_masked(reducer, v.x, w, put(real, mask), nullptr, &future)),
                  masked);
    }
}

TEST_P(CBlas, ExtremesFindThePlantedElements) {
    for (const sumac_type type : scalar_types) {
        Values xs = whole_numbers(type, n, 1);
        const sumac_vector before = put(type, xs);
        xs[1234] = is_complex(type) ? Wide{-400, 300} : -500;
        const double change = modulus(xs[1234] - whole_numbers(type, n, 1)[1234]);
        xs[77] = 350;
        const sumac_vector x = put(type, xs);
        const auto first = result<sumac_argmax_abs_result>(sumac_argmax_abs(reducer, x, nullptr, &future));
        EXPECT_EQ(first.value, 500);
        EXPECT_EQ(first.index, 1234);
        EXPECT_EQ(result(sumac_max_abs(reducer, x, nullptr, &future)), 500);
        EXPECT_EQ(result(sumac_max_deviation(reducer, x, before, nullptr, &future)), change);
        EXPECT_EQ(result(sumac_min(reducer, x, nullptr, &future)), xs[1234].real());
        EXPECT_EQ(result(sumac_max(reducer, x, nullptr, &future)), 350);
    }
}

TEST_P(CBlas, UpdatesMatchALoop) {
    for (const sumac_type type : scalar_types) {
        Trio v{*this, type};
        ok(sumac_axpy(reducer, v.c_a, v.x, v.y));
        EXPECT_EQ(fetch_wide(v.y), v.ys = combined(v.a, v.xs, 1, v.ys));
        ok(sumac_axpby(reducer, v.c_a, v.x, sumac_negated(v.c_b), v.y));
        EXPECT_EQ(fetch_wide(v.y), v.ys = combined(v.a, v.xs, -v.b, v.ys));
        ok(sumac_scale(reducer, v.c_b, v.x));
        EXPECT_EQ(fetch_wide(v.x), v.xs = combined(v.b, v.xs, 0, v.xs));
        ok(sumac_cg_direction(reducer, sumac_real(2), sumac_real(3), v.x, v.y, v.z));
        EXPECT_EQ(fetch_wide(v.z), combined(2, v.ys, 1, v.zs));
        EXPECT_EQ(fetch_wide(v.y), combined(1, v.xs, 3, v.ys));
        ok(sumac_copy(reducer, v.x, v.z));
        EXPECT_EQ(fetch_wide(v.z), v.xs);
        ok(sumac_fill(reducer, v.c_a, v.x));
        EXPECT_EQ(fetch_wide(v.x), Values(n, v.a));
    }
}

TEST_P(CBlas, FusedUpdatesMatchALoop) {
    for (const sumac_type type : scalar_types) {
        Trio v{*this, type};
        v.ys = combined(v.a, v.xs, 1, v.ys);
        EXPECT_EQ(result(sumac_axpy_norm_squared(reducer, v.c_a, v.x, v.y, nullptr, &future)), square(v.ys));
        v.ys = combined(v.a, v.xs, v.b, v.ys);
        EXPECT_EQ(result(sumac_axpby_norm_squared(reducer, v.c_a, v.x, v.c_b, v.y, nullptr, &future)), square(v.ys));
        v.ys = combined(v.b, v.xs, 1, v.ys);
        EXPECT_EQ(wide_result(type, sumac_axpy_dot(reducer, v.c_b, v.x, v.y, v.z, nullptr, &future)), dot(v.zs, v.ys));
        v.zs = combined(1, v.xs, -1, v.ys);
        EXPECT_EQ(result(sumac_subtract_norm_squared(reducer, v.x, v.y, v.z, nullptr, &future)), square(v.zs));
        EXPECT_EQ(fetch_wide(v.y), v.ys);
        EXPECT_EQ(fetch_wide(v.z), v.zs);
    }
}

TEST_P(CBlas, CgStepMatchesALoop) {
    for (const sumac_type type : scalar_types) {
        const Trio v{*this, type};
        const Values old = whole_numbers(type, n, 11);
        const Values updated = combined(-2, v.ys, 1, old);
        const sumac_vector r = put(type, old);
        const auto step =
            result<sumac_cg_step_result>(sumac_cg_step(reducer, sumac_real(2), v.x, v.y, v.z, r, nullptr, &future));
        EXPECT_EQ(step.r_norm_squared, square(updated));
        EXPECT_EQ(step.r_dot_change, dot(updated, combined(1, updated, -1, old)).real());
        EXPECT_EQ(fetch_wide(r), updated);
        EXPECT_EQ(fetch_wide(v.z), combined(2, v.xs, 1, v.zs));
    }
}

TEST_P(CBlas, SeveralSumsLandInTheirMembers) {
    for (const sumac_type type : scalar_types) {
        const Trio v{*this, type};
        const Wide xy = dot(v.xs, v.ys);
        const double xx = square(v.xs);
        const double yy = square(v.ys);
        const double zy = dot(v.zs, v.ys).real();
        const sumac_status started = sumac_dot_with_norms(reducer, v.x, v.y, nullptr, &future);
        if (is_complex(type)) {
            const auto s = result<sumac_dot_with_norms_complex_result>(started);
            EXPECT_EQ((Values{{s.dot_real, s.dot_imag}, s.x_norm_squared, s.y_norm_squared}), (Values{xy, xx, yy}));
        } else {
            const auto s = result<sumac_dot_with_norms_result>(started);
            EXPECT_EQ((Values{s.dot, s.x_norm_squared, s.y_norm_squared}), (Values{xy, xx, yy}));
        }
        const auto three =
            result<sumac_cg_three_sums_result>(sumac_cg_three_sums(reducer, v.x, v.y, v.z, nullptr, &future));
        EXPECT_EQ((Values{three.r_norm_squared, three.ap_norm_squared, three.p_dot_ap}), (Values{xx, yy, zy}));
        const auto four =
            result<sumac_cg_four_sums_result>(sumac_cg_four_sums(reducer, v.x, v.y, v.z, nullptr, &future));
        EXPECT_EQ((Values{four.r_norm_squared, four.ap_norm_squared, four.p_dot_ap, four.p_norm_squared}),
                  (Values{xx, yy, zy, square(v.zs)}));
    }
}

TEST_P(CBlas, HeavyQuarkResidualIsTheMeanRatio) {
    for (const sumac_type type : scalar_types) {
        const sumac_vector x = put(type, {1, 1, 2, 0});
        const sumac_vector r = put(type, {3, 1, 1, 1});
        EXPECT_EQ(result(sumac_heavy_quark_residual(reducer, x, r, 2, nullptr, &future)), ((10.0 / 2) + (2.0 / 4)) / 2);
    }
}

TEST_P(CBlas, ACallsAccuracyReplacesTheReducers) {
    const sumac_vector x = put<double>({0x1p200, 0x1p100, 1, -0x1p200, -0x1p100});
    const sumac_vector pair = put<double>({1, 0x1p-80});
    sumac_reducer* exact = nullptr;
    settings.accuracy = SUMAC_ACCURACY_EXACT;
    ok(sumac_reducer_create(&settings, &exact));
    sumac_call_options options{};
    EXPECT_EQ(result(sumac_sum(exact, x, &options, &future)), 1);
    options.accuracy = SUMAC_ACCURACY_EXACT;
    EXPECT_EQ(result(sumac_sum(reducer, x, &options, &future)), 1);

    // Two roundings give 1 in any order, and one gives the next double.
    const sumac_vector ties = put<double>({1, 0x1p-53, 0x1p-110});
    EXPECT_EQ(result(sumac_sum(exact, ties, nullptr, &future)), 1 + 0x1p-52);
    options.accuracy = SUMAC_ACCURACY_DOUBLE_PRECISION;
    EXPECT_EQ(result(sumac_sum(exact, ties, &options, &future)), 1);

    options = {SUMAC_ACCURACY_DOUBLE_DOUBLE, 1, nullptr, 0, 0, {}};
    const auto both = result<sumac_double_double>(sumac_sum(exact, pair, &options, &future));
    EXPECT_EQ(both.high, 1);
    EXPECT_EQ(both.low, 0x1p-80);
    ok(sumac_reducer_free(exact));
}

TEST_P(CBlas, ExactSumsMergeBeforeTheyAreRounded) {
    const sumac_call_options whole{SUMAC_ACCURACY_EXACT, 1, nullptr, 0, 0, {}};
    const auto first = result<sumac_exact_sum>(sumac_sum(reducer, put<double>({1e300, 3}), &whole, &future));
    const auto parts = results<sumac_exact_sum>(sumac_sum(reducer, put<Wide>({{-1e300, 4}}), &whole, &future), 2);
    sumac_exact_sum total{};
    for (const sumac_exact_sum& each : {first, parts[0], parts[1]}) ok(sumac_exact_sum_merge(&total, &each));
    double rounded = 0;
    ok(sumac_exact_sum_rounded(&total, &rounded));
    EXPECT_EQ(rounded, 7);
}

TEST_P(CBlas, ResultsLeftOnTheBackEndServeAsCoefficients) {
    const sumac_vector x = put<Wide>({{1, 1}, {1, -1}});
    const sumac_vector y = put<Wide>({{8, 0}, {0, 0}});
    const sumac_vector xy = put<Wide>({0});
    const sumac_vector xx = put<double>({0});
    const sumac_call_options into_xy{0, 0, xy.data, sizeof(Wide), 0, {}};
    const sumac_call_options into_xx{0, 0, xx.data, sizeof(double), 0, {}};
    ok(sumac_dot(reducer, x, y, &into_xy, nullptr));
    ok(outcome(sumac_norm_squared(reducer, x, &into_xx, &future)));
    ok(sumac_axpy(reducer, sumac_negated(sumac_resident_quotient(xy, xx)), x, y));
    ok(sumac_scale(reducer, sumac_resident(xx), y));
    EXPECT_EQ(fetch<Wide>(xy), (Values{{8, -8}}));
    EXPECT_EQ(fetch<Wide>(y), (Values{{16, 0}, {0, 16}}));
}

TEST_P(CBlas, EmptyVectorsMayBeNull) {
    const sumac_vector none = sumac_vector_of(nullptr, 0, SUMAC_FLOAT);
    EXPECT_EQ(result(sumac_dot(reducer, none, none, nullptr, &future)), 0);
    EXPECT_EQ(result(sumac_min(reducer, none, nullptr, &future)), infinity);
    EXPECT_EQ(result<sumac_argmax_abs_result>(sumac_argmax_abs(reducer, none, nullptr, &future)).index, -1);
}

TEST_P(CBlas, BadVectorsAndCoefficientsAreRefusedBeforeAnyWrite) {
    const sumac_vector x = put<double>({1, 2, 3});
    const sumac_vector y = put<double>({4, 5, 6});
    const sumac_vector number = put<double>({2});
    const auto axpy = [&](sumac_coefficient a, sumac_vector from) { return sumac_axpy(reducer, a, from, y); };
    const sumac_coefficient one = sumac_real(1);
    EXPECT_TRUE(refused("sumac_axpy: x has 2 elements and y has 3", axpy(one, {x.data, 2, x.type})));
    EXPECT_TRUE(refused("x is a null pointer with 3 elements", axpy(one, {nullptr, 3, x.type})));
    EXPECT_TRUE(refused("x has the negative size -3", axpy(one, {x.data, -3, x.type})));
    EXPECT_TRUE(refused("the type of x is 0, which is not a sumac_type", axpy(one, {x.data, 3, 0})));
    EXPECT_TRUE(refused("the type of x is 258, which", axpy(one, {x.data, 3, 258})));
    EXPECT_TRUE(refused("x and r must both be real, or both be complex",
                        sumac_heavy_quark_residual(reducer, put<Wide>({1, 2, 3}), y, 1, nullptr, &future)));
    EXPECT_TRUE(refused("x is complex, and y is real", axpy(one, put<Wide>({1, 2, 3}))));
    EXPECT_TRUE(refused("the type of x is SUMAC_INT64; it must be floating", axpy(one, {x.data, 3, SUMAC_INT64})));
    EXPECT_TRUE(refused("a is complex; it must be real", axpy(sumac_complex(1, 1), x)));
    EXPECT_TRUE(refused("a is complex; it must be real", axpy(sumac_resident(put<Wide>({1})), x)));
    EXPECT_TRUE(refused("the size of a coefficient is 3; it must be 1", axpy(sumac_resident(x), x)));
    EXPECT_TRUE(refused("the size of a coefficient is 0", axpy(sumac_resident({}), x)));
    EXPECT_TRUE(refused("the size of a coefficient is 0", axpy(sumac_resident_quotient(number, {}), x)));
    EXPECT_TRUE(refused("the type of a is SUMAC_FLOAT", axpy(sumac_resident(put<float>({1})), x)));
    EXPECT_TRUE(refused("is a null pointer", axpy(sumac_resident({nullptr, 1, SUMAC_DOUBLE}), x)));
    EXPECT_TRUE(refused("must be 1 or -1", axpy({2, 0, number, {}}, x)));
    EXPECT_TRUE(refused("a denominator and no numerator", axpy({1, 0, {}, number}, x)));
    EXPECT_TRUE(refused("future is a null pointer", sumac_axpy_norm_squared(reducer, one, x, y, nullptr, nullptr)));
    EXPECT_EQ(fetch<double>(y), (std::vector<double>{4, 5, 6}));

    const sumac_vector z = put<Wide>({1, 2, 3});
    EXPECT_TRUE(
        refused("beta is complex", sumac_cg_direction(reducer, one, sumac_complex(0, 1), z, z, put<Wide>({1, 2, 3}))));
    EXPECT_TRUE(refused("weights is SUMAC_COMPLEX_DOUBLE; it must be real",
                        sumac_weighted_norm_squared(reducer, z, z, nullptr, &future)));
    EXPECT_TRUE(
        refused("the type of x is SUMAC_INT16", sumac_sum(reducer, {x.data, 3, SUMAC_INT16}, nullptr, &future)));
}

TEST_P(CBlas, BadOptionsAreRefused) {
    const sumac_vector x = put<double>({1, 2, 3});
    void* const room = put<double>({0, 0}).data;
    const auto sum = [&](sumac_call_options options) { return sumac_sum(reducer, x, &options, &future); };
    EXPECT_TRUE(refused("accuracy is 4, which is not a sumac_accuracy", sum({4, 0, nullptr, 0, 0, {}})));
    EXPECT_TRUE(refused("keeps no unrounded value", sum({0, 1, nullptr, 0, 0, {}})));
    EXPECT_TRUE(refused("into_bytes is 4, and each result has 8", sum({0, 0, room, 4, 0, {}})));
    EXPECT_TRUE(refused("into has 2 elements, for a result count of 1", sum({0, 0, room, 16, 0, {}})));
    EXPECT_TRUE(refused("reserved members", sum({0, 0, nullptr, 0, 0, {0, 1}})));
    EXPECT_TRUE(refused("into has 0 elements", sum({0, 0, room, 0, 0, {}})));
    EXPECT_TRUE(refused("into is a null pointer", sum({0, 0, nullptr, 8, 0, {}})));
    EXPECT_TRUE(refused("each result has 1024", sum({SUMAC_ACCURACY_EXACT, 1, room, 8, 0, {}})));
    const sumac_call_options whole{SUMAC_ACCURACY_EXACT, 1, nullptr, 0, 0, {}};
    EXPECT_TRUE(refused("an integer sum keeps no", sumac_sum(reducer, put<std::int32_t>({1}), &whole, &future)));
    EXPECT_TRUE(refused("sumac_norm: only sum, norm_squared and the dots", sumac_norm(reducer, x, &whole, &future)));
}

}  // namespace
