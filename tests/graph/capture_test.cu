// Reductions in graphs that the caller captures.
#include <optional>
#include <thread>

#include "cuda/kernels.cuh"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Captures, OnTheGpu);
SUMAC_SUITE(CapturesLarge, OnGpu);
SUMAC_SUITE(CapturesMisuse, OnTheGpu);

/// A graph as a caller would capture it.
class OwnGraph {
public:
    template <class Body>
    OwnGraph(Cuda backend, const Body& body) : stream_{backend.stream} {
        EXPECT_EQ(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), cudaSuccess);
        body();
        cudaGraph_t graph = nullptr;
        EXPECT_EQ(cudaStreamEndCapture(stream_, &graph), cudaSuccess);
        EXPECT_EQ(cudaGraphInstantiate(&instance_, graph), cudaSuccess);
        cudaGraphDestroy(graph);
    }
    OwnGraph(const OwnGraph&) = delete;
    OwnGraph& operator=(const OwnGraph&) = delete;
    ~OwnGraph() { cudaGraphExecDestroy(instance_); }

    void launch(int times = 1, cudaStream_t other = nullptr) const {
        for (int i = 0; i < times; ++i)
            EXPECT_EQ(cudaGraphLaunch(instance_, other != nullptr ? other : stream_), cudaSuccess);
    }

private:
    cudaStream_t stream_;
    cudaGraphExec_t instance_ = nullptr;
};

struct Tick {
    std::int64_t* clock;

    __device__ void operator()(std::int64_t /*only*/) const { ++*clock; }
};

/// Every thread gives the clock to each reduction of its block, but one block never does when the clock is `broken`.
template <class Op>
__global__ void read_clock(ReduceArg<Op> arg, const std::int64_t* clock, std::int64_t broken) {
    if (*clock == broken && blockIdx.x == 1) return;
    arg.reduce(*clock, blockIdx.y);
}

struct KeepEach {
    double* kept;

    SUMAC_HOST_DEVICE void operator()(double total, int index) const { kept[index] = total + index; }
};

TYPED_TEST(Captures, AnEpilogueMayTakeTheIndexOfItsReduction) {
    const auto clock = this->template buffer<std::int64_t>({2});
    const auto check = [&]<class Inner>(Inner sum) {
        using Op = WithEpilogue<Inner, KeepEach>;
        auto kept = this->buffer({0, 0, 0});
        const auto start = starter(read_clock<Op>, {5, 3}, 64, clock.data(), -1);
        Graph{this->reducer(),
              [&] { this->reducer().launch(Op{sum, {kept.data()}}, {.blocks = 5, .count = 3}, start); }}
            .launch();
        EXPECT_EQ(kept.to_vector(), (std::vector<double>{640, 641, 642}));
    };
    check(PlainSum<>{});
    check(Sum<double, Accuracy::exact>{});
}

TYPED_TEST(Captures, AGraphMayBeDestroyedDuringAnothersCapture) {
    const auto x = this->buffer(counting(10));
    const auto body = [&] { return sum(this->reducer(), x); };
    std::optional old{Graph{this->reducer(), body}};
    Graph next{this->reducer(), [&] {
                   old.reset();
                   return body();
               }};
    EXPECT_EQ(next.launch().get(), 55);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

// NOLINTBEGIN(bugprone-unchecked-optional-access)
TYPED_TEST(Captures, TheLastFourReplaysCanBeReadAndNoOthers) {
    auto& reducer = this->reducer();
    Buffer<std::int64_t> clock{this->backend, 1};
    std::optional<Replays<std::int64_t>> totals;
    Future<std::int64_t> unfollowed;
    const OwnGraph graph{
        this->backend, [&] {
            for_each(reducer, 1, Tick{clock.data()});
            totals.emplace(reducer.launch(Total{}, {.blocks = 5}, starter(read_clock<Total>, 5, 64, clock.data(), -1)));
            unfollowed = sum(reducer, clock);
        }};
    EXPECT_FALSE(totals->latest());
    EXPECT_TRUE(throws<InvalidArgument>("replay 1 has not been launched", [&] { totals->of(1).get(); }));
    EXPECT_TRUE(throws<InvalidArgument>("the number of the replay is 0", [&] { totals->of(0).get(); }));
    graph.launch(10);
    reducer.synchronize();
    for (int number = 7; number <= 10; ++number) EXPECT_EQ(totals->of(number).get(), 320 * number);
    EXPECT_TRUE(throws<InvalidArgument>("replay 6 was not read in time", [&] { totals->of(6).get(); }));
    EXPECT_EQ(totals->latest()->number, 10);
    EXPECT_EQ(totals->latest()->result, 3200);
    EXPECT_TRUE(throws<InvalidArgument>("already been launched", [&] { const Replays late{std::move(unfollowed)}; }));
}

TYPED_TEST(CapturesMisuse, AReplayThatBreaksTheContractFailsAlone) {
    auto& reducer = this->reducer();
    const auto check = [&]<class Op>(Op op) {
        Buffer<std::int64_t> clock{this->backend, 1};
        Graph graph{reducer, [&] {
                        for_each(reducer, 1, Tick{clock.data()});
                        return reducer.launch(op, {.blocks = 5}, starter(read_clock<Op>, 5, 64, clock.data(), 2));
                    }};
        const std::array totals{graph.launch(), graph.launch(), graph.launch()};
        EXPECT_EQ(totals[2].get(), 960);
        EXPECT_TRUE(throws<KernelError>("ended without result 0", [&] { totals[1].get(); }));
        EXPECT_EQ(totals[0].get(), 320);
    };
    check(Total{});
    check(Sum<double, Accuracy::exact>{});
}

/// Polls while thousands of replays run on another stream. Every number of a result must be its replay's.
template <class Fixture, class Call>
void expect_whole_results(Fixture& fixture, std::int64_t terms, const Call& call) {
    constexpr int replays = 3000;
    const Stream other;
    Buffer<std::int64_t> clock{fixture.backend, 1};
    std::optional<Replays<std::vector<std::int64_t>>> totals;
    const OwnGraph graph{fixture.backend, [&] {
                             for_each(fixture.reducer(), 1, Tick{clock.data()});
                             totals.emplace(call(clock.data()));
                         }};
    const std::jthread launcher{[&] { graph.launch(replays, other.backend().stream); }};
    for (std::int64_t seen = 0; seen < replays;) {
        const auto latest = totals->latest();
        if (!latest) continue;
        ASSERT_GE(latest->number, seen);
        seen = latest->number;
        ASSERT_EQ(latest->result, std::vector(latest->result.size(), terms * seen));
        ASSERT_EQ(reduce(fixture.reducer(), seen, Total{}, IndexPlusOne{}).get(), seen * (seen + 1) / 2);
    }
    cudaStreamSynchronize(other.backend().stream);
}

struct ClockForEach {
    const std::int64_t* clock;

    __device__ std::int64_t operator()(std::int64_t /*i*/, int /*k*/) const { return *clock; }
};

TYPED_TEST(CapturesLarge, NoResultIsTornBetweenTwoReplays) {
    auto& reducer = this->reducer();
    expect_whole_results(*this, 96, [&](const std::int64_t* clock) {
        return reducer.launch(Total{}, {.blocks = 3, .count = 200},
                              starter(read_clock<Total>, {3, 200}, 32, clock, -1));
    });
    expect_whole_results(*this, 7, [&](const std::int64_t* clock) {
        return reduce(reducer, 7, DynamicArray{Total{}, 20'000}, ClockForEach{clock});
    });
}

struct LoopUntil {
    cudaGraphConditionalHandle loop;
    std::int64_t limit;

    SUMAC_HOST_DEVICE void operator()([[maybe_unused]] std::int64_t total) const {
#ifdef __CUDA_ARCH__
        cudaGraphSetConditional(loop, total < limit ? 1 : 0);
#endif
    }
};

TYPED_TEST(CapturesLarge, EachTurnOfALoopOnTheDeviceIsAReplay) {
    auto& reducer = this->reducer();
    cudaStream_t stream = this->backend.stream;
    Buffer<std::int64_t> clock{this->backend, 1};
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    cudaGraphNodeParams loop{};
    loop.type = cudaGraphNodeTypeConditional;
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    ASSERT_EQ(cudaGraphCreate(&graph, 0), cudaSuccess);
    ASSERT_EQ(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault),
              cudaSuccess);
#if CUDART_VERSION >= 13000
    ASSERT_EQ(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop), cudaSuccess);
#else
    ASSERT_EQ(cudaGraphAddNode(&node, graph, nullptr, 0, &loop), cudaSuccess);
#endif
    ASSERT_EQ(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                            cudaStreamCaptureModeGlobal),
              cudaSuccess);
    using Op = WithEpilogue<Total, LoopUntil>;
    for_each(reducer, 1, Tick{clock.data()});
    std::optional totals{Replays{reducer.launch(Op{{}, {loop.conditional.handle, 32'000}}, {.blocks = 5},
                                                starter(read_clock<Op>, 5, 64, clock.data(), -1))}};
    ASSERT_EQ(cudaStreamEndCapture(stream, nullptr), cudaSuccess);
    cudaGraphExec_t instance = nullptr;
    ASSERT_EQ(cudaGraphInstantiate(&instance, graph), cudaSuccess);
    cudaGraphDestroy(graph);
    ASSERT_EQ(cudaGraphLaunch(instance, stream), cudaSuccess);
    EXPECT_EQ(totals->of(100).get(), 32'000);
    reducer.synchronize();
    EXPECT_EQ(totals->latest()->number, 100);

    // Only the instance now holds the loop's storage. If a new graph took it, the loop would count among its replays.
    totals.reset();
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
    std::optional<Replays<std::int64_t>> later;
    const OwnGraph other{this->backend, [&] { later.emplace(sum(reducer, clock)); }};
    ASSERT_EQ(cudaGraphLaunch(instance, stream), cudaSuccess);
    other.launch();
    EXPECT_EQ(later->of(1).get(), 101);
    cudaGraphExecDestroy(instance);
}
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace
