// A reducer keeps to its GPU when the caller turns to another. That one is a phantom, so any machine with one will do.
#include <sumac/sumac.hpp>

#include "cuda/driver.hpp"
#include "runtime/spy.hpp"
#include "runtime/trials.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Devices, OnTheGpu);

/// Makes the phantom current for a scope, at whose end it must still be current, and unused.
struct OnThePhantom {
    OnThePhantom() { EXPECT_EQ(cudaSetDevice(spy::phantom_gpu()), cudaSuccess); }
    OnThePhantom(const OnThePhantom&) = delete;
    OnThePhantom& operator=(const OnThePhantom&) = delete;

    ~OnThePhantom() {
        int current = -1;
        cudaGetDevice(&current);
        EXPECT_EQ(current, spy::phantom_gpu());
        EXPECT_EQ(std::exchange(spy::strays(), {}), std::set<std::string>{});
        cudaSetDevice(0);
    }
};

TYPED_TEST(Devices, EveryCallAndBufferKeepsToTheReducersGpu) {
    for (const Cuda given : {this->backend, Cuda{cudaStreamPerThread}}) {
        Reducer made{given, {.completion = TypeParam::completion}};
        const OnThePhantom elsewhere;
        Reducer reducer = std::move(made);
        Runner runner{reducer.backend()};
        soak::Outcomes outcomes;
        for (const auto& trial : runner.trials) runner.start(trial, reducer, outcomes);
        expect_right(outcomes);
        EXPECT_TRUE(throws<InvalidArgument>("not in memory", [&] { sum(reducer, runner.stock.x.host); }));
        reducer.synchronize();
    }
}

TYPED_TEST(Devices, ABackEndMayNameItsGpu) {
    const OnThePhantom elsewhere;
    Reducer reducer{Cuda{.device = 0}, {.completion = TypeParam::completion}};
    EXPECT_EQ(reducer.backend().device, 0);
    EXPECT_EQ(sum(reducer, Buffer<double>{reducer.backend(), {1.0, 2.0}}).get(), 3);
}

TYPED_TEST(Devices, AGpuThatIsNotThereOrNotTheStreamsIsRefused) {
    const int phantom = spy::phantom_gpu();
    const auto make = [](Cuda given) { return [given] { const Reducer reducer{given}; }; };
    EXPECT_TRUE(throws<InvalidArgument>("the device is -1", make({.device = -1})));
    EXPECT_TRUE(throws<InvalidArgument>("the device is " + std::to_string(phantom + 1), make({.device = phantom + 1})));
    EXPECT_TRUE(throws<InvalidArgument>("the stream is on GPU 0", make({this->backend.stream, phantom})));
}

TYPED_TEST(Devices, AStreamServesWhileItsContextIsNotCurrent) {
    CUcontext before = nullptr;
    CUcontext other = spy::new_context();
    SUMAC_DRIVER(cuCtxPushCurrent)(other);
    const Stream stream;
    SUMAC_DRIVER(cuCtxPopCurrent)(&other);
    SUMAC_DRIVER(cuCtxGetCurrent)(&before);

    Reducer reducer{stream.backend(), {.completion = TypeParam::completion}};
    Runner runner{reducer.backend()};
    soak::Outcomes outcomes;
    for (const auto& trial : runner.trials) runner.start(trial, reducer, outcomes);
    expect_right(outcomes);
    CUcontext after = nullptr;
    SUMAC_DRIVER(cuCtxGetCurrent)(&after);
    EXPECT_EQ(after, before);
}

TYPED_TEST(Devices, TheSpySeesACallThatGoesAstray) {
    const OnThePhantom elsewhere;
    cudaStreamSynchronize(this->backend.stream);
    EXPECT_EQ(std::exchange(spy::strays(), {}), std::set<std::string>{"cudaStreamSynchronize"});
}

}  // namespace
