// The operations that write vectors and return no number: standard, fused, and on arrays.
#include <sumac/blas/updates.hpp>

#include "bindings/sundials/call.hpp"
#include "bindings/sundials/kernels.hpp"

namespace sumac::detail::nvector {
namespace {

/// Factors of one magnitude are taken out. SUNDIALS forms difference quotients as a x - a y, whose subtraction is
/// exact only if it comes first.
LinearSum factored(double a, double b) {
    if (a == b) return {1, 1, a};
    return a == -b ? LinearSum{1, -1, a} : LinearSum{a, b, 1};
}

void linear_sum(double a, N_Vector x, double b, N_Vector y, N_Vector z) noexcept {
    perform("N_VLinearSum", {{"x", x}, {"y", y}, written({"z", z})}, [&](auto& reducer, const Call& call) {
        kernels::linear_sum(reducer.call(call.name()), call.length(), factored(a, b), call[x].data(), call[y].data(),
                            call[z].data());
    });
}

void constant(double c, N_Vector z) noexcept {
    perform("N_VConst", {written({"z", z})},
            [&](auto& reducer, const Call& call) { sumac::fill(reducer, c, call[z]); });
}

void pointwise(const char* name, Pointwise kind, double c, N_Vector x, N_Vector y, N_Vector z) noexcept {
    perform(name, {{"x", x}, {"y", y}, written({"z", z})}, [&](auto& reducer, const Call& call) {
        kernels::pointwise(reducer.call(name), call.length(), kind, c, call[x].data(), call[y].data(), call[z].data());
    });
}

/// Runs the rows that `build(call)` returns. On several ranks it reports no failure: SUNDIALS would return at once on
/// this rank, and leave the others waiting in the next reduction, which tells them all.
template <class Build>
int combine(const char* name, Arguments arguments, const Build& build) noexcept {
    Call call{name, arguments};
    bool alone = true;
    call.attempt([&](auto& reducer) {
        alone = reducer.ranks() == 1;
        if (!call.failed()) kernels::combine(reducer.call(name), call.length(), build(call));
    });
    return alone ? call.status() : 0;
}

/// z[j] = Σ c[k] x(k, j).
Combinations linear_combinations(const Call& call, const double* c, const Argument& x, int terms, const N_Vector* z,
                                 int count) {
    call.require_given("c", c);
    Combinations rows{terms};
    for (int j = 0; j < count; ++j) {
        for (int k = 0; k < terms; ++k) rows.add(c[k], call[x.depth == 2 ? x.at(k, j) : x.at(0, k)]);
        rows.end_row(call[z[j]]);
    }
    return rows;
}

/// Adds the row z = a x + b y, with the bits of `linear_sum`.
void add_linear_sum(Combinations& rows, const Call& call, double a, N_Vector x, double b, N_Vector y, N_Vector z) {
    rows.add(b, call[y]);
    rows.add(a, call[x]);
    rows.end_row(call[z]);
}

int linear_combination(int count, double* c, N_Vector* x, N_Vector z) noexcept {
    const Argument terms{"X", x, count};
    return combine("N_VLinearCombination", {terms, written({"z", z})},
                   [&](const Call& call) { return linear_combinations(call, c, terms, count, &z, 1); });
}

int linear_combination_array(int count, int sums, double* c, N_Vector** x, N_Vector* z) noexcept {
    const Argument terms{"X", x, sums, count};
    return combine("N_VLinearCombinationVectorArray", {terms, written({"Z", z, count})},
                   [&](const Call& call) { return linear_combinations(call, c, terms, sums, z, count); });
}

int scale_add_multi(int count, double* a, N_Vector x, N_Vector* y, N_Vector* z) noexcept {
    return combine("N_VScaleAddMulti", {{"x", x}, {"Y", y, count}, written({"Z", z, count})}, [&](const Call& call) {
        call.require_given("a", a);
        Combinations rows{2};
        for (int j = 0; j < count; ++j) add_linear_sum(rows, call, a[j], x, 1, y[j], z[j]);
        return rows;
    });
}

int scale_add_multi_array(int count, int sums, double* a, N_Vector* x, N_Vector** y, N_Vector** z) noexcept {
    const auto build = [&](const Call& call) {
        call.require_given("a", a);
        Combinations rows{2};
        for (int j = 0; j < count; ++j) {
            for (int k = 0; k < sums; ++k) add_linear_sum(rows, call, a[k], x[j], 1, y[k][j], z[k][j]);
        }
        return rows;
    };
    return combine("N_VScaleAddMultiVectorArray",
                   {{"X", x, count}, {"Y", y, sums, count}, written({"Z", z, sums, count})}, build);
}

int linear_sum_array(int count, double a, N_Vector* x, double b, N_Vector* y, N_Vector* z) noexcept {
    const auto build = [&](const Call& call) {
        const LinearSum sum = factored(a, b);
        Combinations rows{2, sum.scale};
        for (int j = 0; j < count; ++j) add_linear_sum(rows, call, sum.a, x[j], sum.b, y[j], z[j]);
        return rows;
    };
    return combine("N_VLinearSumVectorArray", {{"X", x, count}, {"Y", y, count}, written({"Z", z, count})}, build);
}

int scale_array(int count, double* c, N_Vector* x, N_Vector* z) noexcept {
    return combine("N_VScaleVectorArray", {{"X", x, count}, written({"Z", z, count})}, [&](const Call& call) {
        call.require_given("c", c);
        Combinations rows{1};
        for (int j = 0; j < count; ++j) {
            rows.add(c[j], call[x[j]]);
            rows.end_row(call[z[j]]);
        }
        return rows;
    });
}

int constant_array(int count, double c, N_Vector* z) noexcept {
    return combine("N_VConstVectorArray", {written({"Z", z, count})}, [&](const Call& call) {
        Combinations rows{0, c};
        for (int j = 0; j < count; ++j) rows.end_row(call[z[j]]);
        return rows;
    });
}

}  // namespace

void set_updates(N_Vector_Ops operations) noexcept {
    using enum Pointwise;
    operations->nvlinearsum = linear_sum;
    operations->nvconst = constant;
    operations->nvprod = [](N_Vector x, N_Vector y, N_Vector z) { pointwise("N_VProd", product, 0, x, y, z); };
    operations->nvdiv = [](N_Vector x, N_Vector y, N_Vector z) { pointwise("N_VDiv", quotient, 0, x, y, z); };
    operations->nvscale = [](double c, N_Vector x, N_Vector z) { pointwise("N_VScale", scale, c, x, x, z); };
    operations->nvabs = [](N_Vector x, N_Vector z) { pointwise("N_VAbs", absolute, 0, x, x, z); };
    operations->nvinv = [](N_Vector x, N_Vector z) { pointwise("N_VInv", inverse, 0, x, x, z); };
    operations->nvaddconst = [](N_Vector x, double c, N_Vector z) { pointwise("N_VAddConst", shift, c, x, x, z); };
    operations->nvcompare = [](double c, N_Vector x, N_Vector z) { pointwise("N_VCompare", compare, c, x, x, z); };

    operations->nvlinearcombination = linear_combination;
    operations->nvscaleaddmulti = scale_add_multi;
    operations->nvlinearsumvectorarray = linear_sum_array;
    operations->nvscalevectorarray = scale_array;
    operations->nvconstvectorarray = constant_array;
    operations->nvscaleaddmultivectorarray = scale_add_multi_array;
    operations->nvlinearcombinationvectorarray = linear_combination_array;
}

}  // namespace sumac::detail::nvector
