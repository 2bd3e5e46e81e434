// What a vector does with bad input, which SUNDIALS's operations have no way to throw for.
#include <cmath>
#include <functional>
#include <vector>

#include <cvode/cvode.h>
#include <cvode/cvode_bbdpre.h>
#include <nvector/nvector_serial.h>
#include <sundials/sundials_version.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include "sundials/world.hpp"
#include "support/errors.hpp"

namespace {
int later_minor_versions = 0;
}  // namespace

/// Stands in for SUNDIALS's own, so that the program can seem to have loaded another version.
int SUNDIALSGetVersionNumber(int* major, int* minor, int* patch, char* /*label*/, int /*len*/) {
    *major = SUNDIALS_VERSION_MAJOR;
    *minor = SUNDIALS_VERSION_MINOR + later_minor_versions;
    *patch = 0;
    return 0;
}

namespace {

namespace ours = sumac::sundials;
using sumac::InvalidArgument;

template <class Where>
using SundialsFailure = OnRanks<Where>;
TYPED_TEST_SUITE(SundialsFailure, BothBackends);

testing::AssertionResult keeps(const ours::OwnedVector& vector, const char* words) {
    return throws<InvalidArgument>(words, [&] { ours::rethrow_failure(vector.get()); });
}

TYPED_TEST(SundialsFailure, IsKeptUntilItIsFetchedAndNothingIsWritten) {
    const auto x = spread({1, 2, 3}, this->reducer(), this->context);
    const auto longer = spread({1, 2, 3, 4}, this->reducer(), this->context);
    const auto bystander = spread({5, 6, 7}, this->reducer(), this->context);
    const ours::OwnedVector clone{N_VClone(x.get())};
    EXPECT_FALSE(ours::failure(x.get()));

    N_VLinearSum(1, x.get(), 1, longer.get(), x.get());
    N_Vector v = clone.get();
    double number = 1;
    EXPECT_TRUE(ours::failure(v));
    EXPECT_EQ(N_VScaleVectorArray(1, &number, &v, &v), -1);
    EXPECT_EQ(N_VDotProdMulti(1, v, &v, &number), -1);
    EXPECT_TRUE(std::isnan(number));
    EXPECT_TRUE(std::isnan(N_VMaxNorm(v)));
    EXPECT_FALSE(N_VInvTest(x.get(), x.get()));
    EXPECT_EQ(N_VMaxNorm(bystander.get()), 7);
    N_VScale(2, v, bystander.get());

    const char* const cause = "sumac::N_VLinearSum: y has 4 elements and the first vector has 3";
    EXPECT_TRUE(throws<InvalidArgument>(cause, [&] { ours::to_vector(bystander.get()); }));
    EXPECT_TRUE(keeps(bystander, cause));
    EXPECT_TRUE(keeps(longer, cause));
    EXPECT_TRUE(keeps(clone, cause));
    EXPECT_EQ(ours::to_vector(x.get()), (std::vector<double>{1, 2, 3}));
    EXPECT_EQ(N_VDotProd(x.get(), bystander.get()), 38);
}

TYPED_TEST(SundialsFailure, NamesTheArgumentAtFault) {
    const auto x = spread({1, 2, 3}, this->reducer(), this->context);
    const ours::OwnedVector serial{N_VNew_Serial(3, this->context)};
    EXPECT_TRUE(std::isnan(N_VDotProd(serial.get(), x.get())));
    EXPECT_TRUE(keeps(x, "N_VDotProd: x is not one of Sumac's vectors"));

    const ours::OwnedVector empty{N_VCloneEmpty(x.get())};
    N_Vector list[] = {x.get(), empty.get(), nullptr};
    double c[] = {1, 1};
    EXPECT_EQ(N_VLinearCombination(2, c, list, x.get()), -1);
    EXPECT_TRUE(keeps(x, "X[1] has no memory"));
    N_Vector* lists[] = {list, list + 2};
    EXPECT_EQ(N_VLinearCombinationVectorArray(1, 2, c, lists, list), -1);
    EXPECT_TRUE(keeps(x, "X[1][0] is null"));
    EXPECT_EQ(N_VLinearCombination(0, c, list, x.get()), -1);
    EXPECT_TRUE(keeps(x, "the number of vectors is 0"));
    EXPECT_EQ(N_VLinearCombination(1, nullptr, list, x.get()), -1);
    EXPECT_TRUE(keeps(x, "c is null"));
    EXPECT_EQ(N_VDotProdMulti(1, x.get(), list, nullptr), -1);
    EXPECT_TRUE(keeps(x, "the array of results is null"));
    EXPECT_EQ(N_VBufPack(x.get(), nullptr), -1);
    EXPECT_TRUE(keeps(x, "null pointer"));

    auto elsewhere = this->new_reducer();
    N_VAbs(x.get(), ours::make_vector(elsewhere, 3, this->context).get());
    EXPECT_TRUE(keeps(x, "z has another reducer"));
}

TYPED_TEST(SundialsFailure, OnlyAnOutputMayNotPartlyOverlap) {
    auto memory = this->buffer({1.0, 4.0, 9.0});
    const auto front = ours::wrap(this->reducer(), std::span{memory}.first(2), this->context);
    const auto back = ours::wrap(this->reducer(), std::span{memory}.last(2), this->context);
    const ours::OwnedVector steps{N_VClone(front.get())};
    N_VLinearSum(1, back.get(), -1, front.get(), steps.get());
    EXPECT_EQ(ours::to_vector(steps.get()), (std::vector<double>{3, 5}));
    N_VScale(2, front.get(), back.get());
    EXPECT_TRUE(keeps(back, "z partly overlaps x"));
    EXPECT_EQ(memory.to_vector(), (std::vector<double>{1, 4, 9}));
}

TYPED_TEST(SundialsFailure, TheCallsOutsideSundialsThrow) {
    auto& reducer = this->reducer();
    const auto x = ours::make_vector(reducer, 3, this->context);
    const ours::OwnedVector serial{N_VNew_Serial(3, this->context)};
    std::vector<double> two(2);
    EXPECT_TRUE(throws<InvalidArgument>("length is -1", [&] { ours::make_vector(reducer, -1, this->context); }));
    EXPECT_TRUE(throws<InvalidArgument>("SUNContext is null", [&] { ours::make_vector(reducer, 1, nullptr); }));
    EXPECT_TRUE(throws<InvalidArgument>("not one of Sumac's", [&] { ours::elements(serial.get()); }));
    EXPECT_TRUE(throws<InvalidArgument>("2 elements from offset 2", [&] { ours::copy_from(x.get(), two, 2); }));
    EXPECT_TRUE(throws<InvalidArgument>("from offset -1", [&] { ours::copy_to(x.get(), two, -1); }));
    if (!this->on_gpu) return;
    EXPECT_TRUE(throws<InvalidArgument>("the GPU can read", [&] { ours::wrap(reducer, two, this->context); }));
    N_VSetArrayPointer(two.data(), x.get());
    EXPECT_TRUE(keeps(x, "the GPU can read"));
}

TYPED_TEST(SundialsFailure, AnotherVersionOfTheSharedLibrariesIsRefused) {
    later_minor_versions = 1;
    EXPECT_TRUE(throws<InvalidArgument>("built for SUNDIALS " SUNDIALS_VERSION ", and this program has loaded",
                                        [&] { ours::make_vector(this->reducer(), 1, this->context); }));
    later_minor_versions = 0;
}

TYPED_TEST(SundialsFailure, APreconditionerThatReadsTheHostRefusesAGpuVector) {
    const auto y = spread({1, 2, 3}, this->reducer(), this->context);
    const auto right_side = [](double /*time*/, N_Vector /*now*/, N_Vector /*rate*/, void* /*data*/) { return -1; };
    void* cvode = CVodeCreate(CV_BDF, this->context);
    SUNLinearSolver gmres = SUNLinSol_SPGMR(y.get(), SUN_PREC_LEFT, 0, this->context);
    EXPECT_EQ(CVodeInit(cvode, right_side, 0, y.get()), CV_SUCCESS);
    EXPECT_EQ(CVodeSetLinearSolver(cvode, gmres, nullptr), CV_SUCCESS);
    EXPECT_EQ(CVBBDPrecInit(cvode, 3, 1, 1, 1, 1, 0, nullptr, nullptr), this->on_gpu ? CVLS_ILL_INPUT : CVLS_SUCCESS);
    CVodeFree(&cvode);
    SUNLinSolFree(gmres);
}

TYPED_TEST(SundialsFailure, AVectorKnowsThatItsReducerHasGone) {
    auto reducer = std::make_unique<typename TestFixture::Reducer>(this->backend);
    const auto x = ours::make_vector(*reducer, 3, this->context);
    const auto moved = std::move(*reducer);
    reducer.reset();
    EXPECT_TRUE(std::isnan(N_VMaxNorm(x.get())));
    EXPECT_TRUE(keeps(x, "N_VMaxNorm: the vector's reducer was destroyed or moved"));
    EXPECT_EQ(N_VClone(x.get()), nullptr);
    EXPECT_TRUE(keeps(x, "N_VClone: the vector's reducer"));
}

TYPED_TEST(SundialsFailure, StopsAnIntegrator) {
    const auto y = spread({1, 2, 3}, this->reducer(), this->context);
    const auto decay_until_one = [](double time, N_Vector now, N_Vector rate, void* /*data*/) {
        N_VScale(-1, time < 1 ? now : nullptr, rate);
        return 0;
    };
    void* cvode = CVodeCreate(CV_BDF, this->context);
    SUNLinearSolver gmres = SUNLinSol_SPGMR(y.get(), SUN_PREC_NONE, 0, this->context);
    EXPECT_EQ(CVodeInit(cvode, decay_until_one, 0, y.get()), CV_SUCCESS);
    EXPECT_EQ(CVodeSStolerances(cvode, 1e-8, 1e-8), CV_SUCCESS);
    EXPECT_EQ(CVodeSetLinearSolver(cvode, gmres, nullptr), CV_SUCCESS);

    double time = 0;
    EXPECT_EQ(CVode(cvode, 0.5, y.get(), &time, CV_NORMAL), CV_SUCCESS);
    EXPECT_NEAR(N_VMaxNorm(y.get()), 3 * std::exp(-0.5), 1e-6);
    EXPECT_LT(CVode(cvode, 2, y.get(), &time, CV_NORMAL), 0);
    EXPECT_TRUE(keeps(y, "N_VScale: x is null"));
    CVodeFree(&cvode);
    SUNLinSolFree(gmres);
}

TYPED_TEST(SundialsFailure, OnOneRankReachesThemAll) {
    for (const sumac::Accuracy accuracy : accuracies) {
        auto& reducer = this->global_reducer(accuracy);
        const auto x = ours::make_vector(reducer, 5000, this->context);
        N_Vector v = x.get();
        N_VConst(1, v);
        const bool fails = reducer.rank() == reducer.ranks() - 1;
        double one = 0;
        const std::function<double()> reductions[] = {
            [&] { return N_VDotProd(v, v); },
            [&] { return N_VMaxNorm(v); },
            [&] { return N_VMin(v); },
            [&] { return N_VL1Norm(v); },
            [&] { return N_VWrmsNormMask(v, v, v); },
            [&] { return N_VMinQuotient(v, v); },
            [&] { return N_VInvTest(v, v) == SUNFALSE ? not_a_number : 0; },
            [&] { return N_VDotProdMulti(1, v, &v, &one) == -1 ? one : 0; },
            [&] { return N_VDotProdMultiAllReduce(1, v, &one) == -1 ? one : 0; },
            [&] { return N_VWrmsNormMaskVectorArray(1, &v, &v, v, &one) == -1 ? one : 0; },
        };
        for (const auto& reduction : reductions) {
            one = 0;
            if (fails) N_VScale(2, nullptr, v);
            // A status on this rank alone would take SUNDIALS out of step.
            EXPECT_EQ(N_VConstVectorArray(1, 1, &v), reducer.ranks() == 1 ? -1 : 0);
            EXPECT_TRUE(std::isnan(reduction())) << &reduction - reductions;
            EXPECT_TRUE(fails ? keeps(x, "x is null")
                              : throws<sumac::RankError>("rank", [&] { ours::rethrow_failure(v); }));
        }
        EXPECT_EQ(N_VDotProdMultiAllReduce(1, v, fails ? nullptr : &one), -1);
        EXPECT_THROW(ours::rethrow_failure(v), sumac::Error);
        EXPECT_THROW(ours::make_vector(reducer, fails ? -1 : 1, this->context), sumac::Error);
        EXPECT_EQ(N_VL1Norm(v), 5000 * reducer.ranks());
    }
}

TYPED_TEST(SundialsFailure, IsNotForgottenBeforeTheOtherRanksKnow) {
    auto& reducer = this->global_reducer();
    const auto x = ours::make_vector(reducer, 1, this->context);
    for (int round = 0; round < 2; ++round) {
        if (reducer.rank() == 0) N_VScale(2, nullptr, x.get());
        N_VConst(1, x.get());
        if (reducer.rank() == 0) {
            EXPECT_TRUE(std::isnan(N_VL1NormLocal(x.get())));
            EXPECT_TRUE(keeps(x, "x is null"));
        }
        EXPECT_EQ(std::isnan(N_VL1Norm(x.get())), reducer.ranks() > 1);
        if (reducer.ranks() > 1) {
            EXPECT_THROW(ours::rethrow_failure(x.get()), sumac::Error);
        }
        EXPECT_FALSE(ours::failure(x.get()));
    }
}

}  // namespace
