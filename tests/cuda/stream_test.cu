// How a CUDA reducer lives with the caller's streams and memory.
#include <chrono>
#include <thread>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/gate.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Streams, OnTheGpu);
SUMAC_SUITE(StreamsLarge, OnTheGpu);
SUMAC_SUITE(StreamsGated, OnTheGpu);
SUMAC_SUITE(GpuMemory, OnGpu);

TYPED_TEST(StreamsGated, ACallWaitsForItsOwnStreamAndNoOther) {
    const auto x = this->buffer(counting(30'000));
    const Stream other_stream;
    Reducer other{other_stream.backend(), {.completion = TypeParam::completion}};
    sum(this->reducer(), x).get();
    sum(other, x).get();

    Gate gate{this->backend};
    const auto held = sum(this->reducer(), x.data(), 20'000);
    EXPECT_FALSE(held.wait_for(std::chrono::milliseconds{20}));
    EXPECT_EQ(sum(other, x).get(), triangle(30'000));
    EXPECT_FALSE(held.ready());
    gate.open();
    EXPECT_EQ(held.get(), triangle(20'000));
}

TYPED_TEST(StreamsGated, TheReducerGrowsWithoutWaitingForTheStream) {
    const auto x = this->buffer(counting(30'000));
    sum(this->reducer(), x).get();
    Gate gate{this->backend};
    std::vector<Future<double>> totals(300);
    for (int i = 0; i < 300; ++i) totals[i] = sum(this->reducer(), x.data(), 100LL * i);
    EXPECT_FALSE(totals.front().ready());
    gate.open();
    for (int i = 299; i >= 0; --i) EXPECT_EQ(totals[i].get(), triangle(100LL * i));
}

__global__ void sleep_then_count(ReduceArg<Sum<int>> arg, bool reduces) {
    for (int i = 0; i < 20; ++i) __nanosleep(1'000'000);
    if (reduces) arg.reduce(1);
}

TYPED_TEST(Streams, OneMayBeDestroyedBeforeItsReducerAndFutures) {
    const auto x = this->buffer(counting(30'000));
    for (const bool reducer_goes_first : {true, false}) {
        auto stream = std::make_unique<Stream>();
        auto reducer =
            std::make_unique<Reducer<Cuda>>(stream->backend(), ReducerOptions{.completion = TypeParam::completion});
        const auto slow = [&](bool reduces) {
            const auto start = [&](auto arg) { sleep_then_count<<<1, 32, 0, arg.stream()>>>(arg, reduces); };
            return reducer->launch(Sum<int>{}, {.blocks = 1}, start);
        };
        sum(*reducer, x).get();
        const auto broken = slow(false);
        const auto count = slow(true);
        const auto total = sum(*reducer, x);
        sum(*reducer, x);
        stream.reset();
        if (reducer_goes_first) reducer.reset();
        EXPECT_EQ(total.get(), triangle(30'000));
        EXPECT_EQ(count.get(), 32);
        EXPECT_TRUE(throws<KernelError>("ended without result", [&] { broken.get(); }));
    }
}

TYPED_TEST(StreamsGated, AFutureMayBePolledWhileItsStreamIsCaptured) {
    auto& reducer = this->reducer();
    const auto x = this->buffer(counting(30'000));
    reducer.load_kernels();
    sum(reducer, x).get();
    Gate gate{this->backend};
    const auto earlier = sum(reducer, x);
    Graph graph{reducer, [&] {
                    EXPECT_FALSE(earlier.wait_for(std::chrono::milliseconds{2}));
                    return sum(reducer, x.data(), 100);
                }};
    gate.open();
    EXPECT_EQ(earlier.get(), triangle(30'000));
    EXPECT_EQ(graph.launch().get(), 5050);
}

TYPED_TEST(Streams, TheDefaultStreamServesToo) {
    Reducer reducer{Cuda{}, {.completion = TypeParam::completion}};
    EXPECT_EQ(sum(reducer, Buffer{Cuda{}, counting(30'000)}).get(), triangle(30'000));
}

struct Fill {
    double* x;
    double value;

    __device__ void operator()(std::int64_t i) const { x[i] = value; }
};

/// Lets the next kernel start at once, and writes only some time later.
__global__ void slow_fill(Fill fill, int n) {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    __nanosleep(20'000);
    for (int i = static_cast<int>(threadIdx.x); i < n; i += static_cast<int>(blockDim.x)) fill(i);
}

TYPED_TEST(StreamsLarge, ACallSeesEveryKindOfEarlierWrite) {
    constexpr int n = 9000;
    auto& reducer = this->reducer();
    cudaStream_t stream = this->backend.stream;
    const Stream other_stream;
    Reducer other{other_stream.backend()};
    Buffer<double> x{this->backend, n};
    double* pinned = nullptr;
    cudaEvent_t written = nullptr;
    ASSERT_EQ(cudaMallocHost(&pinned, n * sizeof(double)), cudaSuccess);
    ASSERT_EQ(cudaEventCreateWithFlags(&written, cudaEventDisableTiming), cudaSuccess);

    for (int round = 0; round < 2000; ++round) {
        const double value = 8.0 * round;
        const std::int64_t used = round % 2 == 0 ? n : 100;
        const auto mean = [&](const double* data) {
            return sum(reducer, data, used).get() / static_cast<double>(used);
        };
        for_each(reducer, n, Fill{x.data(), value + 1});
        ASSERT_EQ(mean(x.data()), value + 1) << "a kernel";
        slow_fill<<<1, 256, 0, stream>>>(Fill{x.data(), value + 2}, n);
        ASSERT_EQ(mean(x.data()), value + 2) << "a kernel that releases the next one early";
        for (const double step : {3.0, 4.0}) {
            std::fill_n(pinned, n, value + step);
            ASSERT_EQ(mean(pinned), value + step) << "the host";
        }
        cudaMemcpyAsync(x.data(), pinned, n * sizeof(double), cudaMemcpyDefault, stream);
        ASSERT_EQ(mean(x.data()), value + 4) << "a copy";
        slow_fill<<<1, 256, 0, other.backend().stream>>>(Fill{x.data(), value + 5}, n);
        cudaEventRecord(written, other.backend().stream);
        cudaStreamWaitEvent(stream, written);
        ASSERT_EQ(mean(x.data()), value + 5) << "another stream, behind an event";
        for_each(other, n, Fill{x.data(), value + 6});
        other.synchronize();
        ASSERT_EQ(mean(x.data()), value + 6) << "another stream, waited for by the host";
    }
    cudaEventDestroy(written);
    cudaFreeHost(pinned);
}

TYPED_TEST(Streams, ThePerThreadStreamServesItsOwnThreadAlone) {
    const auto x = this->buffer(counting(30'000));
    Reducer reducer{Cuda{cudaStreamPerThread}, {.completion = TypeParam::completion}};
    EXPECT_EQ(sum(reducer, x).get(), triangle(30'000));
    std::thread{[&] { EXPECT_TRUE(throws<InvalidArgument>("cudaStreamPerThread", [&] { sum(reducer, x); })); }}.join();
}

TYPED_TEST(Streams, AReducerMayPassToAThreadThatNeverUsedCuda) {
    const auto x = this->buffer(counting(30'000));
    std::thread{[&] { EXPECT_EQ(sum(this->reducer(), x).get(), triangle(30'000)); }}.join();
    std::thread{[&] {
        Reducer cpu{Cpu{}};
        EXPECT_TRUE(throws<InvalidArgument>("in device memory", [&] { sum(cpu, x); }));
    }}.join();
}

TYPED_TEST(GpuMemory, EachBackEndRefusesWhatItCannotReach) {
    auto& gpu = this->reducer();
    Reducer cpu{Cpu{}};
    auto host = counting(1000);
    auto device = this->buffer(host);
    EXPECT_TRUE(throws<InvalidArgument>("y is not in memory that the GPU can read", [&] { dot(gpu, device, host); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("the destination is not in memory", [&] { sum(gpu, device, Into{host.data()}); }));
    EXPECT_TRUE(throws<InvalidArgument>("x has 991 elements, and its allocation ends after 990",
                                        [&] { sum(gpu, device.data() + 10, 991); }));
    EXPECT_TRUE(throws<InvalidArgument>("x is in device memory", [&] { sum(cpu, device); }));
    EXPECT_TRUE(
        throws<InvalidArgument>("the destination is in device memory", [&] { sum(cpu, host, Into{device.data()}); }));
    EXPECT_EQ(sum(gpu, device).get(), sum(cpu, host).get());
}

TYPED_TEST(GpuMemory, PinnedRegisteredManagedAndPooledMemoryAreRead) {
    constexpr int n = 5000;
    constexpr std::size_t bytes = n * sizeof(double);
    auto host = counting(n);
    double* pinned = nullptr;
    double* managed = nullptr;
    double* pooled = nullptr;
    ASSERT_EQ(cudaMallocHost(&pinned, bytes), cudaSuccess);
    ASSERT_EQ(cudaMallocManaged(&managed, bytes), cudaSuccess);
    ASSERT_EQ(cudaMallocAsync(&pooled, bytes, this->backend.stream), cudaSuccess);
    ASSERT_EQ(cudaHostRegister(host.data(), bytes, cudaHostRegisterDefault), cudaSuccess);
    for (double* const memory : {pinned, managed, pooled}) {
        ASSERT_EQ(cudaMemcpyAsync(memory, host.data(), bytes, cudaMemcpyDefault, this->backend.stream), cudaSuccess);
    }
    for (const double* const memory : {pinned, managed, pooled, host.data()}) {
        EXPECT_EQ(sum(this->reducer(), memory + 1, n - 1).get(), triangle(n) - 1);
    }
    this->reducer().synchronize();
    Reducer cpu{Cpu{}};
    for (const double* const memory : {pinned, managed, host.data()}) EXPECT_EQ(sum(cpu, memory, n).get(), triangle(n));
    cudaHostUnregister(host.data());
    cudaFree(pooled);
    cudaFree(managed);
    cudaFreeHost(pinned);
}

TYPED_TEST(GpuMemory, WhatIsAllocatedWithinACaptureIsReadAndWritten) {
    auto& reducer = this->reducer();
    cudaStream_t stream = this->backend.stream;
    const auto x = this->buffer(counting(1000));
    Graph graph{
        reducer, [&] {
            Future<double> total;
            for (const int n : {100, 1000}) {
                double* scratch = nullptr;
                EXPECT_EQ(cudaMallocAsync(&scratch, n * sizeof(double), stream), cudaSuccess);
                copy(reducer, x.data(), scratch, n);
                total = sum(reducer, scratch + 1, n - 1);
                EXPECT_TRUE(throws<InvalidArgument>("allocation ends after", [&] { sum(reducer, scratch, n + 1); }));
                EXPECT_EQ(cudaFreeAsync(scratch, stream), cudaSuccess);
            }
            EXPECT_TRUE(throws<InvalidArgument>("not in memory", [&] { sum(reducer, counting(3)); }));
            return total;
        }};
    for (int i = 0; i < 2; ++i) EXPECT_EQ(graph.launch().get(), triangle(1000) - 1);
}

__device__ double table[3] = {1, 2, 4};

TYPED_TEST(GpuMemory, ADeviceVariableIsRead) {
    void* address = nullptr;
    ASSERT_EQ(cudaGetSymbolAddress(&address, table), cudaSuccess);
    EXPECT_EQ(sum(this->reducer(), static_cast<const double*>(address), 3).get(), 7);
}

}  // namespace
