// Reducers, futures, graphs and buffers that outlive their CUDA context, or get none. Each test needs its own process.
#include <cstdio>

#include <sys/wait.h>
#include <unistd.h>

#include <sumac/sumac.hpp>

#include "runtime/spy.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

/// It has no fixture's reducer, and asks for no GPU in the child, where CUDA must start after the exit handler is set.
class LifetimeDeathTest : public testing::TestWithParam<Completion> {
    void SetUp() override {
        GTEST_FLAG_SET(death_test_style, "threadsafe");
        if (!is_set("SUMAC_LIFETIME_CHILD")) need_gpu();
        setenv("SUMAC_LIFETIME_CHILD", "1", 1);
    }

    void TearDown() override { unsetenv("SUMAC_LIFETIME_CHILD"); }
};

INSTANTIATE_TEST_SUITE_P(, LifetimeDeathTest, testing::Values(Completion::atomic, Completion::event));

/// All that a solver may keep in a global, with a call that was dropped and one that was never read.
struct Solver {
    Future<double> unread;
    Reducer<Cuda> reducer;
    Buffer<double> x{reducer.backend(), {1.0, 2.0}};
    Graph<Cuda, Future<double>> graph{reducer, [this] { return sum(reducer, x); }};

    explicit Solver(Completion completion) : reducer{Cuda{cudaStreamPerThread}, {.completion = completion}} {
        std::fprintf(stderr, "sum %g, ", graph.launch().get());
        sum(reducer, x);
        unread = sum(reducer, x, Accuracy::exact);
    }
};

Solver* global_solver = nullptr;

void end_with_a_global(Completion completion) {
    // Handlers run in reverse, so this one comes after the runtime's.
    std::atexit([] {
        const bool is_down = cudaStreamQuery(nullptr) == cudaErrorCudartUnloading;
        delete global_solver;
        std::fprintf(stderr, "down %d, destroyed", int{is_down});
    });
    global_solver = new Solver{completion};
    std::exit(0);
}

TEST_P(LifetimeDeathTest, TheyMayBeDestroyedAtExitAfterCudaHasShutDown) {
    EXPECT_EXIT(end_with_a_global(GetParam()), testing::ExitedWithCode(0), "sum 3, down 1, destroyed");
}

void reset_and_report(Completion completion, bool starts_again) {
    auto old = std::make_unique<Solver>(completion);
    const Future<double> unread = std::move(old->unread);
    cudaDeviceReset();
    // The new one is likely to get the same addresses.
    const auto next = starts_again ? std::make_unique<Solver>(completion) : nullptr;
    const long objects = spy::live_objects();
    const auto is_refused = [](const auto& call) { return bool{throws<CudaError>("the GPU was reset", call)}; };
    if (!is_refused([&] { sum(old->reducer, old->x); }) || !is_refused([&] { old->graph.launch(); }) ||
        !is_refused([&] { return old->x.to_vector(); })) {
        std::_Exit(1);
    }
    old.reset();
    const bool reported = throws<CudaError>("the GPU was reset", [&] { unread.get(); });
    std::fprintf(stderr, "freed %ld, reported %d", objects - spy::live_objects(), int{reported});
    if (next) std::fprintf(stderr, ", then %g", next->graph.launch().get() + next->unread.get());
    std::_Exit(0);
}

TEST_P(LifetimeDeathTest, AfterAResetTheyRefuseCallsAndFreeNothing) {
    EXPECT_EXIT(reset_and_report(GetParam(), false), testing::ExitedWithCode(0), "freed 0, reported 1");
    EXPECT_EXIT(reset_and_report(GetParam(), true), testing::ExitedWithCode(0), "freed 0, reported 1, then 6");
}

void fork_and_report(Completion completion) {
    auto solver = std::make_unique<Solver>(completion);
    if (fork() == 0) {
        const auto says_so = [](const auto& call) { return int{throws<CudaError>("was forked", call)}; };
        std::fprintf(stderr, "child %d %d %d %d %d, ", says_so([&] { sum(solver->reducer, solver->x); }),
                     says_so([&] { solver->unread.get(); }), says_so([&] { return solver->x.to_vector(); }),
                     says_so([] { return Reducer{Cuda{}}; }), int{!cuda_available()});
        solver.reset();
        Reducer cpu{Cpu{}};
        std::fprintf(stderr, "cpu %g, ", sum(cpu, std::vector(30'000, 1.0)).get());
        std::_Exit(0);
    }
    int status = -1;
    wait(&status);
    std::fprintf(stderr, "parent %g", solver->unread.get());
    std::_Exit(status == 0 ? 0 : 1);
}

TEST_P(LifetimeDeathTest, InAForkedChildTheGpuIsAnErrorAndTheCpuWorks) {
    EXPECT_EXIT(fork_and_report(GetParam()), testing::ExitedWithCode(0), "child 1 1 1 1 1, cpu 30000, parent 3");
}

void start_with_no_gpu() {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    const auto says_so = [](const auto& call) { return int{throws<CudaError>("there is no GPU", call)}; };
    std::fprintf(stderr, "reported %d %d %d", says_so([] { return Reducer{Cuda{}}; }),
                 says_so([] { return Reducer{Cuda{.device = 0}}; }), says_so([] { return Buffer<double>{Cuda{}, 1}; }));
    std::_Exit(0);
}

TEST(NoContextDeathTest, WithNoGpuTheErrorSaysSo) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(start_with_no_gpu(), testing::ExitedWithCode(0), "reported 1 1 1");
}

}  // namespace
