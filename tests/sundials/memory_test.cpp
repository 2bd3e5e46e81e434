// Memory that runs out at each allocation of a clone, and of a whole integration.
#include <cmath>
#include <functional>
#include <new>

#include <cvode/cvode.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include "sundials/world.hpp"
#include "support/allocations.hpp"

// The elements of a `Cpu` vector come from this one.
void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t& /*tag*/) noexcept {
    return may_allocate() ? operator new(bytes, alignment) : nullptr;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] void __lsan_disable();
extern "C" [[gnu::weak]] void __lsan_enable();
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

namespace ours = sumac::sundials;

template <class Where>
using SundialsMemory = OnRanks<Where>;
TYPED_TEST_SUITE(SundialsMemory, BothBackends);

// These leak, as below, and compute-sanitizer could not be told to allow that.
template <class Where>
using SundialsHostMemory = OnRanks<Where>;
TYPED_TEST_SUITE(SundialsHostMemory, testing::Types<OnCpu>);

/// When N_VCloneVectorArray fails, SUNDIALS destroys all of its clones but the last.
struct LeaksAllowed {
    LeaksAllowed() {
        if (__lsan_disable != nullptr) __lsan_disable();
    }

    ~LeaksAllowed() {
        if (__lsan_enable != nullptr) __lsan_enable();
    }
};

bool ran_out_of_memory(N_Vector vector) {
    try {
        ours::rethrow_failure(vector);
    } catch (const sumac::OutOfMemory&) {
        return true;
    } catch (const std::bad_alloc&) {
        return true;
    }
    return false;
}

/// Runs `succeeds` with each of its allocations failing in turn, and then with none. Unless it does without that
/// memory, it must return false and leave the cause with `vector`. Returns how often it did.
int count_failures(N_Vector vector, const std::function<bool()>& succeeds) {
    int failures = 0;
    for (long number = 0;; ++number) {
        const long failing = allocations() + number;
        fail_allocation(failing);
        const bool succeeded = succeeds();
        fail_allocation(-1);
        const bool was_reached = allocations() > failing;
        EXPECT_EQ(ran_out_of_memory(vector), !succeeded) << "at allocation " << number;
        failures += succeeded ? 0 : 1;
        if (was_reached) continue;
        EXPECT_TRUE(succeeded);
        return failures;
    }
}

TYPED_TEST(SundialsMemory, ACloneThatFailsIsNull) {
    const auto x = spread({1, 2, 3}, this->reducer(), this->context);
    const auto clones = [&](N_Vector (*clone)(N_Vector)) {
        return count_failures(x.get(), [&] { return ours::OwnedVector{clone(x.get())} != nullptr; });
    };
    EXPECT_EQ(clones(N_VCloneEmpty), 1);
    EXPECT_GE(clones(N_VClone), this->on_gpu ? 1 : 2);
    EXPECT_EQ(N_VL1Norm(x.get()), 6);
}

TYPED_TEST(SundialsHostMemory, AnArrayOfClonesIsWholeOrNull) {
    const LeaksAllowed leaks;
    const auto x = spread({1, 2, 3}, this->reducer(), this->context);
    for (const auto clone : {N_VCloneVectorArray, N_VCloneEmptyVectorArray}) {
        const auto succeeds = [&] {
            N_Vector* const array = clone(3, x.get());
            N_VDestroyVectorArray(array, 3);
            return array != nullptr;
        };
        EXPECT_GE(count_failures(x.get(), succeeds), 3);
    }
}

TYPED_TEST(SundialsHostMemory, AnIntegrationEndsWithTheCause) {
    const LeaksAllowed leaks;
    const auto y = spread({1, 2, 3}, this->reducer(), this->context);
    const auto decay = [](double /*time*/, N_Vector now, N_Vector rate, void* /*data*/) {
        N_VScale(-1, now, rate);
        return 0;
    };
    const auto succeeds = [&] {
        const auto is_well = [&](int status) { return status == 0 && !ours::failure(y.get()); };
        N_VConst(1, y.get());
        void* cvode = CVodeCreate(CV_BDF, this->context);
        SUNLinearSolver gmres = SUNLinSol_SPGMR(y.get(), SUN_PREC_NONE, 2, this->context);
        double time = 0;
        const bool ended =
            is_well(gmres != nullptr ? 0 : -1) && is_well(SUNLinSol_SPGMRSetGSType(gmres, SUN_CLASSICAL_GS)) &&
            is_well(CVodeInit(cvode, decay, 0, y.get())) && is_well(CVodeSStolerances(cvode, 1e-4, 1e-4)) &&
            is_well(CVodeSetLinearSolver(cvode, gmres, nullptr)) && is_well(SUNLinSolInitialize(gmres)) &&
            is_well(CVode(cvode, 0.1, y.get(), &time, CV_NORMAL));
        CVodeFree(&cvode);
        SUNLinSolFree(gmres);
        return ended;
    };
    testing::internal::CaptureStderr();
    EXPECT_GT(count_failures(y.get(), succeeds), 20);
    testing::internal::GetCapturedStderr();
    EXPECT_NEAR(N_VMaxNorm(y.get()), std::exp(-0.1), 1e-3);
}

}  // namespace
