// Sets CVODE up, takes its steps, and turns its failures into exceptions.
#include "reaction_diffusion/integrator.hpp"

#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include <cvode/cvode.h>
#include <sunlinsol/sunlinsol_spgmr.h>

namespace reaction_diffusion {
namespace {

constexpr int krylov_vectors = 20;

/// What CVODE's callbacks share with its caller. No exception may pass through CVODE.
struct Callbacks {
    const RightSide* right_side;
    std::exception_ptr failure{};

    static int rates(double /*time*/, N_Vector state, N_Vector rates, void* self) noexcept {
        auto& callbacks = *static_cast<Callbacks*>(self);
        try {
            (*callbacks.right_side)(sumac::sundials::elements(state).data(), sumac::sundials::elements(rates).data());
            return 0;
        } catch (...) {
            callbacks.failure = std::current_exception();
            return -1;
        }
    }

    static void complain(int code, const char* function, const char* message, void* self) noexcept {
        auto& callbacks = *static_cast<Callbacks*>(self);
        if (code >= 0 || callbacks.failure) return;
        try {
            throw std::runtime_error{std::string{function} + ": " + message};
        } catch (...) {
            callbacks.failure = std::current_exception();
        }
    }
};

/// Sends CVODE's errors to `callbacks` while it lasts, and drops its warnings.
class Listener {
public:
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;

#if SUNDIALS_VERSION_MAJOR >= 7
    Listener(void* /*cvode*/, SUNContext context, Callbacks& callbacks) : context_{context} {
        const auto handler = [](int /*line*/, const char* function, const char* /*file*/, const char* message, int code,
                                void* self, SUNContext /*context*/) {
            Callbacks::complain(code, function, message != nullptr ? message : SUNGetErrMsg(code), self);
        };
        SUNContext_ClearErrHandlers(context);
        SUNContext_PushErrHandler(context, handler, &callbacks);
        SUNLogger logger = nullptr;
        SUNContext_GetLogger(context, &logger);
        SUNLogger_SetWarningFilename(logger, "/dev/null");
    }

    ~Listener() { SUNContext_ClearErrHandlers(context_); }

private:
    SUNContext context_;
#else
    Listener(void* cvode, SUNContext /*context*/, Callbacks& callbacks) {
        const auto handler = [](int code, const char* /*module*/, const char* function, char* message, void* self) {
            Callbacks::complain(code, function, message, self);
        };
        CVodeSetErrHandlerFn(cvode, handler, &callbacks);
    }
#endif
};

struct Free {
    void operator()(SUNLinearSolver solver) const { SUNLinSolFree(solver); }
    void operator()(void* cvode) const { CVodeFree(&cvode); }
};

}  // namespace

Effort integrate(N_Vector state, const RightSide& right_side, Goal goal, const std::function<void(double)>& report) {
    Callbacks callbacks{&right_side};
    const auto check = [&](int status) {
        sumac::sundials::rethrow_failure(state);
        if (callbacks.failure) std::rethrow_exception(callbacks.failure);
        if (status < 0) throw std::runtime_error{"SUNDIALS failed with status " + std::to_string(status)};
    };

    const std::unique_ptr<std::remove_pointer_t<SUNLinearSolver>, Free> gmres{
        SUNLinSol_SPGMR(state, SUN_PREC_NONE, krylov_vectors, state->sunctx)};
    const std::unique_ptr<void, Free> owner{CVodeCreate(CV_BDF, state->sunctx)};
    void* const cvode = owner.get();
    check(gmres && owner ? CV_SUCCESS : CV_MEM_FAIL);
    // Classical Gram-Schmidt takes all the dots of an iteration in one reduction.
    check(SUNLinSol_SPGMRSetGSType(gmres.get(), SUN_CLASSICAL_GS));
    const Listener listener{cvode, state->sunctx, callbacks};
    check(CVodeInit(cvode, Callbacks::rates, 0, state));
    check(CVodeSetUserData(cvode, &callbacks));
    check(CVodeSStolerances(cvode, goal.tolerance, goal.tolerance));
    check(CVodeSetLinearSolver(cvode, gmres.get(), nullptr));
    // This clones GMRES's basis. If it were left to CVode, SUNDIALS 7 would go on without one when memory runs out.
    check(SUNLinSolInitialize(gmres.get()));
    check(CVodeSetStopTime(cvode, goal.time));

    std::int64_t steps = 0;
    for (int status = CV_SUCCESS; status != CV_TSTOP_RETURN; ++steps) {
        if (steps == goal.most_steps) {
            throw std::runtime_error{"the end was not reached in " + std::to_string(steps) + " steps"};
        }
        double time = 0;
        status = CVode(cvode, goal.time, state, &time, CV_ONE_STEP);
        check(status);
        report(time);
    }
    long newton_iterations = 0;
    long gmres_iterations = 0;
    check(CVodeGetNumNonlinSolvIters(cvode, &newton_iterations));
    check(CVodeGetNumLinIters(cvode, &gmres_iterations));
    return {steps, newton_iterations, gmres_iterations};
}

}  // namespace reaction_diffusion
