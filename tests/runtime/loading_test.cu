// Kernels that have been loaded ahead do not wait for those that are running. Each test needs its own process.
#include <cstdio>
#include <cstdlib>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"

namespace {

using namespace sumac;

/// It runs until the host releases it, or gives up after some seconds and says so.
__global__ void occupy(volatile int* state) {
    state[1] = 1;
    for (int naps = 0; state[0] == 0; ++naps) {
        __nanosleep(1'000'000);
        if (naps == 10'000) state[0] = 2;
    }
}

__global__ void count_threads(ReduceArg<Sum<int>> arg) {
    arg.reduce(1);
}

void call_beside_a_long_kernel(void (*load)(Reducer<Cuda>&)) {
    const Stream mine;
    const Stream busy;
    Reducer reducer{mine.backend()};
    const Buffer<double> x{reducer.backend(), std::vector(40'000, 1.0)};
    const Buffer<int> sites{reducer.backend(), std::vector(40'000, 1)};
    Buffer<int> labels{reducer.backend(), 40'000};
    const auto grid = [](auto* data) { return pitched(data, 200, 200, 200); };
    int* memory = nullptr;
    cudaMallocHost(&memory, 2 * sizeof(int));
    volatile int* const state = memory;
    state[0] = 0;
    state[1] = 0;

    load(reducer);
    occupy<<<1, 1, 0, busy.backend().stream>>>(state);
    while (state[1] == 0) {
    }
    const auto start = [](auto arg) { count_threads<<<2, 32, 0, arg.stream()>>>(arg); };
    const bool right = sum(reducer, x).get() == 40'000 && norm(reducer, x, Accuracy::exact).get() == 200 &&
                       gram(reducer, x).get()(0, 0) == 40'000 && keyed_sums(reducer, x, sites, 99).get()[1] == 40'000 &&
                       label(reducer, grid(sites.data()), grid(labels.data())).get().count == 1 &&
                       cluster_sums(reducer, grid(labels.data()), 1, grid(x.data())).get()[0] == 40'000 &&
                       reducer.launch(Sum<int>{}, {.blocks = 2}, start).get() == 64;
    std::fprintf(stderr, "right %d, still running %d", int{right}, int{state[0] == 0});
    state[0] = 1;
    std::_Exit(0);
}

class LoadingDeathTest : public testing::Test {
    void SetUp() override {
        GTEST_FLAG_SET(death_test_style, "threadsafe");
        need_gpu();
    }
};

TEST_F(LoadingDeathTest, AfterLoadKernelsOrAGraphNoFirstCallWaitsForAnotherStream) {
    const auto load = [](Reducer<Cuda>& reducer) { reducer.load_kernels(); };
    const auto capture = [](Reducer<Cuda>& reducer) { const Graph graph{reducer, [] {}}; };
    EXPECT_EXIT(call_beside_a_long_kernel(load), testing::ExitedWithCode(0), "right 1, still running 1");
    EXPECT_EXIT(call_beside_a_long_kernel(capture), testing::ExitedWithCode(0), "right 1, still running 1");
}

}  // namespace
