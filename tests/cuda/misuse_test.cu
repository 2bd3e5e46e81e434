// Kernels and launches that go wrong: each gets its error, and the calls around it stay right.
#include <cstdio>

#include <sumac/sumac.hpp>

#include "cuda/kernels.cuh"
#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(BrokenKernel, OnTheGpu);
SUMAC_SUITE(KernelMisuse, OnTheGpu);
SUMAC_SUITE(KernelDeathTest, OnTheGpu);

Future<std::int64_t> good_launch(Reducer<Cuda>& reducer) {
    return launch_terms(reducer, Total{}, IndexPlusOne{}, 8, 64);
}

constexpr std::int64_t good_total = 512 * 513 / 2;

/// Queues good launches ahead of and behind `bad()`, whose future must throw `words`.
template <class Bad>
void expect_contained(Reducer<Cuda>& reducer, std::string_view words, const Bad& bad) {
    std::vector<Future<std::int64_t>> good;
    good.push_back(good_launch(reducer));
    const auto failed = bad();
    for (int i = 0; i < 3; ++i) good.push_back(good_launch(reducer));
    EXPECT_TRUE(throws<KernelError>(words, [&] { failed.get(); }));
    EXPECT_TRUE(failed.ready());
    EXPECT_TRUE(throws<KernelError>(words, [&] { failed.get(); }));
    good.push_back(good_launch(reducer));
    for (const auto& total : good) EXPECT_EQ(total.get(), good_total);
}

__global__ void one_block_stays_away(ReduceArg<Total> arg) {
    if (blockIdx.x != 3) arg.reduce(1000);
}

TYPED_TEST(BrokenKernel, ABlockThatNeverReducesFailsItsOwnLaunchAlone) {
    auto& reducer = this->reducer();
    expect_contained(reducer, "ended without result 0",
                     [&] { return reducer.launch(Total{}, {.blocks = 8}, starter(one_block_stays_away, 8, 64)); });
    Buffer<std::int64_t> kept{this->backend, 1};
    expect_contained(reducer, "ended without result 0", [&] {
        return reducer.launch(Total{}, {.blocks = 8}, starter(one_block_stays_away, 8, 64), Into{kept});
    });
    reducer.launch(Total{}, {.blocks = 8}, starter(one_block_stays_away, 8, 64));
    EXPECT_EQ(good_launch(reducer).get(), good_total);
}

TYPED_TEST(BrokenKernel, AStartThatLaunchesNothingIsAnError) {
    auto& reducer = this->reducer();
    expect_contained(reducer, "ended without result", [&] {
        return reducer.launch(Total{}, {.blocks = 1}, [](auto arg) { static_cast<void>(arg.stream()); });
    });
}

__global__ void count_threads(ReduceArg<Total> arg) {
    arg.reduce(1);
}

TYPED_TEST(BrokenKernel, ALaunchOnAnotherStreamIsRefused) {
    const Stream another;
    const auto count = [&](Reducer<Cuda>& reducer, cudaStream_t stream) {
        const auto start = [&](auto arg) { count_threads<<<2, 32, 0, stream>>>(arg); };
        return reducer.launch(Total{}, {.blocks = 2}, start).get();
    };
    auto& reducer = this->reducer();
    EXPECT_TRUE(throws<KernelError>("on another stream", [&] { count(reducer, another.backend().stream); }));
    EXPECT_TRUE(throws<KernelError>("on another stream", [&] { count(reducer, nullptr); }));
    EXPECT_EQ(count(reducer, this->backend.stream), 64);
    Reducer legacy{Cuda{}};
    EXPECT_EQ(count(legacy, nullptr), 64);

    const auto by_address = [&](const auto& stream_of) {
        const auto start = [&](auto arg) {
            void* arguments[] = {&arg};
            cudaLaunchKernel(count_threads, 2, 32, arguments, 0, stream_of(arg));
        };
        return reducer.launch(Total{}, {.blocks = 2}, start).get();
    };
    EXPECT_TRUE(throws<KernelError>("arg.stream() was never called", [&] {
        by_address([&](const auto& /*arg*/) { return another.backend().stream; });
    }));
    cudaDeviceSynchronize();
    EXPECT_EQ(by_address([](const auto& arg) { return arg.stream(); }), 64);
}

TYPED_TEST(BrokenKernel, OneThatWasToFillADestinationIsReportedEvenIfItsFutureIsDropped) {
    auto& reducer = this->reducer();
    Buffer<std::int64_t> kept{this->backend, 1};
    reducer.launch(Total{}, {.blocks = 8}, starter(one_block_stays_away, 8, 64), Into{kept});
    const auto next = good_launch(reducer);
    EXPECT_TRUE(throws<KernelError>("ended without result 0", [&] { next.get(); }));
    EXPECT_EQ(next.get(), good_total);
}

TYPED_TEST(BrokenKernel, AGridThatDisagreesWithBlocksIsAnError) {
    auto& reducer = this->reducer();
    for (const int blocks : {1, 4, 7, 9, 16}) {
        expect_contained(reducer, "the grid has 8 blocks, which does not fit blocks = " + std::to_string(blocks), [&] {
            return reducer.launch(Total{}, {.blocks = blocks},
                                  starter(one_term_each<Total, IndexPlusOne>, 8, 64, IndexPlusOne{}));
        });
    }
}

__global__ void into_index(ReduceArg<Total> arg, std::int64_t last_index) {
    arg.reduce(1, blockIdx.y + 1 == gridDim.y ? last_index : blockIdx.y);
}

__global__ void transposed(ReduceArg<Total> arg) {
    arg.reduce(1, blockIdx.x);
}

TYPED_TEST(BrokenKernel, AnIndexOutOfPlaceIsAnError) {
    auto& reducer = this->reducer();
    const auto launch = [&](auto start) { return reducer.launch(Total{}, {.blocks = 4, .count = 4}, start); };
    expect_contained(reducer, "index 4, and count is 4", [&] { return launch(starter(into_index, {4, 4}, 64, 4)); });
    expect_contained(reducer, "index -1, and count is 4", [&] { return launch(starter(into_index, {4, 4}, 64, -1)); });
    expect_contained(reducer, "and count is 4",
                     [&] { return launch(starter(into_index, {4, 4}, 64, (1LL << 32) + 3)); });
    expect_contained(reducer, "the wrong block reduced", [&] { return launch(starter(into_index, {4, 4}, 64, 0)); });
    expect_contained(reducer, "the wrong block reduced", [&] { return launch(starter(transposed, {4, 4}, 64)); });
}

TYPED_TEST(BrokenKernel, AnImpossibleShapeIsRefusedBeforeTheLaunch) {
    const auto launch = [&](std::int64_t blocks, std::int64_t count) {
        this->reducer().launch(Total{}, {.blocks = blocks, .count = count}, [](auto) { ADD_FAILURE(); });
    };
    EXPECT_TRUE(throws<InvalidArgument>("blocks is 0", [&] { launch(0, 1); }));
    EXPECT_TRUE(throws<InvalidArgument>("count is -2", [&] { launch(1, -2); }));
    EXPECT_TRUE(throws<InvalidArgument>("at most 2147483647", [&] { launch(1 << 20, 1LL << 44); }));
}

TYPED_TEST(BrokenKernel, AnExceptionFromStartPassesThrough) {
    auto& reducer = this->reducer();
    EXPECT_TRUE(throws<std::domain_error>("late", [&] {
        reducer.launch(Total{}, {.blocks = 8}, [](auto arg) {
            starter(one_block_stays_away, 8, 64)(arg);
            throw std::domain_error{"late"};
        });
    }));
    EXPECT_EQ(good_launch(reducer).get(), good_total);
}

__global__ void early_return(ReduceArg<Total> arg, int n) {
    if (thread_in_grid() >= n) return;
    arg.reduce(1);
}

TYPED_TEST(KernelMisuse, ThreadsThatReturnEarlyAreAnError) {
    auto& reducer = this->reducer();
    expect_contained(reducer, "only 36 threads of a block called reduce",
                     [&] { return reducer.launch(Total{}, {.blocks = 2}, starter(early_return, 2, 64, 100)); });
}

TYPED_TEST(KernelMisuse, ALaunchThatFailsThrowsAtOnce) {
    auto& reducer = this->reducer();
    const auto before = good_launch(reducer);
    EXPECT_TRUE(throws<CudaError>("sumac::launch: the kernel launch failed with cudaErrorInvalid",
                                  [&] { launch_terms(reducer, Total{}, IndexPlusOne{}, 8, 2048); }));
    EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
    EXPECT_EQ(good_launch(reducer).get(), good_total);
    EXPECT_EQ(before.get(), good_total);
}

TYPED_TEST(KernelMisuse, AnEarlierErrorOfTheCallersIsNeitherBlamedNorLost) {
    const auto x = this->buffer(counting(10));
    void* memory = nullptr;
    ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 50U), cudaErrorMemoryAllocation);
    EXPECT_EQ(good_launch(this->reducer()).get(), good_total);
    EXPECT_EQ(sum(this->reducer(), x).get(), 55);
    EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

TYPED_TEST(KernelMisuse, AFailureShowsWhileTheCallerKeepsTheStreamBusy) {
    auto& reducer = this->reducer();
    const auto failed = reducer.launch(Total{}, {.blocks = 8}, starter(one_block_stays_away, 8, 64));
    for (int queued = 0; !failed.ready(); ++queued) {
        ASSERT_LT(queued, 20'000);
        reduce(reducer, 1 << 27, Total{}, IndexPlusOne{});
    }
    EXPECT_TRUE(throws<KernelError>("ended without result", [&] { failed.get(); }));
}

__global__ void trapping(ReduceArg<Total> arg) {
    if (blockIdx.x == 3) __trap();
    arg.reduce(1);
}

/// A trap takes the CUDA context with it, so this runs in a process of its own.
template <class Fixture>
void trap_and_report(Fixture& test) {
    const auto x = test.buffer(counting(10));
    Future<std::int64_t> before;
    Future<std::int64_t> failed;
    {
        auto reducer = test.new_reducer();
        before = good_launch(reducer);
        before.get();
        failed = reducer.launch(Total{}, {.blocks = 8}, starter(trapping, 8, 64));
        const bool reported = throws<CudaError>("cudaErrorLaunchFailure", [&] { failed.get(); });
        const bool later = throws<CudaError>("cudaErrorLaunchFailure", [&] { sum(reducer, x).get(); });
        std::fprintf(stderr, "reported %d, later %d, ", int{reported}, int{later});
    }
    std::fprintf(stderr, "earlier %d", int{before.get() == good_total});
}

TYPED_TEST(KernelDeathTest, ATrapIsAnExceptionAndNoHang) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT((trap_and_report(*this), std::exit(0)), testing::ExitedWithCode(0), "reported 1, later 1, earlier 1");
}

}  // namespace
