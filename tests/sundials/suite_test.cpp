// SUNDIALS's own tests of a vector, and the hooks that they ask for.
#include <algorithm>
#include <vector>

#include <sundials/sundials_nvector.h>
// It needs the one above.
#include <test_nvector.h>

#include "sundials/world.hpp"

namespace ours = sumac::sundials;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int check_ans(double expected, N_Vector x, sunindextype local_length) {
    return std::ranges::count(ours::to_vector(x), expected) == local_length ? 0 : 1;
}

int has_data(N_Vector x) {
    return ours::elements(x).empty() ? SUNFALSE : SUNTRUE;
}

void set_element_range(N_Vector x, sunindextype first, sunindextype last, double value) {
    ours::copy_from(x, std::vector<double>(last + 1 - first, value), first);
}

void set_element(N_Vector x, sunindextype index, double value) {
    set_element_range(x, index, index, value);
}

double get_element(N_Vector x, sunindextype index) {
    double value = 0;
    ours::copy_to(x, {&value, 1}, index);
    return value;
}

double max_time(N_Vector /*x*/, double time) {
    return time;
}

// The copies above wait for the stream themselves.
void sync_device(N_Vector /*x*/) {}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace {

template <class Where>
using SundialsSuite = OnRanks<Where>;
TYPED_TEST_SUITE(SundialsSuite, BothBackends);

auto expected_communicator() {
    [[maybe_unused]] void* const comm = world() ? world()->native_handle() : nullptr;
#if SUNDIALS_VERSION_MAJOR < 7
    return comm;
#elif SUNDIALS_MPI_ENABLED
    return comm != nullptr ? *static_cast<MPI_Comm*>(comm) : MPI_COMM_NULL;
#else
    return SUN_COMM_NULL;
#endif
}

/// Each of these counts the failures of some of the suite's tests, which print their own names.
int housekeeping(N_Vector x, sunindextype n, int rank) {
    int failures = Test_N_VGetVectorID(x, SUNDIALS_NVEC_CUSTOM, rank);
    failures += Test_N_VGetLength(x, rank);
    failures += Test_N_VGetCommunicator(x, expected_communicator(), rank);
    failures += Test_N_VCloneEmpty(x, rank);
    failures += Test_N_VCloneEmptyVectorArray(3, x, rank);
    return failures + Test_N_VCloneVectorArray(3, x, n, rank);
}

int of_one_vector(N_Vector x, sunindextype n, int rank) {
    int failures = 0;
    for (const auto test : {Test_N_VMake,
                            Test_N_VClone,
                            Test_N_VGetArrayPointer,
                            Test_N_VConst,
                            Test_N_VMaxNorm,
                            Test_N_VMin,
                            Test_N_VL1Norm,
                            Test_N_VLinearCombination,
                            Test_N_VScaleAddMulti,
                            Test_N_VDotProdMulti,
                            Test_N_VLinearSumVectorArray,
                            Test_N_VScaleVectorArray,
                            Test_N_VConstVectorArray,
                            Test_N_VWrmsNormVectorArray,
                            Test_N_VWrmsNormMaskVectorArray,
                            Test_N_VScaleAddMultiVectorArray,
                            Test_N_VLinearCombinationVectorArray,
                            Test_N_VMaxNormLocal,
                            Test_N_VMinLocal,
                            Test_N_VL1NormLocal,
                            Test_N_VDotProdMultiLocal,
                            Test_N_VDotProdMultiAllReduce,
                            Test_N_VBufSize,
                            Test_N_VBufPack,
                            Test_N_VBufUnpack}) {
        failures += test(x, n, rank);
    }
    return failures;
}

int of_two_vectors(N_Vector x, N_Vector y, sunindextype n, int rank) {
    int failures = 0;
    for (const auto test :
         {Test_N_VScale, Test_N_VAbs, Test_N_VInv, Test_N_VAddConst, Test_N_VDotProd, Test_N_VWrmsNorm, Test_N_VWL2Norm,
          Test_N_VCompare, Test_N_VInvTest, Test_N_VMinQuotient, Test_N_VDotProdLocal, Test_N_VWSqrSumLocal,
          Test_N_VInvTestLocal, Test_N_VMinQuotientLocal}) {
        failures += test(x, y, n, rank);
    }
    return failures;
}

int of_three_vectors(N_Vector x, N_Vector y, N_Vector z, sunindextype n, int rank) {
    int failures = 0;
    for (const auto test : {Test_N_VLinearSum, Test_N_VProd, Test_N_VDiv, Test_N_VWrmsNormMask, Test_N_VConstrMask,
                            Test_N_VWSqrSumMaskLocal, Test_N_VConstrMaskLocal}) {
        failures += test(x, y, z, n, rank);
    }
    return failures;
}

TYPED_TEST(SundialsSuite, PassesInEachAccuracyOnAnUnevenSplit) {
    sunctx = this->context;
    for (const sumac::Accuracy accuracy : accuracies) {
        auto& reducer = this->global_reducer(accuracy);
        const int rank = reducer.rank();
        const sunindextype n = 301 - (rank * 67);
        const auto x = ours::make_vector(reducer, n, this->context);
        const ours::OwnedVector y{N_VClone(x.get())};
        sumac::Buffer<double> memory{this->backend, n + 1};
        const auto z = ours::wrap(reducer, std::span{memory}.last(n), this->context);

        EXPECT_EQ(housekeeping(x.get(), n, rank), 0);
        EXPECT_EQ(of_one_vector(x.get(), n, rank), 0);
        EXPECT_EQ(of_two_vectors(x.get(), z.get(), n, rank), 0);
        EXPECT_EQ(of_three_vectors(x.get(), y.get(), z.get(), n, rank), 0);
        // This one hands over memory from malloc.
        if (!this->on_gpu) {
            EXPECT_EQ(Test_N_VSetArrayPointer(y.get(), n, rank), 0);
        }
        EXPECT_NO_THROW(ours::rethrow_failure(x.get()));
        EXPECT_NO_THROW(ours::rethrow_failure(z.get()));
    }
}

}  // namespace
